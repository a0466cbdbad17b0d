"""Entities in Chinese. jieba cuts the words; its guesses at people's names are checked here."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import rjieba

from graphmem.extraction.text import HAN, SURNAMES, word_set

_LONGEST = 12
# Characters with which given names mostly end, and ordinary words seldom.
_GIVEN = frozenset(
    """伟娜芳敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚英华玉萍红玲燕鹏辉婷悦慧颖琳莉倩雪梅兰飞宇浩凯健俊帆旭宁龙林欣阳
    佳璐晶丹蕾薇瑶洁莹怡彤涵轩萱琪琦晨昊博然睿哲豪斌波亮峰锋鑫雷东成建国志文武彬毅翔航楠菲茜雯芬珍琴云凤翠琼蓉
    荣庆祥瑞泽源杨松柏森晖曦妍媛婧娇娅露岚珊思诗雅婉晴月琛铭昕晗瑜瑾璇嘉骏驰鸣威坤钢兵民忠贵福德义伦桐梓妮雨
    偉麗強軍艷傑濤剛華紅鵬輝穎蘭飛凱寧龍陽瑩軒東國雲榮慶"""
) - set(" \n")
_NOT_PEOPLE = word_set("杨梅 高峰 王国 黄梅 白云 白雪 高雅 高超 朱红 马拉松 马卡龙 金华 江东 高洁 罗兰 马兰")
# Everyday words that jieba's dictionary takes for places or organisations, by what they are.
_MISTAGGED = {
    word: tag
    for tag, listed in {
        "n": """城市 都市 城镇 古城 古镇 城堡 外国 王国 平原 高原 海洋 大海 深海 海湾 海滨 海滩 海岛 海峡 湖泊
        湖水 河水 泉水 池塘 冰川 冰山 山脉 山区 山水 高山 大山 山峰 山坡 山洞 山林 山庄 山寨 大桥 天桥 大街
        大门口 太阳 夕阳 朝霞 台风 黑洞 海鲜 西瓜 南瓜 葡萄干 葡萄园 黑麦 香茅 苏打 牡丹 紫罗兰 山羊 绵羊 河马
        象牙 香水 墨水 吉他 巴士 蓝牙 日志 福利 海关 治安 契约 伦理 美德 美感 青春 英雄 贵宾 嘉宾 庆典 礼拜
        深度 长度 广度 满意度 英里 加仑 上半场 太阳穴 胶原 攀岩 登山 长跑 越野 太极 中考 中风 午休 哥哥 大伯
        入口 东西 音乐会 音乐厅 美术馆 交易会 交易所 四合院 天文学 伦理学 社会科学""",
        "vn": "加密 关联 保鲜 密封 入门 内省 延时 串联 并联 国际化",
        "a": "美丽 新鲜 古典 神圣 开朗 端庄 长寿 喜庆 兴旺 太平 安宁 乌黑 宜居",
        "v": """上市 回国 长大 普及 新建 中断 上山 下山 上台 上楼 上门 上街 上路 上岗 加盟 赞美 美化 珍藏 扎根
        安家 罗列 波及 塞车 叙旧 扎堆 拜拜""",
        "d": "太多 莫非 立马 高高兴兴 人山人海",
    }.items()
    for word in listed.split()
}
_TITLES = "先生|女士|小姐|老师|老師|医生|醫生|教授|经理|經理|总|總|主任|阿姨|师傅|同学|律师|博士|姐|哥|工"
_FAMILIAR = re.compile(rf"[小老](?![白黄马米金高江苏方])[{SURNAMES}]|[{SURNAMES}](?:{_TITLES})")
_FULL_NAME = re.compile(rf"(?:欧阳|司马|上官|诸葛|[{SURNAMES}])[{HAN}]{{1,2}}")
RELATIVES = word_set(
    """同事 同学 朋友 好友 上司 下属 老板 领导 经理 导师 老师 室友 邻居 男朋友 女朋友 男友 女友 老公 老婆
    丈夫 妻子 爸爸 妈妈 父亲 母亲 儿子 女儿 孩子 哥哥 姐姐 弟弟 妹妹 表哥 表姐 表弟 表妹 堂哥 堂姐 堂弟
    堂妹 爷爷 奶奶 外公 外婆 叔叔 阿姨 舅舅 姑姑 侄子 侄女 外甥 外甥女 孙子 孙女 闺蜜 婆婆 爸 妈 哥 姐 弟
    妹"""
)
_VAGUE = word_set(
    """建议 方法 问题 时候 地方 事情 东西 感觉 时间 方面 方式 情况 样子 办法 意思 想法 技巧 机会 过程 内容
    主要 谢谢 你好 感谢 帮助 推荐 一下 有点 有些 大家 自己 原因 部分 方向 效果 经验 人们 想象 一些 好吃
    听起来 试试 分享 喜欢 过敏 事儿 伴侣 今天 最近 现在 平时 地点 名字 感兴趣 聊天 无法 尝试 意义"""
)
AT_A_PLACE = word_set("""工作 上班 读书 上学 念书 实习 生活 定居 任职 留学 出生 长大 举行 举办""")
_NO_NOUNS = frozenset({*_VAGUE, *RELATIVES, *AT_A_PLACE})
_TAKE_A_NOUN = frozenset({"负责", "管理", "使用", "依赖", "的"})
_INSTITUTION = re.compile("(?:公司|集团|大学|学院|中学|小学|银行|医院|[馆园站店厂局])$")
_NOUNS = word_set("""n nr nrt nrfg ns nt nz ng vn an j eng b""")
_ORGANISATION = re.compile(
    r"..(?:公司|集团|集團|大学|大學|学院|中学|小学|银行|銀行|医院|醫院|研究所|研究院|团队|协会)$"
)
_PLACE = re.compile(r"..[市省县縣区區镇村]$")


class Word(NamedTuple):
    text: str
    tag: str
    """jieba's, or for an entity its type."""


