"""The relations that a Chinese sentence states. A clause counts only if a pattern covers all of it.

The patterns are over one letter for each word:

    I 我      H 他, 她    P person    R relative   N other thing   D date    A adjective   M count
    V verb    K verb whose object is the rest of the clause        T adverb that a label keeps
    S 是, 叫   Z 在        C 对, 向, 从  J 和, 、     d 的            L 了, 过   G 去, 到
    W other word with a meaning of its own        x anything else
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from graphmem.extraction.chinese import AT_A_PLACE, RELATIVES, TYPES, VAGUE, Word
from graphmem.extraction.text import word_set
from graphmem.graph import USER, Relation

_HEDGE = re.compile(
    r"如果|假如|要是|假设|万一|若|除非|的话|是否|是不是|听说|据说|传言|以为|觉得|认为|好像|似乎|怀疑|梦|比如|例如|翻译[：:一这成]"
    r"|假装|开玩笑|骗|假的|不确定|不知道|难道|说[，：:“「]|[“「\"]"
)
_QUESTION = re.compile(r"(?:[吗嗎吧？?]|谁|哪|什么|怎么)\W*$")
_PLAIN = re.compile(
    r"(?:但是?|不过|可是|而且?|所以|然后|后来|其实|另外|因为|并且|哦|嗯|周末|[上这]次|[现現]在|目前|最近|如今|[今昨前]天"
    r"|[今去]年|上个?(?:周|月|星期)|平时|已[经經]?|刚刚?|一直|正在|都|也|还|就|又|很|非常|特别|真的|真心|挺|超级?|比较"
    r"|蛮|终于|主要|直接|一起|呢|啦|呀|啊|那个)+"
)
"""Words that a label can do without."""
_TELLING = re.compile(
    r"(?:以前|之前|曾[经經]|原来|过去|小时候|从来|从[不没]|再|太|怎么|没有?|沒|不|能|可能|也许|大概|打算|计划|准备|想要?|希望"
    r"|将|快?要|会|明[天年]|下个?(?:周|月|星期)|最|只|经常|偶尔|很少|每天|改|开始)+"
)
_LETTERS = {
    word: letter
    for letter, listed in {
        "R": " ".join(RELATIVES),
        "I": "我",
        "H": "他 她",
        "S": "是 叫 叫做 名叫",
        "Z": "在",
        "C": "对 對 向 从 從 由 给",
        "J": "和 跟 及 以及 、 还有",
        "Y": "与 與",
        "d": "的",
        "L": "了 过 過 着",
        "K": "喜欢 喜歡 讨厌 討厭 热爱 爱 爱好 偏好 擅长 负责 負責 参加 学习 學習 学 管理",
        "G": "去 到",
        "V": f"用 于 当 做 干 有 过敏 過敏 感兴趣 汇报 匯報 依赖 毕业 来自 {' '.join(AT_A_PLACE)}",
        "N": "生日 工作地",
        "x": "你 它 地 得 让 叫作 请 使 被 把 感觉 感到 谢谢 感谢 看起来 听起来 发现 知道 说 问 像 算",
    }.items()
    for word in word_set(listed)
}
_TAGS = dict.fromkeys((*TYPES, "n", "vn", "an", "ng"), "N") | dict.fromkeys(("m", "q", "mq"), "M")
_TAGS |= {"person": "P", "date": "D", "v": "V", "a": "A", "b": "A"}
_THING = "(?:M*(?:A(?:J?A)*d?|[NP]d)?[NRD]+|M*R?P)"
_LIST = f"{_THING}(?:J{_THING})*"
_ANY = "[NVKAW]*[NVW]"
"""Where the words around it show that it is a name or a thing, jieba's tags do not matter."""
_WHO = "(?:[IHP]d?M?R|[IHPR]|N+)"
_CLAUSE = re.compile(
    rf"(?P<when>T*)D?(?P<who>{_WHO}(?:J{_WHO})*)?H?(?P<how>T*)D?(?:"
    rf"(?P<link>[ZCJG])(?P<other>{_LIST}|[HI]|N{_ANY}(?=V$))(?P<inner>T*)(?P<doing>[VK][VKG]?[LZ]?)(?P<also>{_LIST})?"
    rf"|Z?(?P<verb>KL?G?)(?P<what>M*(?:A(?:J?A)*d)?{_ANY}(?:J{_ANY})*|{_LIST})"
    rf"|(?P<plain>Z?[VG]{{1,2}}[ZLC]?|SV?|Z)(?P<object>{_LIST})"
    r")[Ld]?"
)
_ATTRIBUTE = re.compile(
    rf"(?P<who>{_WHO}|{_ANY}(?=d))d?(?P<role>[NR]{{1,2}}|Vd?N)(?P<how>T*)(?P<verb>SZ?|Z)"
    rf"(?P<what>{_LIST}|NAN)d?"
)
_ROLE_OF = re.compile(r"(?P<who>[IHP])(?P<how>T*)S(?P<owner>[IHPN])d(?P<role>[NR])")
_OF_A_RELATIVE = re.compile("[IHP]d?M?RT*(?:Z|S[^P]).*")
"""我的上司是工程师 says what the boss is, where 我的上司是李娜 says who."""
_OF_ANYTHING = re.compile("由|在$|位于|属于|依赖|使用|用$|负责|放在")
_LONGEST = 40  # Words.


