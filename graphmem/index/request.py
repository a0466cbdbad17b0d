"""One search, checked."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from graphmem.graph import Vectors
from graphmem.ledger import inputs
from graphmem.ledger.queries import Filter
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
    only: Filter | None = None
    vectors: dict[bool, Vectors] = field(default_factory=dict, compare=False)
    """The query's, by whether the model is the multilingual one. A search that is run again reuses them."""

    @classmethod
    def checked(
        cls,
        query: str,
        scopes: Scopes,
        limit: int,
        as_of: inputs.When | None = None,
        kind: str | Iterable[str] | None = None,
        without: str | Iterable[str] = (),
        only: Filter | None = None,
    ) -> Request:
        return cls(
            inputs.query(query),
            listed(scopes),
            inputs.count(limit, "limit"),
            None if as_of is None else inputs.timestamp(as_of, "as_of", end_of_day=True),
            inputs.choices(kind, "kind", KINDS),
            inputs.choices(without, "A stage", STAGES) or frozenset(),
            None if only == Filter(state="all") else only,
        )
