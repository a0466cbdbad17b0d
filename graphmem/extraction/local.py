"""The default extractor: a lexicon and a small grammar, with no model."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from graphmem.extraction import grammar, japanese, layout, lexicon
from graphmem.extraction.clause import Voice
from graphmem.extraction.names import with_names
from graphmem.extraction.relations import relate
from graphmem.extraction.tagging import tag
from graphmem.extraction.text import HAN, HANGUL, label_of, subject_of
from graphmem.extraction.things import with_things
from graphmem.extraction.tokens import Token, at, sentences
from graphmem.graph import USER, Entity, Extraction, Relation, entity_key

# Cognee spends time on every node and edge, so a text keeps only its most telling ones.
MAX_ENTITIES = 32
MAX_PHRASES = 5
MAX_RELATIONS = 16

_UNSURE_TYPES = ("name", "phrase")
_KANA_OR_HANGUL = re.compile(f"[ぁ-ゖァ-ヺ{HANGUL}]")
_CJK = re.compile(f"[{HAN}ぁ-ゖァ-ヺ{HANGUL}]")
_UNSPACED_SENTENCE = re.compile(r"[^。！？!?]+[。！？!?]*")
_FIRST_PERSON = re.compile(r"^(?:[Ii]|[Mm]y)\b(?![./])|\bmy\b|我")
_CAPITAL_WITHIN = re.compile(r"[a-z,] (?!I\b)[A-Z]|`")


def extract(text: str, speaker: str | None = None) -> Extraction:
    """The graph of a text. The same text and speaker always give the same graph."""
    title, body = layout.title_of(text, speaker)
    reader = _Reader(title, is_cased=bool(_CAPITAL_WITHIN.search(body)))
    for passage in layout.passages(body, speaker):
        reader.read(passage)
    entities = _most_telling(reader.found, reader.stated, reader.asides)
    return Extraction(tuple(entities.values()), _between(entities, reader.stated))


class _Reader:
    def __init__(self, title: str, *, is_cased: bool) -> None:
        self.found: list[Entity] = []
        self.asides: list[Entity] = []
        """What an assistant mentions. It comes second, and states nothing."""
        self.stated: list[Relation] = []
        self._is_cased, self._is_titled = is_cased, bool(title)
        self._he = self._it = ""
        if " > " in title:  # An imported section's title is the headings above it, which are no things.
            for heading in title.split(" > "):
                self.read(layout.Passage(heading, "", is_heading=True))
        elif title:
            self._he = subject_of(title).strip("`*_ ")
            self._it = self._he if not lexicon.parts_of_speech(title.lower()) else ""
            self.found.append(Entity(self._he, "title"))

    def read(self, passage: layout.Passage) -> None:
        is_aside = passage.speaker == layout.ASSISTANT
        if passage.speaker and not is_aside:
            self.found.append(Entity(passage.speaker, "person"))
        elif not passage.speaker and not self._is_titled and _FIRST_PERSON.search(passage.text):
            self.found.append(Entity(USER, "person"))
        is_unspaced = 8 * len(_CJK.findall(passage.text)) > len(passage.text)
        read = list(_unspaced(passage) if is_unspaced else self._english(passage))
        entities = [each for each in read if isinstance(each, Entity)]
        stated = [each for each in read if isinstance(each, Relation)]
        if passage.row:  # A sentence about anything else is mostly a condition: "The key is missing".
            stated = [each for each in stated if each.source == _cell_name(passage.row)] or _of_cell(passage)
            ends = [name for each in stated for name in (each.source, each.target) if not name.islower()]
            entities = [*(Entity(name, "name") for name in ends), *entities]
        if passage.is_heading:
            self.asides += (entity for entity in entities if entity.type == "phrase")
            entities = [entity for entity in entities if entity.type != "phrase"]
        (self.asides if is_aside else self.found).extend(entities)
        if not is_aside and not passage.is_heading:
            self.stated += stated

    def _english(self, passage: layout.Passage) -> Iterator[Entity | Relation]:
        casual = not self._is_cased or passage.speaker not in ("", layout.ASSISTANT)
        text = passage.text
        if passage.row and "z" in lexicon.parts_of_speech(text.partition(" ")[0].lower()) and " " in text:
            text, self._it = f"It {text[0].lower()}{text[1:]}", _cell_name(passage.row)  # "Hides the bar".
        for tokens, ending in sentences(text):
            words = [token.lower for token in tokens if token.tag == "word"]
            is_english = 3 * sum(bool(lexicon.entry(word)) for word in words) >= 2 * len(words) - 3
            tokens = with_names(tokens, casual=casual and is_english, is_heading=passage.is_heading)
            tag(tokens)
            tokens = with_things(tokens)
            found = [entity for token in tokens for entity in token.entities()]
            yield from found
            if is_english:
                yield from relate(tokens, ending, self._voice(passage.speaker, tokens))
            self._follow(tokens, found)

    def _voice(self, speaker: str, tokens: Sequence[Token]) -> Voice:
        """A pronoun is resolved only where nothing before it in its sentence could be meant."""
        first = next((token for token in tokens if token.tag in ("thing", "pronoun")), at(tokens, -1))
        opening = first.determiner or first.lower
        is_alone = first.type == "person" and sum(t.type == "person" and not t.role for t in tokens) == 1
        he = self._he if opening in ("he", "she", "his", "her") else first.text * is_alone
        it = self._it if opening == "it" and sum(token.lower == "it" for token in tokens) == 1 else ""
        return Voice(speaker or USER, speaker, he, it)

    def _follow(self, tokens: Sequence[Token], found: Sequence[Entity]) -> None:
        """Notes whom the next sentence's pronoun would mean."""
        first = tokens[0]
        people = {e.name for e in found if e.type in ("person", "name") or "H" in lexicon.entry(e.name)}
        if first.lower not in ("he", "she") or people:
            self._he = first.text if first.type in ("person", "animal") and people <= {first.text} else ""
        if first.lower != "it":
            is_subject = at(tokens, 1).tag in ("verb", "be", "have", "adverb", "mark")
            self._it = first.text if first.is_name and first.type != "person" and is_subject else ""


