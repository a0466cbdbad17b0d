"""What an LLM distilled from a version. It is kept with the version, and so goes wherever that goes."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from graphmem import privacy
from graphmem.errors import InvalidInputError
from graphmem.ledger import inputs
from graphmem.ledger.scopes import StoredScope
from graphmem.statements.facts import Fact


def to_text(facts: Iterable[Fact]) -> str:
    return json.dumps([asdict(fact) for fact in facts], ensure_ascii=False)


def from_text(stored: str | None) -> list[Fact]:
    return [_fact(**fields) for fields in json.loads(stored or "[]")]


def checked(listed: Any, source: str, stored: StoredScope) -> str:
    """A record's facts, screened. Those whose place in the source is lost to a redaction are left out."""
    policy = privacy.policy_for(stored.scope.private, stored.privacy)
    try:
        facts = [
            _fact(**fields | {"text": privacy.screen(inputs.text(fields["text"], "A fact"), policy).text})
            for fields in listed
        ]
    except ValueError as error:
        raise InvalidInputError(f"Its facts are not as graphmem writes them ({error}).") from None
    return to_text(fact for fact in facts if source[fact.start :].startswith(fact.quote))


def _fact(text: str, quote: str, start: int, standing: bool, replaces: Iterable[tuple[str, int]]) -> Fact:
    return Fact(
        text, str(quote), int(start), bool(standing), tuple((str(uid), int(at)) for uid, at in replaces)
    )
