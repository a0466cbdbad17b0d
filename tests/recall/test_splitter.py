import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem.recall.splitter import PART_SIZE, split

PIECES = st.text(max_size=20) | st.sampled_from(["word ", "End. ", "\n", "\n\n", " ", "钥匙", "。", "x"])
TEXTS = st.lists(st.tuples(PIECES, st.integers(1, 300)), max_size=8).map(
    lambda runs: "".join(piece * times for piece, times in runs)
)


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(TEXTS)
def test_parts_are_small_never_blank_and_lose_nothing(body):
    text = "No title here, as this first line is a sentence.\n" + body
    parts = split(text)
    assert all(part.strip() and len(part) <= PART_SIZE for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_a_short_text_is_one_part_unchanged():
    assert split("  Van is diesel\r\n") == ["  Van is diesel\r\n"]


@pytest.mark.parametrize(
    "sentence", ["The ferry leaves at ten, rain or shine. ", "仓库的钥匙在蓝色抽屉里，别忘了。"]
)
def test_cuts_fall_between_sentences(sentence):
    parts = split(sentence * 200)
    assert len(parts) > 1
    assert all(part.endswith(sentence.strip()) for part in parts)


def test_dense_script_without_any_boundary_fits_the_embedder():
    parts = split("钥" * 20_000)
    assert max(map(len, parts)) <= 254
    assert sum(map(len, parts)) == 20_000


def test_every_part_carries_the_title():
    parts = split("Heron ferry\n" + "It leaves at ten. " * 200)
    assert len(parts) > 1
    assert all(part.startswith("Heron ferry\nIt") and len(part) <= PART_SIZE for part in parts)
