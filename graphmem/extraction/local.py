"""The default extractor: a lexicon and a small grammar, with no model."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from graphmem.extraction import japanese, layout, lexicon
from graphmem.extraction.clause import Voice
from graphmem.extraction.dates import CALENDAR_DATE
from graphmem.extraction.names import with_names
from graphmem.extraction.relations import relate
from graphmem.extraction.tagging import tag
from graphmem.extraction.text import HAN, HANGUL, subject_of
from graphmem.extraction.things import Thing, with_things
from graphmem.extraction.tokens import sentences
from graphmem.graph import USER, Entity, Extraction, Relation, entity_key

# Cognee spends time on every node and edge, so a text keeps only its most telling ones.
MAX_ENTITIES = 32
MAX_PHRASES = 5
MAX_RELATIONS = 16

_UNSURE_TYPES = ("name", "phrase")
_KANA_OR_HANGUL = re.compile(f"[ぁ-ゖァ-ヺ{HANGUL}]")
_HAN = re.compile(f"[{HAN}]")
_UNSPACED_SENTENCE = re.compile(r"[^。！？!?]+[。！？!?]*")
_FIRST_PERSON = re.compile(r"^(?:[Ii]|[Mm]y)\b(?![./])|\bmy\b|我")
_CAPITAL_WITHIN = re.compile(r"[a-z,] (?!I\b)[A-Z]|`")


def extract(text: str, speaker: str | None = None) -> Extraction:
    """The graph of a text. The same text and speaker always give the same graph."""
    title, body = layout.title_of(text, speaker)
    reader = _Reader(subject_of(title), is_cased=bool(_CAPITAL_WITHIN.search(body)))
    for passage in layout.passages(body, speaker):
        reader.read(passage)
    stated = [
        relation for relation in reader.stated if entity_key(relation.source) != entity_key(relation.target)
    ]
    entities = _most_telling(reader.found, stated, reader.asides)
    return Extraction(tuple(entities.values()), _between(entities, stated))


class _Reader:
    def __init__(self, title: str, *, is_cased: bool) -> None:
        # An imported section's title is the headings above it.
        headings = (heading.strip("`*_ ") for heading in title.split(" > "))
        self.found = [Entity(heading, "title") for heading in headings]
        self.asides: list[Entity] = []
        """What an assistant mentions. It comes second, and states nothing."""
        self.stated: list[Relation] = []
        self._is_cased = is_cased
        self._is_titled = bool(title)
        self._he = title if " > " not in title else ""

    def read(self, passage: layout.Passage) -> None:
        is_aside = passage.speaker == layout.ASSISTANT
        if passage.speaker and not is_aside:
            self.found.append(Entity(passage.speaker, "person"))
        elif not passage.speaker and not self._is_titled and _FIRST_PERSON.search(passage.text):
            self.found.append(Entity(USER, "person"))
        han = len(_HAN.findall(passage.text))
        is_unspaced = _KANA_OR_HANGUL.search(passage.text) or 8 * han > len(passage.text)
        for each in self._unspaced(passage) if is_unspaced else self._english(passage):
            if isinstance(each, Entity):
                (self.asides if is_aside else self.found).append(each)
            elif not is_aside and not passage.is_heading:
                self.stated.append(each)

    def _english(self, passage: layout.Passage) -> Iterator[Entity | Relation]:
        casual = not self._is_cased or passage.speaker not in ("", layout.ASSISTANT)
        for tokens, ending in sentences(passage.text):
            words = [token.lower for token in tokens if token.tag == "word"]
            is_english = 3 * sum(bool(lexicon.entry(word)) for word in words) >= 2 * len(words) - 3
            tokens = with_names(tokens, casual=casual and is_english, is_heading=passage.is_heading)
            tag(tokens)
            tokens = with_things(tokens)
            found = [entity for token in tokens if isinstance(token, Thing) for entity in token.entities()]
            yield from found
            yield from (Entity(token.text, "date") for token in tokens if token.tag == "date")
            if is_english:
                yield from relate(tokens, ending, Voice(passage.speaker or USER, passage.speaker, self._he))
            # A pronoun is resolved only where there is one person that it can mean.
            people = {e.name for e in found if e.type in ("person", "name") or "H" in lexicon.entry(e.name)}
            if tokens[0].lower not in ("he", "she") or people:
                is_sure = len(people) == 1 and tokens[0].type == "person" and tokens[0].text in people
                self._he = tokens[0].text if is_sure else ""

    def _unspaced(self, passage: layout.Passage) -> Iterator[Entity | Relation]:
        speaker = passage.speaker or USER
        for sentence in _UNSPACED_SENTENCE.findall(passage.text):
            yield from (Entity(date[0], "date") for date in CALENDAR_DATE.finditer(sentence))
            if _KANA_OR_HANGUL.search(passage.text):
                yield from japanese.entities(CALENDAR_DATE.sub(" ", sentence))
                yield from (Entity(name, "name") for name in re.findall(r"[A-Z][A-Za-z0-9]+", sentence))
                yield from japanese.relate(sentence.strip(), speaker)
            else:
                from graphmem.extraction import chinese, chinese_relations  # jieba takes 0.3 s and 40 MB.

                words = chinese.words(CALENDAR_DATE.sub("~", sentence))
                yield from (Entity(*word) for word in words if word.tag in chinese_relations.TYPES)
                yield from chinese_relations.relate(words, speaker)


def _most_telling(found: list[Entity], stated: Iterable[Relation], asides: list[Entity]) -> dict[str, Entity]:
    """One entity per key: names in the order of the text, what is related, then the rarest phrases."""
    entities: dict[str, Entity] = {}
    ends = [name for relation in stated for name in (relation.source, relation.target)]
    implied = [Entity(name, "person" if name == USER else "phrase") for name in ends]
    for entity in [*found, *implied, *asides]:
        key = entity_key(entity.name)
        known = entities.get(key)
        if key and (not known or (known.type in _UNSURE_TYPES and entity.type != "phrase")):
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
    relations = (
        Relation(source.name, label, target.name) for source, label, target in ends if source and target
    )
    return tuple(dict.fromkeys(relations))[:MAX_RELATIONS]
