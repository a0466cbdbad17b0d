"""Tells text that the English embedder can read from text that needs the multilingual one.

Calling English foreign costs its writer a large download, and the opposite mistake costs only paraphrases,
so doubt goes to English. A language identifier does not lean that way: it takes names, dishes and code
for other languages. So it is asked only about prose with words that English lacks, and must be sure.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

import py3langid

from graphmem.extraction import lexicon
from graphmem.extraction.english import STOP_WORDS, VAGUE_WORDS, VERBS
from graphmem.extraction.text import HAN, HANGUL, UNSPACED
from graphmem.recall.terms import CHINESE_GRAMMAR, fold

_READ = 1500
_ENGLISH = (
    STOP_WORDS | VAGUE_WORDS | VERBS | {"im", "ive", "dont", "cant", "whats", "thats", "pls", "vs", "u"}
)
# Latin, Nigerian Pidgin and "no language" are what py3langid calls English jargon, slang and code.
_NOT_FOREIGN = ("en", "la", "pcm", "zxx")
# The log odds against English that a text with no long English word needs. A fragment needs more than a
# sentence, since it may be a name such as "dulce de leche".
_FOR_SENTENCE, _FOR_FRAGMENT = 15, 20
_FOR_ANY = 60  # Enough for any text, once the odds are multiplied by its unknown words after the first.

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
    return not is_all_quoted and _is_foreign_latin(written, text.rstrip().endswith((".", "?", "!")))


def _other_script_words(text: str, among_latin: bool) -> float:
    """About how many words are in other scripts. Grammar counts for more, and what may be a name for less."""
    count = 0.0
    for run, word in _OTHER_SCRIPT.findall(text):
        if len(run) > 1 or _IS_WORD_ALONE(run):
            count += sum(1.5 if c in CHINESE_GRAMMAR or "ぁ" <= c <= "ゖ" else 0.5 for c in run)
        elif word and not (_GREEK_SYMBOLS.fullmatch(word) and len(word) < 5):
            count += 0.3 if among_latin and word.istitle() else 1
    return count


def _is_foreign_latin(written: list[str], is_sentence: bool) -> bool:
    # After the first word, a capital suggests a name.
    lower = (word for place, word in enumerate(written) if word.islower() or (not place and word.istitle()))
    plain = [word.lower().rstrip("'") for word in lower]
    # Many languages share the shortest English words, such as "a", "me" and "no".
    common = sum(len(word) > 2 and word in _ENGLISH for word in plain)
    long_english = {word for word in plain if len(word) > 4 and lexicon.entry(fold(word))}  # As is "résumé".
    unknown = sum(not lexicon.entry(word) for word in set(plain) - _ENGLISH - long_english)
    # Nearly all English stops here, and so never waits half a second for the identifier to load.
    if unknown < max(2, 2 * common + 1, min(len(written), 60) / 4):
        return False
    scores: dict[str, float] = dict(py3langid.rank(" ".join(written)))
    if (likeliest := next(iter(scores))) in _NOT_FOREIGN:
        return False
    odds = scores[likeliest] - scores["en"]
    needed = _FOR_SENTENCE if is_sentence else _FOR_FRAGMENT
    return (odds >= needed and not long_english) or odds * (unknown - 1) >= _FOR_ANY


def is_unread(parts: Iterable[tuple[str, bool]]) -> bool:
    """Whether the English model embedded many foreign texts. Each comes with its `multilingual`."""
    verdicts = [not multilingual and needs_multilingual(text) for text, multilingual in parts]
    return sum(verdicts) * 5 > len(verdicts)
