"""Entities in Chinese. jieba cuts the words; its guesses at people's names are checked here."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import rjieba

from graphmem.extraction.dates import CALENDAR_DATE
from graphmem.extraction.text import HAN, SURNAMES, word_set

TYPES = frozenset({"person", "place", "organisation", "name", "phrase", "title", "date"})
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
        安家 罗列 波及 塞车 叙旧 扎堆 拜拜 汇报 跳槽 入职""",
        "d": "太多 莫非 立马 高高兴兴 人山人海",
    }.items()
    for word in listed.split()
}
_TITLES = "先生|女士|小姐|老师|老師|医生|醫生|教授|经理|經理|总|總|主任|阿姨|师傅|同学|律师|博士|姐|哥|工"
_FAMILIAR = re.compile(rf"[小老](?![白黄马米金高江苏方])[{SURNAMES}]|[{SURNAMES}](?:{_TITLES})")
_DOUBLE = ("欧阳", "司马", "上官", "诸葛")
_FULL_NAME = re.compile(rf"(?:{'|'.join(_DOUBLE)}|[{SURNAMES}])[{HAN}]{{1,2}}")
_OPENINGS = frozenset(f"{SURNAMES}小老阿欧司上诸")
_NO_NAME_HAS = frozenset("的了和跟与在是向对从住去也都很不就我你他她们个说给把被")
_OF_A_PERSON = re.compile("住|搬[到去]|喜欢|讨厌|负责|毕业|出生|向.{2,4}汇报|在.{2,8}(?:工作|上班)")
_WITH_A_PERSON = re.compile("汇报|结婚|负责|一起")
_TITLE = re.compile(r"[《『]([^《》『』\n]{1,40})[》』]")
RELATIVES = word_set(
    """同事 同学 朋友 好友 上司 下属 老板 领导 经理 导师 老师 室友 邻居 男朋友 女朋友 男友 女友 老公 老婆
    丈夫 妻子 爸爸 妈妈 父亲 母亲 儿子 女儿 孩子 哥哥 姐姐 弟弟 妹妹 表哥 表姐 表弟 表妹 堂哥 堂姐 堂弟
    堂妹 爷爷 奶奶 外公 外婆 叔叔 阿姨 舅舅 姑姑 侄子 侄女 外甥 外甥女 孙子 孙女 闺蜜 婆婆 婶婶
    舅妈 姨妈 姑妈 伯伯 嫂子 姐夫 爸 妈 哥 姐 弟
    妹"""
)
_INTRODUCED = re.compile(rf"(?:^我|{'|'.join(RELATIVES)})(?:的?(?:名字|姓名)[是叫]|名?叫做?)$")
VAGUE = word_set(
    """建议 方法 问题 时候 地方 事情 东西 感觉 时间 方面 方式 情况 样子 办法 意思 想法 技巧 机会 过程 内容
    主要 谢谢 你好 感谢 帮助 推荐 一下 有点 有些 大家 自己 原因 部分 方向 效果 经验 人们 想象 一些 好吃
    听起来 试试 分享 喜欢 过敏 事儿 伴侣 今天 最近 现在 平时 地点 名字 感兴趣 聊天 无法 尝试 意义
    人 事 周 天 年 月"""
)
AT_A_PLACE = word_set(
    """工作 上班 读书 上学 念书 实习 生活 定居 任职 留学 出生 长大 举行 举办 旅游 旅行 出差 散步"""
)
_NO_NOUNS = frozenset({*VAGUE, *RELATIVES, *AT_A_PLACE})
_TAKE_A_NOUN = frozenset({"负责", "管理", "使用", "依赖", "的"})
_INSTITUTION = re.compile("(?:公司|集团|大学|学院|中学|小学|银行|医院|[馆园站店厂局])$")
_NOUNS = word_set("""n nr nrt nrfg ns nt nz ng vn an j eng b""")
_ORGANISATION = re.compile(
    r"..(?:公司|集团|集團|大学|大學|学院|中学|小学|银行|銀行|医院|醫院|研究所|研究院|团队|协会)$"
)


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
    cut = [Word("", "x"), *_cut(text), Word("", "x"), Word("", "x")]
    for before, word, after in zip(cut, cut[1:], cut[2:], strict=False):
        # In "负责支付系统", the second verb says what kind of system.
        modifies = before.text in _TAKE_A_NOUN and (word.tag, len(word.text), after.tag) == ("v", 2, "n")
        if word.tag == "vn" and (before.tag == "person" or before.text in ("我", "他", "她")):
            word = Word(word.text, "v")
        is_noun = modifies or word.tag in _NOUNS
        is_noun = is_noun and word.text not in _NO_NOUNS and word.text[0] not in "我你"
        is_apart = run and (run[-1].tag == "ns") != (word.tag == "ns") and not _INSTITUTION.search(word.text)
        if run and (is_apart or not is_noun):
            joined.append(_entity(run))
            run = []
        if is_noun:
            run.append(word)
        elif word.text:
            joined.append(Word(word.text, "phrase") if word.text in RELATIVES else word)
    return joined


