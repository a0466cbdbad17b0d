import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem.extraction import LocalExtractor
from graphmem.extraction.local import MAX_ENTITIES, MAX_RELATIONS, extract
from graphmem.graph import Entity, Extraction, Relation, entity_key


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [
        ("José Álvarez lives in São Paulo.", "José Álvarez", "person"),
        ("José Álvarez lives in São Paulo.", "São Paulo", "place"),
        ("We saw Dr. Ana Reis yesterday.", "Dr. Ana Reis", "person"),
        ("Maya's manager is Tom Becker.", "Tom Becker", "person"),
        ("Priya works at Norvane.", "Norvane", "organisation"),
        ("She left the University of Porto in May 2023.", "University of Porto", "organisation"),
        ("She left the University of Porto in May 2023.", "May 2023", "date"),
        ('I am reading "The Salt Orchard" again.', "The Salt Orchard", "title"),
        ("Heron (ferry)\nIt is green.", "Heron", "title"),
        ("Mill Nine uses dye ZX8.", "ZX8", "name"),
        ("Ada Quill works at Veltrix.", "Ada Quill", "person"),
        ("Maya often cycles.", "Maya", "person"),
        ("Sofia almost moved to Madrid.", "Sofia", "person"),
        ("Lena and Jonas Weber live in Graz.", "Lena", "person"),
        ("We spent a week in Sofia and loved it.", "Sofia", "place"),
        ("Sofia is the capital of Bulgaria.", "Sofia", "place"),
        ("我对海鲜过敏。", "海鲜", "phrase"),
        ("我不吃海鲜。", "海鲜", "phrase"),
        ("我在成都买了吉他。", "吉他", "phrase"),
        ("我在成都买了吉他。", "成都", "place"),
        ("The billing service is slow.", "billing service", "phrase"),
        ("张伟在北京大学工作。", "北京大学", "organisation"),
        ("仓库的钥匙在蓝色抽屉里。", "钥匙", "phrase"),
        ("田中さんは東京に住んでいます。", "田中", "person"),
    ],
)
async def test_entities_are_found_and_typed(text, name, kind):
    assert Entity(name, kind) in (await LocalExtractor().extract(text)).entities


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("Priya works at Norvane Labs.", ("Priya", "works_at", "Norvane Labs")),
        ("Sarah is allergic to peanuts and sesame.", ("Sarah", "allergic_to", "sesame")),
        ("Sarah doesn't like cilantro.", ("Sarah", "not_like", "cilantro")),
        ("Maya's manager is Tom Becker.", ("Maya", "has_manager", "Tom Becker")),
        ("Ana: I adopted a greyhound.", ("Ana", "adopted", "greyhound")),
        ("Ida Lenz\nShe was born in Graz.", ("Ida Lenz", "born_in", "Graz")),
        ("The billing service uses the ledger database.", ("billing service", "uses", "ledger database")),
        ("李娜喜欢绿茶。", ("李娜", "喜欢", "绿茶")),
    ],
)
def test_relations_are_labelled_with_what_the_text_says(text, relation):
    assert Relation(*relation) in extract(text).relations


def test_entities_of_different_sentences_are_not_related():
    assert extract("Ana is here. Ben is not.").relations == ()


def test_a_pronoun_that_could_mean_two_people_is_not_guessed():
    relations = extract("Maya met Tom Becker. He works at Acme.").relations
    assert [relation.target for relation in relations] == ["Tom Becker"]


def test_small_talk_has_no_entities():
    assert extract("Wow, thanks! That's really great. See you next week.") == Extraction()


PIECES = [
    "Ana",
    "Tom Becker",
    "works at",
    "of",
    "'s",
    ",",
    ".",
    ":",
    '"',
    "\n",
    "May 2023",
    "张伟",
    "的",
    "I",
]


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.lists(st.text(max_size=10) | st.sampled_from(PIECES), max_size=30).map(" ".join))
def test_any_text_gives_a_well_formed_graph(text):
    graph = extract(text)
    names = {entity.name for entity in graph.entities}
    assert len({entity_key(name) for name in names} - {""}) == len(graph.entities)
    assert all(r.label and r.source != r.target and {r.source, r.target} <= names for r in graph.relations)


def test_a_crowded_text_keeps_a_bounded_graph():
    graph = extract(" ".join(f"Agent{number} met Client{number}." for number in range(200)))
    assert (len(graph.entities), len(graph.relations)) == (MAX_ENTITIES, MAX_RELATIONS)
