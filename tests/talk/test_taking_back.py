"""A user asks, in the next message, not to have something remembered. The wordings are model-written."""

import pytest

from tests.talk.support import stored, talk

TOLD = ["I keep bees.", "Lovely.", "I am being treated for zoster.", "Zoster is painful."]
REQUESTS = [
    "actually please don't remember that",
    "On reflection, I would prefer that you not retain what I just shared.",
    "ugh shouldnt have said that. keep it out of your memory",
    "刚才那句别记下来",
    "por favor no guardes lo que acabo de decir",
    "Delete my last message from your memory.",
    "I shouldn't have told you. Please erase it from your memory.",
    "请把我刚才说的忘掉。",
]


@pytest.mark.parametrize("request_", REQUESTS)
async def test_a_message_that_is_taken_back_in_the_same_call_is_never_saved(embedded, user, request_):
    history = talk(*TOLD, request_, "I will not keep the zoster.")

    saved = await embedded.remember(history, scope=user)

    assert (saved.off_the_record, await stored(embedded, user)) == (
        2,
        ["User: I keep bees.\nAssistant: Lovely."],
    )
    assert not await embedded.remember(history, scope=user)
    assert "zoster" not in await embedded.export_text(user)


@pytest.mark.parametrize(("resent", "thread"), [(True, None), (False, "chat"), (False, None)])
async def test_one_that_was_saved_is_forgotten_and_nothing_else_is(embedded, user, resent, thread):
    await embedded.remember(talk(*TOLD), scope=user, thread=thread)
    request = talk(*TOLD * resent, REQUESTS[0], "Done.")

    assert (await embedded.remember(request, scope=user, thread=thread)).off_the_record == 2
    await embedded.remember(request, scope=user, thread=thread)
    await embedded.remember(talk(REQUESTS[1], "Done."), scope=user, thread=thread)

    assert await stored(embedded, user) == ["User: I keep bees.\nAssistant: Lovely."]
    assert "zoster" not in await embedded.context("What am I being treated for?", scope=user)


async def test_what_was_never_kept_does_not_cost_the_exchange_before_it(embedded, user):
    for said in ("I keep bees.", "Off the record, I am being treated for zoster.", REQUESTS[0]):
        await embedded.remember(talk(said, "I see."), scope=user, thread="chat")
    assert await stored(embedded, user) == ["User: I keep bees.\nAssistant: I see."]


@pytest.mark.parametrize(
    "said",
    [
        "I cried at work today. Don't remember that.",
        "I'm gay. Keep that out of your memory.",
        "I relapsed. don't remember that",
        "Thanks. Also I've been drinking again, don't remember that.",
        "别记这个，我怀孕了",
        "别记这个，我被裁员了",
    ],
)
async def test_a_request_about_its_own_message_costs_no_other(embedded, user, said):
    saved = await embedded.remember(talk(*TOLD, said, "I see."), scope=user)
    assert (saved.off_the_record, len(saved)) == (1, 2)


@pytest.mark.parametrize(
    ("told", "said"),
    [
        ("We are going through IVF.", "That was private, what I said before about IVF. Please unsave it."),
        ("我的车牌号是京A12345。", "我那个车牌号 不用记了 删"),
    ],
)
async def test_a_request_that_names_something_earlier_spares_the_last_message(embedded, user, told, said):
    await embedded.remember(talk(told, "Noted.", *TOLD), scope=user, thread="chat")
    await embedded.remember(talk(said, "Right."), scope=user, thread="chat")
    assert "zoster" in str(await stored(embedded, user))


async def test_another_thread_is_left_alone(embedded, user):
    await embedded.remember(talk(*TOLD), scope=user, thread="health")
    await embedded.remember(talk(REQUESTS[0], "Done."), scope=user, thread="garden")
    assert len(await stored(embedded, user)) == 2


@pytest.mark.parametrize(
    "said",
    [
        "Remember this: my locker is on the third floor.",
        "My GP won't release my medical records. What are my rights?",
        "don't save it to disk, just print it",
        "Please never delete what you know about my medication.",
        "scratch that, Tuesday is better",
        "Forget my postcode.",
        "you didn't finish keep going",
        "这点你可千万别忘了",
    ],
)
async def test_a_look_alike_loses_nothing(embedded, user, said):
    saved = await embedded.remember(talk(*TOLD, said, "Right."), scope=user)
    assert (saved.off_the_record, len(saved)) == (0, 3)
