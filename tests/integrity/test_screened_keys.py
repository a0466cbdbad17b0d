"""A key or a thread loses what the text would, and the caller's key still finds its memory."""

import pytest

from graphmem import privacy

VALUES = {
    "pw: hunter2X9": "hunter2X9",
    "mysql -pS3cr3tPw9": "S3cr3tPw9",
    "contact:07700 900123": "900123",
    "ann@example.org:DE89370400440532013000": "0532013000",
}


@pytest.fixture
def fixed_rules_only(monkeypatch):
    """Saves as the released versions do, until it is undone."""
    with monkeypatch.context() as patch:
        patch.setattr(privacy, "screen_key", privacy.fixed_key)
        yield patch


async def test_nothing_of_the_value_is_stored_and_the_key_still_corrects(local, user):
    for key, value in VALUES.items():
        first = await local.add("Once", scope=user, key=key, thread=key, speaker=key)
        assert value not in f"{first.key} {first.thread} {first.speaker}" and first.redacted
        assert (await local.add("Twice", scope=user, key=key)).id == first.id
        assert [found.text for found in await local.list(scope=user, key=key)] == ["Twice"]
    assert (await local.list(scope=user, key_prefix="contact:")).total == 1


async def test_a_key_that_was_stored_in_clear_is_found_and_replaced(local, user, fixed_rules_only):
    before = [await local.add("Once", scope=user, key=key) for key in VALUES]
    assert before[0].key == "pw: hunter2X9"
    fixed_rules_only.undo()
    for key, old in zip(VALUES, before, strict=True):
        assert (await local.add("Once", scope=user, key=key)).outcome == "unchanged"
        assert (await local.add("Twice", scope=user, key=key)).id == old.id
        assert [found.text for found in await local.list(scope=user, key=key)] == ["Twice"]


@pytest.mark.parametrize("is_released", [True, False])
async def test_a_key_survives_an_export(local, user, fixed_rules_only, tmp_path, is_released):
    if not is_released:
        fixed_rules_only.undo()
    await local.add_many([{"text": "Once", "key": key} for key in VALUES], scope=user)
    fixed_rules_only.undo()
    await local.export(tmp_path / "export.jsonl", scope=user)
    await local.reset(user)
    await local.import_files(tmp_path / "export.jsonl")
    for key, value in VALUES.items():
        saved = await local.add("Twice", scope=user, key=key)
        assert saved.outcome == "updated" and value not in saved.key


async def test_a_sessions_note_is_replaced_under_either_form(local, user, fixed_rules_only):
    session = local.session("call", scope=user)
    await session.set_finding("Jo 07700 900123", "Ring first")
    fixed_rules_only.undo()
    await session.set_finding("Jo 07700 900123", "Ring later")
    shown = repr(await session.working())
    assert "Ring later" in shown and "Ring first" not in shown and "900123" not in shown