def _cut(text: str) -> Iterator[Word]:
    """Titles, dates and people first: jieba would run a name together with the verb after it."""
    marked = [(m.start(), m.end(), Word(m[1], "title")) for m in _TITLE.finditer(text)]
    marked += ((m.start(), m.end(), Word(m[0], "date")) for m in CALENDAR_DATE.finditer(text))
    done = 0
    for start, end, found in sorted([*marked, *_people(text), (len(text), len(text), Word("", "x"))]):
        if start >= done:
            yield from (part for word in _tagged(text[done:start]) for part in _apart(word))
            yield found
            done = end


def _apart(word: Word) -> list[Word]:
    """jieba's dictionary has "喝咖啡" and "不吃" as single words."""
    if apart := re.fullmatch(r"(我|不|改|想|要)(..?.?)|([喝吃养打做]|汇报)(..+)", word.text):
        head, rest = apart[1] or apart[3], apart[2] or apart[4]
        if rjieba.has_word(rest) and (head != "我" or rest in RELATIVES or not rjieba.has_word(word.text)):
            return [*_tagged(head), *_tagged(rest)]
    return [Word(word.text, "eng") if word.text.isascii() and word.text[0].isalpha() else word]


def _tagged(text: str, *, guess: bool = True) -> list[Word]:
    return [Word(word, _MISTAGGED.get(word, tag)) for word, tag in rjieba.tag(text, guess)]


def _people(text: str) -> Iterator[tuple[int, int, Word]]:
    """A name starts and ends between words of the dictionary."""
    cut = _tagged(text, guess=False)
    starts = [0, *itertools.accumulate(len(word.text) for word in cut)]
    for first in (index for index, word in enumerate(cut) if word.text[0] in _OPENINGS):
        for last in range(min(first + 3, len(cut)), first, -1):
            start, end = starts[first], starts[last]
            if _names_a_person(cut[first:last], text[max(0, start - 8) : start], text[end : end + 12]):
                yield start, end, Word(text[start:end], "person")
                break


def _names_a_person(pieces: list[Word], before: str, after: str) -> bool:
    name = "".join(word.text for word in pieces)
    if name in _NOT_PEOPLE:
        return False
    if _FAMILIAR.fullmatch(name):
        return name[0] in "小老" or pieces[0].tag == "nr"
    if name[0] == "阿" and len(name) == 2:
        return name[1] in _GIVEN
    if not _FULL_NAME.fullmatch(name) or any(word.text in _NO_NAME_HAS for word in pieces[1:]):
        return False
    is_guessed = pieces[0].tag in ("nr", "nrfg") or _tagged(name)[0].tag == "nr" or name[:2] in _DOUBLE
    is_one = len(pieces[0].text) == 1 or pieces[0].tag in ("nr", "nrfg") or name[:2] in _DOUBLE
    if _INTRODUCED.search(before) and is_one and not after[:1].isalnum():
        return True
    # Any name is known by its place, as the subject of what only people do.
    opens = not before[-1:].isalnum() and _OF_A_PERSON.match(after) and (is_guessed or len(pieces) > 1)
    is_placed = opens or (is_guessed and before[-1:] in tuple("向给由跟和") and _WITH_A_PERSON.match(after))
    is_free = len(pieces[0].text) == 1 and not (before[-1:].isalnum() and after[:1].isalnum())
    return is_one and bool(is_placed or (name[-1] in _GIVEN and (is_guessed or is_free)))


def _entity(run: list[Word]) -> Word:
    name = "".join(word.text for word in run)
    if not 2 <= len(name) <= _LONGEST or (len(run) == 1 and run[0].tag in ("b", "vn", "an")):
        return Word(name, "n")
    if _ORGANISATION.search(name) or run[-1].tag == "nt":
        return Word(name, "organisation")
    if run[-1].tag == "ns":
        return Word(name, "place")
    return Word(name, "name" if len(run) == 1 and run[0].tag in ("nrt", "nz", "eng") else "phrase")
