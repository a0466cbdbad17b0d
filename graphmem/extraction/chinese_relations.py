"""The relations that a Chinese sentence states. A clause counts only if a pattern covers all of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from graphmem.extraction.chinese import AT_A_PLACE, RELATIVES, Word
from graphmem.graph import USER, Relation


def _any_of(patterns: str) -> str:
    return "|".join(patterns.split())


TYPES = frozenset({"person", "place", "organisation", "name", "phrase", "title", "date"})
# In a clause, each entity is one character of Unicode's private area.
_FIRST_MARK = 0xE000
_ONE = "[\ue000-\uf8ff]"
_MANY = rf"{_ONE}(?:(?:[、和跟与與及]|以及|还有){_ONE})*"
_HEDGE = re.compile(
    r"如果|假如|要是|假设|万一|若|除非|的话|是否|是不是|听说|据说|传言|以为|觉得|认为|好像|似乎|怀疑|梦|比如|例如|翻译|假装"
    r"|开玩笑|骗|假的|不确定|不知道|难道|说[，：:“「]|[“「\"]|[吗嗎呢吧？?]\W*$"
)
_LEAD = "但是|不过|可是|而且|所以|然后|后来|其实|另外|对了|因为|并且|但|而|哦|嗯|周末|上次|这次|小时候"
# Words before a verb: those that a label can do without, and those that it must keep.
_PLAIN = _any_of(
    """现在 現在 目前 最近 如今 今[天年] 昨天 去年 前天 上个?(?:周|月|星期) 平时 已经 已經 刚刚 刚 一直
    正在 都 也 还 就 又 很 非常 特别 真的 挺 超级? 比较 蛮 终于 主要"""
)
_TELLING = _any_of(
    """以前 之前 曾经 曾經 原来 过去 从不 从来不 从没 不再 不太 不怎么 没有 没 沒 不能 不 可能 也许 大概
    打算 计划 准备 想要 想 希望 将 快要 要 会 明[天年] 下个?(?:周|月|星期) 最 只 经常 偶尔 很少 每天
    改"""
)
_VERBS = _any_of(
    """喜欢[吃喝看听玩]? 喜歡 讨厌[吃喝]? 討厭 热爱 爱[吃喝看听] 偏好 擅长 住在 位于 位於 搬[到去] 来自
    來自 毕业于 出生[于在] 就职于 任职于 属于 屬於 使用 用 负责 負責 管理 创立 创办 加入 离开 離開 认识
    学习 学 學習 依赖 购买 买 卖 养 養 担任 吃 喝 戒 去 看 读 玩 追 参加 参观 放在 入职 跳槽[到去] 调到
    嫁给 娶 开"""
)
_AT_WORK = "|".join(AT_A_PLACE)
_COUNT = "(?:[一两三四五几]?[个個名位家只隻本部辆台条间所款])?"
_SUBJECT = rf"(?P<who>(?:我的?{_ONE}|我|{_ONE})(?:[、和跟与與](?:我|{_ONE}))*)"
_MODIFIERS = rf"(?P<how>(?:{_TELLING}|{_PLAIN})*)"
_CLAUSE = re.compile(
    rf"(?:{_LEAD})*(?P<when>(?:{_TELLING}|{_PLAIN})*?){_SUBJECT}?{_MODIFIERS}(?P<rest>.+?)[了啦哦呀啊的]*",
    re.DOTALL,
)
_PREDICATES = [
    (re.compile(pattern), label)
    for pattern, label in (
        (rf"[从從](?P<also>{_ONE})(?P<verb>搬|调|跳槽)[到去]了?(?P<what>{_ONE})", "{}到"),
        (rf"[从從](?P<what>{_ONE})(?P<verb>离职|辞职|毕业|退休)", "从…{}"),
        (rf"在(?P<what>{_ONE})(?P<verb>{_AT_WORK})(?P<aspect>过?)", "在…{}"),
        (
            rf"[对對](?P<what>{_MANY})(?P<inner>(?:不|不再|不太|很|严重|特别|非常)?)(?P<verb>过敏|過敏|感兴趣)",
            "对…{}",
        ),
        (rf"(?P<verb>{_VERBS})(?P<aspect>[了过過]?){_COUNT}(?P<what>{_MANY})", "{}"),
        (rf"(?P<verb>是){_COUNT}(?P<what>{_ONE})", "{}"),
        (rf"(?P<verb>有){_COUNT}(?P<what>{_MANY})", "{}"),
        (rf"(?P<verb>在)(?P<what>{_ONE})(?P<aspect>[里裡]?)", "{}"),
        (rf"(?P<verb>叫)做?(?P<what>{_ONE})", "{}"),
    )
]
_ROLE_OF = re.compile(rf"是(?P<owner>我|{_ONE})的(?P<role>{_ONE})")
_ATTRIBUTE = re.compile(
    rf"的?(?P<role>{_ONE}|地点|名字|(?:工作|上班)的?地[方点])(?P<how>(?:{_TELLING}|{_PLAIN})*)(?P<verb>[是叫在])(?P<what>{_MANY})[里裡]?"
)


def relate(sentence: Sequence[Word], speaker: str) -> Iterator[Relation]:
    things = [word for word in sentence if word.tag in TYPES]
    marks = iter(map(chr, range(_FIRST_MARK, 0xF8FF)))
    text = "".join(next(marks) if word.tag in TYPES else re.sub(_ONE, "~", word.text) for word in sentence)
    reader = _Reader(things, speaker)
    *clauses, last = re.split(r"[，,；;：:]", text.replace(" ", ""))
    if not _HEDGE.search("，".join(clauses) + "，" + re.sub(r"[吗嗎呢？?]\W*$", "", last)):
        is_question = bool(_HEDGE.search(last))
        for clause in clauses if is_question else [*clauses, last]:
            if not is_question or clause.startswith("我"):
                yield from reader.read(clause.strip("。！!.~…"))


class _Reader:
    """A clause with no subject has that of the clause before, if that one was understood."""

    def __init__(self, things: Sequence[Word], speaker: str) -> None:
        self._things, self._speaker = things, speaker
        self._subjects: list[str] = []

    def _word(self, mark: str) -> Word:
        return self._things[ord(mark) - _FIRST_MARK] if re.fullmatch(_ONE, mark) else Word(mark, "")

    def _name(self, marks: str) -> str:
        if marks == "我":
            return self._speaker
        name = self._word(marks[-1]).text
        return name if len(marks) == 1 or self._speaker == USER else f"{self._speaker}的{name}"

    def _is_someone(self, marks: str) -> bool:
        word = self._word(marks[-1])
        return marks == "我" or word.tag == "person" or word.text in RELATIVES

    def read(self, clause: str) -> Iterator[Relation]:
        earlier, self._subjects = self._subjects, []
        if named := re.search(rf"我的?({_ONE})({_ONE})", clause):  # 我同事张伟
            role, name = map(self._word, named.groups())
            if role.text in RELATIVES and name.tag == "person":
                yield Relation(self._speaker, f"的{role.text}是", name.text)
                clause = clause.replace(named[0], named[2])
        own = re.fullmatch(rf"我{_ATTRIBUTE.pattern}", clause)
        # 我的上司是工程师 says what the boss is, and 我的上司是李娜 who.
        is_a_trade = own and self._word(own["what"][0]).tag == "phrase" and self._is_someone(own["role"])
        if own and own["verb"] != "在" and not is_a_trade:
            yield from self._attributes(["我"], own)
            return
        if not (match := _CLAUSE.fullmatch(clause)):
            return
        if re.search(f"是{_COUNT}{_ONE}的$", clause) and not re.search(f"{_ONE}的?{_ONE}是", clause):
            return  # 是做菜的
        # With no subject, 是 picks out an example: 特别是爵士乐.
        subjects = (
            re.split("[、和跟与與]", match["who"]) if match["who"] else earlier * (match["rest"][0] != "是")
        )
        how = "".join(re.findall(_TELLING, re.sub(_PLAIN, " ", match["when"] + match["how"])))
        for relation in self._stated(subjects, how, match["rest"]):
            self._subjects = subjects if "想" not in how and "打算" not in how else []
            yield relation

    def _stated(self, subjects: Sequence[str], how: str, rest: str) -> Iterator[Relation]:
        if role := _ROLE_OF.fullmatch(rest):
            label = f"的{self._word(role['role']).text}{how}是"
            if self._is_someone(role["owner"]) or self._word(role["owner"]).tag != "phrase":
                yield from (Relation(self._name(role["owner"]), label, self._name(who)) for who in subjects)
            return
        if not how and (attribute := _ATTRIBUTE.fullmatch(rest)):
            yield from self._attributes(subjects, attribute)
            return
        for pattern, template in _PREDICATES:
            if match := pattern.fullmatch(rest):
                found = match.groupdict("")
                label = how + template.format(
                    found.get("inner", "") + found["verb"] + found.get("aspect", "")
                )
                for who in subjects:
                    if (
                        self._is_someone(who)
                        or self._word(who[-1]).tag != "phrase"
                        or not re.match("[是有去看]", label)
                    ):
                        for what in re.findall(_ONE, found["what"]):
                            yield Relation(self._name(who), label, self._word(what).text)
                        if found.get("also"):
                            yield Relation(
                                self._name(who), f"{how}从…{found['verb']}走", self._word(found["also"]).text
                            )
                return

    def _attributes(self, subjects: Sequence[str], match: re.Match[str]) -> Iterator[Relation]:
        how = "".join(re.findall(_TELLING, re.sub(_PLAIN, " ", match["how"])))
        role = self._word(match["role"]).text
        verb = "是" if match["verb"] == "叫" else match["verb"]
        for who in subjects:
            for what in re.findall(_ONE, match["what"]):
                yield Relation(self._name(who), f"的{role}{how}{verb}", self._word(what).text)
