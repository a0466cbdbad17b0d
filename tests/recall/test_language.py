from types import SimpleNamespace

import pytest

from graphmem.builder.languages import Languages
from graphmem.recall.language import is_unread, needs_multilingual
from tests.recall.languages import ENGLISH, LATIN_SCRIPT, OTHER_SCRIPTS


@pytest.mark.parametrize("text", ["", *ENGLISH])
def test_english_with_names_code_or_quotations_needs_no_other_model(text):
    assert not needs_multilingual(text)


@pytest.mark.parametrize("text", OTHER_SCRIPTS + LATIN_SCRIPT)
def test_other_languages_need_the_multilingual_model(text):
    assert needs_multilingual(text)


def test_most_means_more_than_half():
    assert is_unread([("钥匙在抽屉里。", False), ("One note is in English.", False)])
    assert not is_unread([("钥匙在抽屉里。", True), ("One note is in English.", False)])


def test_a_scope_keeps_the_multilingual_model_though_some_of_its_parts_went_without():
    embedders = SimpleNamespace(is_english=True, has_multilingual=lambda: True)
    missed = [("Llevo marcapasos.", False)]
    assert Languages(embedders, [*missed, ("Tengo dos gatos.", True)]).multilingual("Ich mag Tee.")
    assert not Languages(embedders, missed).multilingual("Ich mag Tee.")


@pytest.mark.parametrize("text", ENGLISH)
def test_a_capital_at_the_start_does_not_make_english_foreign(text):
    assert not needs_multilingual(text[0].upper() + text[1:])