def _letter(word: Word) -> str:
    if letter := _LETTERS.get(word.text) or "T" * bool(_TELLING.fullmatch(word.text)):
        return letter
    return _TAGS.get(word.tag, "W" if word.text.isalpha() and word.tag[0] not in "rcpye" else "x")


class Reader:
    """A clause with no subject has that of the clause before, if that one was understood."""

    def __init__(self, speaker: str) -> None:
        self._speaker, self._he = speaker, ""
        self._subjects: list[str] = []
        self._words: Sequence[Word] = ()

    def relate(self, sentence: Sequence[Word]) -> Iterator[Relation]:
        text = "".join(word.text for word in sentence if word.tag != "title")
        clauses: list[list[Word]] = [[]]
        for word in sentence if not _HEDGE.search(text) else ():
            if word.text in tuple("，,；;：:"):
                clauses.append([])
            elif not _PLAIN.fullmatch(word.text) and word.text.strip(" 。！!.~…"):
                clauses[-1].append(word)
        if _QUESTION.search(text):  # Of a question, only what the asker first says of themselves.
            clauses = [clause for clause in clauses[:-1] if clause and clause[0].text == "我"]
        self._subjects = []
        for self._words in (clause for clause in clauses if len(clause) <= _LONGEST):
            yield from (relation for relation in self._clause() if relation.source and relation.target)

    def _text(self, match: re.Match[str], *groups: str | int) -> str:
        spans = (match.span(group) for group in groups if match[group])
        return "".join(word.text for start, end in spans for word in self._words[start:end])

    def _names(self, match: re.Match[str], group: str) -> list[str]:
        """The entity for each item of a list, or nothing."""
        names = []
        for item in re.finditer("(?:A(?:JA)+|[^J])+", match[group] or ""):
            start = match.start(group) + item.start()
            words = self._words[start : start + len(item[0])]
            if item[0][-1] in "IHP":
                names.append({"I": self._speaker, "H": self._he}.get(item[0][-1], words[-1].text))
            elif item[0][0] in "IHP" and item[0][-1] == "R":
                owner = {"I": self._speaker, "H": self._he}.get(item[0][0], words[0].text)
                names.append(words[-1].text if owner == USER else owner and f"{owner}的{words[-1].text}")
            else:
                kept = words[len(item[0]) - len(item[0].lstrip("M")) :]
                is_a_thing = len(kept) > 1 or kept[0].text not in VAGUE
                names.append("".join(word.text for word in kept) if is_a_thing else "")
        return names

    def _clause(self) -> Iterator[Relation]:
        earlier, self._subjects = self._subjects, []
        # 与 joins people, or else the parts of one title.
        letters = re.sub("(?<=[IHPR])Y", "J", "".join(map(_letter, self._words))).replace("Y", "W")
        if named := re.search("Id?M?(R)(P)", letters):  # 我同事张伟
            yield Relation(self._speaker, f"的{self._text(named, 1)}是", self._text(named, 2))
            self._words = [*self._words[: named.start()], *self._words[named.start(2) :]]
            letters = letters.replace(named[0], "P", 1)
        if role := _ROLE_OF.fullmatch(letters):
            label = f"的{self._text(role, 'role', 'how')}是"
            yield Relation(self._names(role, "owner")[0], label, self._names(role, "who")[0])
        elif (match := _ATTRIBUTE.fullmatch(letters)) and not _OF_A_RELATIVE.fullmatch(letters):
            owner, what = self._names(match, "who")[0], self._text(match, "role")
            if what in ("名字", "姓名") and match["who"] in ("IR", "IdR"):
                owner, what = self._speaker, self._words[match.end("who") - 1].text
            label = "的" * ("的" not in what) + what + self._text(match, "how") + "是在"["Z" in match["verb"]]
            yield from (Relation(owner, label, name) for name in self._names(match, "what"))
        elif match := _CLAUSE.fullmatch(letters):
            # With no subject, 是 picks out an example: 特别是爵士乐.
            subjects = self._names(match, "who") or earlier * ("S" not in letters)
            last = self._words[match.end("who") - 1] if match["who"] else Word("", "")
            for label, target in self._stated(match):
                if last.tag not in ("phrase", "n") or last.text in RELATIVES or _OF_ANYTHING.match(label):
                    yield from (Relation(subject, label, target) for subject in subjects)
            self._subjects = subjects if not re.search("想|打算", self._text(match, "when", "how")) else []
            if len(subjects) == 1 and (last.tag == "person" or last.text in RELATIVES):
                self._he = subjects[0]

    def _stated(self, match: re.Match[str]) -> Iterator[tuple[str, str]]:
        how = self._text(match, "when", "how")
        if not match["link"]:
            verb = self._text(match, "verb", "plain")
            verb = "住在" if verb == "住" else verb.removeprefix("在") or verb
            names = self._names(match, "what") + self._names(match, "object")
            if match["verb"] and len(names) == 1 and re.fullmatch("[吃喝看听玩打]..+", names[0]):
                verb, names = verb + names[0][0], [names[0][1:]]
            yield from ((how + verb, name) for name in names)
            return
        link, verb = self._text(match, "link"), self._text(match, "inner", "doing")
        objects = self._names(match, "also")
        yield from ((how + verb, name) for name in objects if link in "在从從去到")
        if link in "从從" and objects:
            verb = verb.rstrip("到去了") + "走"
        elif objects:
            verb += self._text(match, "also")
        yield from ((f"{how}{link}…{verb.removesuffix('了')}", name) for name in self._names(match, "other"))
