"""Tells text that the English embedder can read from text that needs the multilingual one.

Calling English foreign costs its writer a large download, and the opposite mistake costs only
paraphrases, so doubt goes to English. Language identifiers do not lean that way: CLD2 takes many
names and quotations for another language, and py3langid needs most of a second to load.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from graphmem.extraction import lexicon
from graphmem.extraction.english import NAME_JOINERS, STOP_WORDS, VAGUE_WORDS, VERBS
from graphmem.extraction.text import HAN, HANGUL, UNSPACED
from graphmem.recall.function_words import FUNCTION_WORDS
from graphmem.recall.terms import CHINESE_GRAMMAR, fold

_READ = 1500
_ENGLISH = (
    STOP_WORDS | VAGUE_WORDS | VERBS | {"im", "ive", "dont", "cant", "whats", "thats", "pls", "vs", "u"}
)
_LANGUAGES_OF = {
    word: [language for language, words in FUNCTION_WORDS.items() if word in words]
    for word in frozenset().union(*FUNCTION_WORDS.values())
}
# Foreign words that English has in names and set phrases, or as words of its own. Each is half a sign.
_BORROWED = NAME_JOINERS | frozenset(
    """los las les con en au et per est son die den hat war bin met door sin soy hay ton pour sans min men
    os var er ma pa ya na ne se lo un ha ho em dan mon dove fur till mag pro ten es""".split()  # noqa: SIM905
)
_FIRST_PERSON = frozenset(
    """ich habe meine meinen je j' suis tengo estoy quiero necesito prefiero gusta tenho estou quero gosto meu
    minha voglio preferisco ik mijn jag jeg jestem mieszkam jsem imam volim vreau vagyok olen minulla minun
    benim saya aku""".split()  # noqa: SIM905
)
_NEVER_BORROWED = re.compile("ää|[ßąăćęěğıłńőřśşșťțůűźżđơư\u1ea0-\u1ef9]").search

_SPEAKER = re.compile(r"^[A-Za-z]{1,20}: ", re.MULTILINE)
# Code, links, brackets, quotations and lines of assignment.
_ASIDE = re.compile(
    r"""```.*?```|`[^`\n]*`|https?://\S+|\([^()\n]{0,200}\)|(?<!\w)["“][^"“”\n]{0,120}["”]"""
    r"""|(?<!\w)['‘][^'‘\n]{0,120}'(?!\w)|^[ -<>-~]* = [ -~]*$""",
    re.DOTALL | re.MULTILINE,
)
_LETTER = re.compile(r"[^\W\d_]")
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ\u1e00-\u1eff"
# A word of prose, and not a piece of a path, an address, an option or an identifier.
_LATIN_WORD = re.compile(
    rf"(?<![{_LATIN}0-9_./\\@$%'=-])[{_LATIN}]+(?:'(?=[{_LATIN}])|(?![{_LATIN}0-9_/\\@=(-]|\.[a-z]))"
)
_OTHER_SCRIPT = re.compile(
    rf"([{UNSPACED}]+)|((?:(?![{UNSPACED}])[\u0370-\u1cff\u1f00-\u1fff\u2d00-\u2dff\ua000-\ua4cf]){{2,}})"
)
_IS_WORD_ALONE = re.compile(f"[{HAN}{HANGUL}]").match
_GREEK_SYMBOLS = re.compile("[Α-Ωα-ωϑ-ϵ]+")  # Greek words have an accent, and formulas have none.


def needs_multilingual(text: str) -> bool:
    """Whether a part or a query is in another language than English. Quoted words and names do not count."""
    text = text[:_READ]
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    text = _SPEAKER.sub("", text)
    prose = _ASIDE.sub(" ", text)
    is_all_quoted = not _LETTER.search(prose)
    text = text if is_all_quoted else prose
    written = _LATIN_WORD.findall(text)
    if not text.isascii() and (other := _other_script_words(text, bool(written))):
        english = sum(len(word) > 1 and word.lower() in _ENGLISH for word in written)
        # Other languages borrow English nouns freely, but not the words that make a sentence.
        if other > 2 * english + 0.4 * len(written):
            return True
    # A quotation by itself is how an assistant answers "How do I say this in Spanish?".
    return not is_all_quoted and _is_foreign_latin(written)


def _other_script_words(text: str, among_latin: bool) -> float:
    """About how many words are in other scripts. Grammar counts for more, and what may be a name for less."""
    count = 0.0
    for run, word in _OTHER_SCRIPT.findall(text):
        if len(run) > 1 or _IS_WORD_ALONE(run):
            count += sum(1.5 if c in CHINESE_GRAMMAR or "ぁ" <= c <= "ゖ" else 0.5 for c in run)
        elif word and not (_GREEK_SYMBOLS.fullmatch(word) and len(word) < 5):
            count += 0.3 if among_latin and word.istitle() else 1
    return count


def _is_foreign_latin(written: list[str]) -> bool:
    """Whether the signs of one language, its function words and accents, well outweigh English words."""
    signs: dict[str, dict[str, float]] = {}
    accented: dict[str, float] = {}
    shared: Counter[str] = Counter()
    english = 0
    for place, original in enumerate(written):
        if not original.islower() and original != "I" and (place or not original.istitle()):
            continue
        word = original.lower()
        languages = _LANGUAGES_OF.get(word if word.isascii() else fold(word), ())
        if word.rstrip("'") in _ENGLISH:
            english += 1
            shared.update(languages)
        elif languages and not _is_in_name(written, place):
            for language in languages:
                signs.setdefault(language, {})[word] = 0.5 if len(word) == 1 or word in _BORROWED else 1
        elif not word.isascii() and (original.islower() or _NEVER_BORROWED(word)):
            accented[word] = 1.5 if _NEVER_BORROWED(word) else 1
    for language, own in (signs or {"": {}}).items():
        weight = sum(own.values())
        # By themselves, the accents of "crème brûlée" are no sign of anything.
        if own or any(map(_NEVER_BORROWED, accented)):
            weight += sum(accented.values())
        against = english - shared[language]
        if own and not against:
            # Five words of English seldom go by without a common one.
            is_sentence = len(written) >= 5 and (
                bool(accented) or any(len(word) > 2 and word not in _BORROWED for word in own)
            )
            # The lexicon lacks jargon and dishes too, so unknown words count only beside an "I" or a "my".
            is_sentence |= not _FIRST_PERSON.isdisjoint(own) and _is_mostly_unknown(written)
            weight += min(1, shared[language] / 2 + is_sentence)
        if weight >= max(2 + 2 * against, min(len(written), 40) / 10):
            return True
    return False


def _is_mostly_unknown(written: list[str]) -> bool:
    """Whether English lacks most of three or more words."""
    unknown = sum(not lexicon.parts_of_speech(word.lower()) for word in written)
    return len(written) >= 3 and 2 * unknown > len(written)


def _is_in_name(written: list[str], place: int) -> bool:
    word = written[place]
    if not word.islower():
        return word.lower() in NAME_JOINERS and not "".join(written[place + 1 : place + 2]).islower()
    following = [w for w in written[place + 1 : place + 3] if w not in NAME_JOINERS]
    return word in NAME_JOINERS and bool(following) and not following[0].islower()


def is_unread(parts: Iterable[tuple[str, bool]]) -> bool:
    """Whether the English model embedded many foreign texts. Each comes with its `multilingual`."""
    verdicts = [not multilingual and needs_multilingual(text) for text, multilingual in parts]
    return sum(verdicts) * 5 > len(verdicts)