def _unspaced(passage: layout.Passage) -> Iterator[Entity | Relation]:
    speaker, said = passage.speaker or USER, _UNSPACED_SENTENCE.findall(passage.text)
    if _KANA_OR_HANGUL.search(passage.text):
        for sentence in said:
            yield from japanese.read(sentence.strip(), speaker)
        return
    from graphmem.extraction import chinese, chinese_relations  # jieba takes 0.3 s and 40 MB.

    reader = chinese_relations.Reader(speaker)
    for words in map(chinese.words, said):
        yield from (Entity(*word) for word in words if word.tag in chinese.TYPES)
        yield from reader.relate(words)


def _cell_name(cell: str) -> str:
    """The cell's text, if that names one thing."""
    name = cell.strip("` ")
    words = name.lower().split()
    is_a_value = name.lower() in ("true", "false") or lexicon.parts_of_speech(cell)[:1] in tuple("vadr")
    is_plain = re.fullmatch(r"[-\w./]*[^\W\d][-\w./'’ ]*(?<!\.)(?:\(\))?", name[:80]) and len(words) < 5
    return name if is_plain and not is_a_value and grammar.CLOSED.keys().isdisjoint(words) else ""


def _of_cell(cell: layout.Passage) -> list[Relation]:
    """A cell that only lists things relates them to its row, by its column's heading."""
    names = [_cell_name(item) for item in re.split(r",? and |[,、]", cell.text)]
    label = label_of(cell.column).split("_")
    if not all([_cell_name(cell.row), *names, *label]) or len(label) > 3 or label[0] in grammar.CLOSED:
        return []
    is_verb = label[-1] in grammar.CLOSED or lexicon.parts_of_speech(label[0])[:1] == "z"
    verb = "has" * (label[0].isascii() and not is_verb)
    return [Relation(_cell_name(cell.row), label_of(verb, *label), name) for name in names]


def _most_telling(found: list[Entity], stated: list[Relation], asides: list[Entity]) -> dict[str, Entity]:
    """The entity for each key: names in the order of the text, what is related, then the rarest phrases."""
    entities: dict[str, Entity] = {}
    ends = [name for relation in stated for name in (relation.source, relation.target)]
    implied = [Entity(name, "person" if name == USER else "phrase") for name in ends]
    roles = {r.target: Token(r.label.replace("_", " "), "word") for r in stated if r.label.startswith("has_")}
    implied += (Entity(name, "animal") for name, role in roles.items() if role.being == "animal")
    for entity in [*found, *implied, *asides]:
        key = entity_key(entity.name)
        known = entities.get(key)
        is_surer = known and known.type in _UNSURE_TYPES and entity.type != "phrase"
        if key and (not known or is_surer or entity.type == "animal"):
            entities[key] = entity
    own = {entity_key(entity.name) for entity in found}
    phrases = [key for key, entity in entities.items() if entity.type == "phrase"]
    phrases.sort(key=lambda key: (key not in own, -sum(4 - lexicon.commonness(word) for word in key.split())))
    related = {entity_key(name) for name in ends}
    names = [key for key, entity in entities.items() if entity.type != "phrase" or key in related]
    kept = list(dict.fromkeys([*names, *phrases[:MAX_PHRASES]]))
    return {key: entities[key] for key in kept[:MAX_ENTITIES]}


def _between(entities: dict[str, Entity], stated: Iterable[Relation]) -> tuple[Relation, ...]:
    """The relations between kept entities, spelled as those are."""
    ends = ((entities.get(entity_key(r.source)), r.label, entities.get(entity_key(r.target))) for r in stated)
    relations = (Relation(a.name, label, b.name) for a, label, b in ends if a and b and a != b)
    return tuple(dict.fromkeys(relations))[:MAX_RELATIONS]