def is_person(name: str) -> bool:
    return words(name) == [Word(name, "person")]


def words(text: str) -> list[Word]:
    """The text's words, with each entity as one."""
    joined: list[Word] = []
    run: list[Word] = []
    cut = [Word("", "x"), *_with_people(_cut(text)), Word("", "x"), Word("", "x")]
    for before, word, after in zip(cut, cut[1:], cut[2:], strict=False):
        # In "负责支付系统", the second verb says what kind of system.
        modifies = (
            word.tag == "v" and len(word.text) == 2 and before.text in _TAKE_A_NOUN and after.tag == "n"
        )
        is_noun = (
            (word.tag in _NOUNS or modifies) and word.text not in _NO_NOUNS and word.text[0] not in "我你"
        )
        if run and (
            not is_noun
            or ((run[-1].tag == "ns") != (word.tag == "ns") and not _INSTITUTION.search(word.text))
        ):
            joined.append(_entity(run))
            run = []
        if is_noun:
            run.append(word)
        elif word.text:
            joined.append(Word(word.text, "phrase") if word.text in RELATIVES else word)
    return joined


def _cut(text: str) -> Iterator[Word]:
    for number, piece in enumerate(re.split(r"[《『]([^《》『』\n]{1,40})[》』]", text)):
        if number % 2:
            yield Word(piece, "title")
            continue
        for word, tag in _tagged(piece):
            # jieba's dictionary has "喝咖啡" and "不吃" as single words.
            if apart := re.fullmatch(r"(我|不|改)(..?.?)|([喝吃养])(..+)", word):
                head, rest = apart[1] or apart[3], apart[2] or apart[4]
                if rjieba.has_word(rest) and (head != "我" or rest in RELATIVES or not rjieba.has_word(word)):
                    yield from (*_tagged(head), *_tagged(rest))
                    continue
            yield Word(word, "eng" if word.isascii() and word[0].isalpha() else tag)


def _tagged(text: str) -> list[Word]:
    return [Word(word, _MISTAGGED.get(word, tag)) for word, tag in rjieba.tag(text)]


def _with_people(cut: Iterator[Word]) -> Iterator[Word]:
    found = list(cut)
    start = 0
    while start < len(found):
        before = "".join(word.text for word in found[max(0, start - 3) : start])
        for end in (start + 3, start + 2, start + 1):
            if end <= len(found) and _names_a_person(found[start:end], before):
                yield Word("".join(word.text for word in found[start:end]), "person")
                start = end
                break
        else:
            yield found[start]
            start += 1


def _names_a_person(pieces: list[Word], before: str) -> bool:
    name = "".join(word.text for word in pieces)
    if len(name) > 4 or name in _NOT_PEOPLE or pieces[0].tag == "title":
        return False
    if _FAMILIAR.fullmatch(name):
        return name[0] in "小老" or pieces[0].tag == "nr"
    if name[0] == "阿" and len(name) == 2:
        return name[1] in _GIVEN
    if not _FULL_NAME.fullmatch(name) or any(
        word.tag in ("uj", "ul", "c", "p", "r", "d") for word in pieces[1:]
    ):
        return False
    is_introduced = bool(re.search(rf"(?:^我|{'|'.join(RELATIVES)})(?:的名字)?(?:叫做?|名叫)$", before))
    is_guessed = pieces[0].tag in ("nr", "nrfg") or name.startswith(("欧阳", "司马", "上官", "诸葛"))
    is_one = len(pieces) == 1 or len(pieces[-1].text) == 1 or len(pieces[0].text) == 1 or len(name) == 4
    return is_one and (is_introduced or (is_guessed and name[-1] in _GIVEN))


def _entity(run: list[Word]) -> Word:
    name = "".join(word.text for word in run)
    if not 2 <= len(name) <= _LONGEST or (len(run) == 1 and run[0].tag in ("b", "vn", "an")):
        return Word(name, "n")
    if _ORGANISATION.search(name) or run[-1].tag == "nt":
        return Word(name, "organisation")
    if run[-1].tag == "ns" or (_PLACE.search(name) and run[0].tag == "ns"):
        return Word(name, "place")
    return Word(name, "name" if len(run) == 1 and run[0].tag in ("nrt", "nz", "eng") else "phrase")
