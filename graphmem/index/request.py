"""One search, checked."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from graphmem.graph import Vectors
from graphmem.ledger import inputs
from graphmem.ledger.scopes import Scopes, listed
from graphmem.recall.ranking import STAGES
from graphmem.scope import Scope
from graphmem.values import KINDS


@dataclass(frozen=True)
class Request:
    query: str
    scopes: list[Scope] | None
    limit: int
    as_of: float | None = None
    kinds: frozenset[str] | None = None
    without: frozenset[str] = frozenset()
    vectors: list[Vectors] = field(default_factory=list, compare=False)
    """The query's vector, kept so that a search that first waits for a build embeds it once."""

    @classmethod
    def checked(
        cls,
        query: str,
        scopes: Scopes,
        limit: int,
        as_of: inputs.When | None = None,
        kind: str | Iterable[str] | None = None,
        without: str | Iterable[str] = (),
    ) -> Request:
        return cls(
            inputs.query(query),
            listed(scopes),
            inputs.count(limit, "limit"),
            None if as_of is None else inputs.timestamp(as_of, "as_of", end_of_day=True),
            inputs.choices(kind, "kind", KINDS),
            inputs.choices(without, "A stage", STAGES) or frozenset(),
        )
