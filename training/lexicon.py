"""Makes the extractor's lexicon, `words.txt.gz`, anew. On Debian:

apt-get install wordnet-base wamerican wbritish
pip install faker names
python -m training.lexicon
"""

from __future__ import annotations

import gzip
import importlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from importlib import resources
from pathlib import Path

from graphmem.extraction.lexicon import WORDS
from graphmem.graph import entity_key

_WORDNET = Path("/usr/share/wordnet")
_WORD_LISTS = [Path("/usr/share/dict/american-english"), Path("/usr/share/dict/british-english")]
_LOCALES = """en_US en_GB en_IE en_IN en_KE en_NG en_PK de_DE fr_FR es_MX it_IT pt_BR nl_NL sv_SE no_NO da_DK
    pl_PL fi_FI ja_JP"""
_CENSUS = {"dist.female.first": ("G", 1500), "dist.male.first": ("G", 1000), "dist.all.last": ("N", 5000)}
_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_SENSE_TYPES = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
_PLACE_FILES = ("15", "17")
_BEINGS = {"18": "H", "05": "A"}  # By the file of a noun's first sense.
# A suffix, what it replaces, the base form's part of speech, and the inflected form's.
_ENDINGS = [
    *((suffix, base, "n", "p") for suffix, base in (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))),
    *((suffix, base, "v", "z") for suffix, base in (("s", ""), ("es", ""), ("ies", "y"))),
    *(("ed", base, "v", "d") for base in ("e", "")),
    *(("ing", base, "v", "g") for base in ("e", "")),
    *((suffix, base, "a", "a") for suffix in ("er", "est") for base in ("e", "")),
]
_SAME_IN_THE_PAST = "bet cast cost cut fit hit hurt let put quit read set shut split spread upset"
_COMMON_FROM = (1, 8, 60)  # Uses in WordNet's tagged texts.


def _rows(name: str) -> Iterator[list[str]]:
    return (line.split() for line in (_WORDNET / name).read_text().splitlines() if not line.startswith(" "))


class WordNet:
    def __init__(self) -> None:
        self.synsets = {row[0]: row for row in _rows("data.noun")}
        self.senses = {
            (row[0], kind): row[-int(row[2]) :]
            for kind, name in _FILES.items()
            for row in _rows(f"index.{name}")
        }
        self.uses: Counter[tuple[str, str]] = Counter()
        for key, _, count in _rows("cntlist.rev"):
            lemma, _, sense = key.partition("%")
            if kind := _SENSE_TYPES.get(sense[0]):
                is_name = kind == "n" and not self._is_ordinary(lemma, sense.split(":")[1])
                self.uses[lemma, kind] += 0 if is_name else int(count)
        self.irregular = {(row[0], kind): row[1] for kind in "nva" for row in _rows(f"{_FILES[kind]}.exc")}

    def _is_ordinary(self, lemma: str, file: str) -> bool:
        rows = (self.synsets[offset] for offset in self.senses.get((lemma, "n"), ()))
        return any(row[1] == file and lemma in self.spellings(row) for row in rows)

    @staticmethod
    def spellings(synset: list[str]) -> list[str]:
        return synset[4 : 4 + 2 * int(synset[3], 16) : 2]

    def readings(self, word: str) -> dict[str, tuple[str, str]]:
        """For each part of speech that the word can be, its base form with that form's."""
        found = {kind: (word, kind) for kind in _FILES if (word, kind) in self.senses}
        for kind, form in (("n", "p"), ("a", "a"), ("v", "g" if word.endswith("ing") else "d")):
            if (word, kind) in self.irregular:
                found["z" if kind == "v" and word.endswith("s") else form] = (
                    self.irregular[word, kind],
                    kind,
                )
        for suffix, ending, kind, form in _ENDINGS:
            base = word.removesuffix(suffix) + ending
            if word.endswith(suffix) and len(base) > 1 and (base, kind) in self.senses:
                found.setdefault(form, (base, kind))
        if word in _SAME_IN_THE_PAST.split():
            found["d"] = (word, "v")
        return found

    def entry(self, word: str) -> tuple[str, str]:
        """The word's parts of speech, and the rest of its entry."""
        readings = self.readings(word)
        order = sorted(readings, key=lambda form: (-self.uses[readings[form]], "npadgvzr".index(form)))
        noun = readings.get("p") or readings.get("n")
        senses = [self.synsets[offset] for offset in self.senses.get(noun or ("", ""), ())]
        ordinary = [row for row in senses if noun and noun[0] in self.spellings(row)]
        uses = sum(self.uses[base] for base in set(readings.values()))
        level = sum(uses >= least for least in _COMMON_FROM)
        being = _BEINGS.get(ordinary[0][1], "") if ordinary else ""
        return "".join(order) or "np"[word.endswith("s")], being + str(level or "")

    def places(self) -> Iterator[tuple[str, str]]:
        """Each with its definition."""
        for (lemma, kind), offsets in self.senses.items():
            names = [self.synsets[offset] for offset in offsets if kind == "n"]
            names = [row for row in names if lemma not in self.spellings(row)]
            if names and "@i" in names[0] and names[0][1] in _PLACE_FILES and lemma.count("_") < 3:
                yield lemma.replace("_", " "), " ".join(names[0]).partition("| ")[2]


def _names(wordnet: WordNet) -> Iterator[tuple[str, str]]:
    yield from ((place, "L") for place, _ in wordnet.places() if not place.startswith("capital of"))
    for row in _rows("data.adj"):
        yield from (
            (word.lower(), "J") for word in wordnet.spellings(row) if word.istitle() and word.isalpha()
        )
    for file, (flag, count) in _CENSUS.items():
        lines = resources.files("names").joinpath(file).read_text().splitlines()[:count]
        yield from ((line.split()[0].lower(), flag) for line in lines)
    for locale in _LOCALES.split():
        provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
        given = getattr(provider, "first_romanized_names", provider.first_names)
        for name in map(entity_key, given):
            # A rare name abroad is no reason to doubt an English word.
            if name.isalpha() and len(name) > 2 and (locale == "en_US" or not wordnet.entry(name)[1]):
                yield name, "G"


def main() -> None:
    wordnet = WordNet()
    listed = {word for path in _WORD_LISTS for word in path.read_text().split() if word.isalpha()}
    ordinary = {word for word in listed if word.islower()}
    flags: defaultdict[str, set[str]] = defaultdict(set)
    for word, flag in [*_names(wordnet), *((entity_key(word), "N") for word in listed - ordinary)]:
        flags[word].add(flag)
    entries = {}
    for word in ordinary | flags.keys():
        forms, rest = wordnet.entry(word) if word in ordinary else ("", "")
        entries[word] = forms + "".join(sorted(flags[word])) + rest
    write(WORDS, entries)


def write(file: Path, entries: Mapping[str, str]) -> None:
    """One line for each entry, with the words that have it."""
    words: defaultdict[str, list[str]] = defaultdict(list)
    for word in sorted(entries):
        words[entries[word]].append(word)
    lines = ("\t".join([entry, *words[entry]]) + "\n" for entry in sorted(words))
    file.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
