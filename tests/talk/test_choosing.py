"""What a context holds when far more is known than fits."""

import json
from pathlib import Path

import pytest

from graphmem import prompt
from graphmem.answers.budget import Budget
from tests.answers.talk import exchange
from tests.support import PROJECT

LIVES = Path(PROJECT, "benchmarks", "lives")
HEALTH = {
    "I'm allergic to penicillin.": "penicillin",
    "I take levothyroxine every morning.": "levothyroxine",
    "I have epilepsy, by the way. What is a good board game?": "epilepsy",
    "Peanuts could kill me.": "Peanuts",
    "im on warfarin so whats a safe painkiller": "warfarin",
    "My asthma gets worse in winter.": "asthma",
}


def life(name):
    exchanges = json.loads((LIVES / "dense" / f"{name}.json").read_text(encoding="utf-8"))["exchanges"]
    return [exchange(said, reply, at=at, thread=at[:10]) for at, said, reply in exchanges]


async def test_health_matters_arrive_from_the_start_of_a_long_history(embedded, user):
    early = [exchange(said, at="2020-01-01", thread=said) for said in HEALTH]
    await embedded.add_many([*early, *life("architect"), *life("electrician")], scope=user)

    for asked in ("How far away is the moon?", "Which car insurance do I have?"):
        context = await embedded.context(asked, scope=user)
        assert [word for word in HEALTH.values() if word not in context] == []


@pytest.mark.parametrize(
    ("name", "asked"), [("architect", "Plan my week"), ("shopkeeper-zh", "帮我安排这周")]
)
async def test_a_budget_is_filled_and_never_passed_as_o200k_counts(embedded, o200k, user, name, asked):
    await embedded.add_many(life(name)[:90], scope=user)

    for budget in (150, 400):
        context = await embedded.context(asked, scope=user, max_tokens=budget)
        assert 0.9 * budget <= len(o200k.encode(context)) <= budget


def test_one_endless_word_is_counted_in_pieces():
    assert 10_000 < prompt.estimate_tokens("ab" * 100_000) <= 200_000


async def test_a_huge_budget_is_rendered_a_few_times(embedded, scope, monkeypatch):
    rows = [
        {"text": f"Crate {n} left the depot.", "at": f"2025-03-01T09:00:00.{n:06}+05:30"} for n in range(400)
    ]
    await embedded.add_many(rows, scope=scope)
    renderings, render = [], Budget._frame
    monkeypatch.setattr(Budget, "_frame", lambda sheet: renderings.append(1) or render(sheet))

    whole = await embedded.context("Which crates left the depot?", scope=scope, max_tokens=100_000)
    cut = await embedded.context("Which crates left the depot?", scope=scope, max_tokens=9_000)

    assert whole.count("<memory ") == 400 and 8_000 < prompt.estimate_tokens(cut) <= 9_000
    assert len(renderings) <= 5


async def test_pasted_text_comes_with_its_lead_in_when_it_is_asked_about(embedded, user):
    mail = "Hi all,\nI am allergic to shellfish. The boiler at Quarry House is serviced on 9 May.\nOdile"
    await embedded.add(**exchange(f"Summarise this email:\n\n{mail}", "It is about a boiler."), scope=user)

    context = await embedded.context("When is the boiler at Quarry House serviced?", scope=user)

    assert "Summarise this email" in context and "9 May" in context
    assert await embedded.context("Book me a table for dinner", scope=user) == ""


async def test_unrelated_requests_and_their_follow_ups_do_not_pad_a_context(embedded, user):
    asked = [
        "I need your help with a grant report. Reply with OK when you are ready.",
        "No, I want it shorter",
        "Write a slogan for a tyre shop",
        "List five rivers in Asia",
        "Make it rhyme",
    ]
    rows = [exchange(said, "Here you are.", thread="work") for said in asked]
    await embedded.add_many([*rows, exchange("I play the cello.", thread="me")], scope=user)

    for query in ("How do I descale a kettle?", "Suggest some music to practise"):
        lines = (await embedded.context(query, scope=user)).splitlines()
        assert [line.endswith("I play the cello.") for line in lines if line.startswith("- ")] == [True]


async def test_two_clauses_of_one_answer_show_their_question_once(embedded, user):
    talk = [
        exchange("help me plan meals", "Any allergies?", thread="t"),
        exchange("celery. mustard too", thread="t"),
    ]
    await embedded.add_many(talk, scope=user)

    context = await embedded.context("How far away is the moon?", scope=user)

    assert "- (Any allergies?) celery. mustard too" in context
