"""Entities in Chinese, Japanese and Korean, with no dictionary: they are what grammar words leave over."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphmem.extraction.text import HAN, KATAKANA

_LONGEST = 10
_VERBS = """
    喜欢 喜歡 讨厌 负责 負責 住在 位于 位於 搬到 来自 來自 毕业于 出生于 就职于 属于 屬於 使用 工作
    管理 创立 创办 成立 加入 认识 学习 學習 需要 包括 依赖 推荐 购买 过敏 放在 担任 叫做 偏好 去了
    买了 是 在 有"""
_GRAMMAR = """
    我们 你们 他们 她们 我們 他們 这个 那个 這個 一个 一個 一家 一名 一位 这些 那些 什么 什麼 怎么
    哪里 因为 所以 但是 而且 如果 已经 可以 应该 没有 非常 现在 正在 以及 或者 还是 时候 里面 每天 的
    了 和 与 與 对 對 把 被 从 從 给 也 很 就 不 我 你 他 她 它 这 這 吗 呢 吧 谁 私"""
_CHINESE_VERBS = frozenset(_VERBS.split())
_BREAKS = "|".join(sorted([*_CHINESE_VERBS, *_GRAMMAR.split()], key=lambda word: (-len(word), word)))
_PIECE = re.compile(
    rf"(?P<grammar>{_BREAKS})"
    # A Japanese verb is one or two kanji with an inflection, after a particle.
    rf"|(?P<verb>(?<=[をにでがへと])[{HAN}]{{1,2}}(?:し[てたま]|する|んで|[いきっみり][てたま])[ぁ-ゖ]*)"
    rf"|(?P<thing>(?:(?!{_BREAKS})[{HAN}{KATAKANA}])+)(?P<honorific>さん|くん|ちゃん)?"
    r"|(?P<korean>[가-힣]{2,}?)(?:에서|에게|으로|[은는이가을를의에와과])$"
    r"|(?P<particle>[ぁ-ゖ])"
)
_TYPES = (
    (
        "organisation",
        re.compile(r"..(公司|集团|集團|大学|大學|学院|银行|銀行|医院|病院|研究所|会社|团队)$|^株式会社"),
    ),
    ("person", re.compile(r".(先生|女士|老师|老師|医生|教授|様|氏)$")),
    (
        "place",
        re.compile(
            r"..[市省县縣県区區镇村州岛島湖河路駅]$|^(北京|上海|深圳|广州|杭州|香港|中国|日本|東京|京都|大阪)$"
        ),
    ),
    ("person", re.compile(r"^[小老]?[王李张張刘劉陈陳杨楊赵趙吴吳孙孫郭郑鄭邓韩冯曹彭].{0,2}$")),
    ("name", re.compile(f"^[{KATAKANA}]+$")),
)


def read_unspaced(run: str) -> Iterator[tuple[str, str]]:
    """The pieces of a run of unspaced text, each with its kind: an entity's type, "verb" or "word"."""
    for match in _PIECE.finditer(run):
        name = match["thing"] or match["korean"]
        if not name:
            yield match[0], "verb" if match["verb"] or match[0] in _CHINESE_VERBS else "word"
        elif match["honorific"] and len(name) <= _LONGEST:
            yield name, "person"
        elif 2 <= len(name) <= _LONGEST:
            # "抽屉里" is "in the drawer".
            name = name.removesuffix("里") if len(name) > 3 else name
            yield name, next((kind for kind, pattern in _TYPES if pattern.search(name)), "phrase")
