"""What the extractor, the splitter and search agree on about text: scripts, words and titles."""

from __future__ import annotations

import re

# Character classes, to go between the brackets of a pattern.
HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
KATAKANA = "\u30a1-\u30fa\u30fc"
HANGUL = "\uac00-\ud7a3"
# Scripts whose words no space marks off: the above, hiragana, Thai, Lao, Burmese, Khmer, and
# Korean, where particles are written onto the word.
UNSPACED = HAN + KATAKANA + HANGUL + "\u3041-\u3096\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3"
# Python's \w leaves out combining marks, which Hebrew, Arabic and the Indic scripts write inside words.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
WORD = rf"[^\W_{UNSPACED}]+(?:[{_MARKS}]+[^\W_{UNSPACED}]*)*"

SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金"
    "石廖贾夏韦方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔汤張劉陳楊黃趙吳孫馬羅鄭謝許韓馮鄧葉蘇"
)
"""The commonest Chinese ones."""

_LONGEST_TITLE = 120
_TITLE_LINE = re.compile(rf"([^\n]{{1,{_LONGEST_TITLE}}})\n\s*(?=\S)")
_QUALIFIER = re.compile(r"\s*[(（][^()（）]*[)）]$")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def label_of(*pieces: str) -> str:
    """A relation's label: "works at" gives `works_at`."""
    return "_".join(re.findall(r"[^\W_]+", " ".join(pieces).lower()))


def title_and_body(text: str) -> tuple[str, str]:
    """A short first line is the title, unless it reads as a sentence. With none, the title is empty."""
    match = _TITLE_LINE.match(text)
    title = match[1].strip().strip("#*").strip() if match else ""
    is_sentence = title.endswith("。") or (title.endswith(".") and title.count(" ") > 5)
    if not match or is_sentence or not any(map(str.isalnum, title)):
        return "", text
    return title, text[match.end() :]


def subject_of(title: str) -> str:
    """The name by which other texts mention a title's subject: "Heron (ferry)" gives "Heron"."""
    return _QUALIFIER.sub("", title) or title
