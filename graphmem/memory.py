"""The facade. Each method checks its input, passes the guards, and delegates."""

from __future__ import annotations

import builtins
import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, Unpack

from graphmem import backup, doctor, prompt, tools
from graphmem.access import Author, Rights, Token, acting_as
from graphmem.answers import ask, cognee_search, context, profile
from graphmem.answers.graph import questions
from graphmem.answers.graph.values import Node, Nodes, Steps
from graphmem.builder import extractors
from graphmem.guards import gate, reset
from graphmem.guards.root import is_store, load_settings, open_store
from graphmem.index import Request
from graphmem.ledger import inputs, tokens
from graphmem.ledger.inputs import Duration, Row, When
from graphmem.ledger.queries import Filter
from graphmem.ledger.scopes import ScopeLike, Scopes, listed
from graphmem.ledger.store import Store
from graphmem.lifecycle import renaming
from graphmem.recall.short_names import told_apart
from graphmem.scheduling import backlog, monitoring
from graphmem.scheduling.background import BackgroundBuilds
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.sessions.session import Session
from graphmem.settings import Settings, SettingsArguments
from graphmem.talk import editing
from graphmem.talk.remembering import Listener
from graphmem.tool_calls import Tools
from graphmem.values import (
    AuditEntry,
    BuildReport,
    Health,
    Hits,
    Memory,
    OnPending,
    Page,
    Profile,
    Progress,
    Purged,
    Remembered,
    Reply,
    Saved,
    Snapshot,
    Status,
)

if TYPE_CHECKING:
    import networkx as nx

    from graphmem.consolidate import Consolidation
    from graphmem.files.values import ExportReport, ImportReport
    from graphmem.graph_view.page import GraphPage

PathLike: TypeAlias = str | os.PathLike[str]
Who: TypeAlias = Scope | str | None
Names: TypeAlias = str | Iterable[str]


@monitoring.traced
class GraphMemory:
    """A store of memories. Other keyword arguments are settings, such as `embedding_model=`."""

    def __init__(
        self,
        root: PathLike | None = None,
        *,
        allow_reset: bool = False,
        author: Who = None,
        **settings: Unpack[SettingsArguments],
    ) -> None:
        self.settings = load_settings(root, **settings)
        is_store(self.settings.root)
        extractors.check(self.settings)
        self._allow_reset = allow_reset
        Author.of(author)
        self._runtime = Runtime(self.settings, functools.partial(_open_as, author))
        self.background = BackgroundBuilds(self._runtime)
        self.listener = Listener(self._runtime)

    @property
    def root(self) -> Path:
        return self.settings.root

    def __repr__(self) -> str:
        return f"GraphMemory({str(self.root)!r})"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Stop the builder and close the ledger. A later call opens them again."""
        self.background.cancel()
        await self._runtime.in_thread(self._runtime.close)

    # Saving

    async def add(
        self,
        text: str,
        *,
        scope: ScopeLike,
        key: str | None = None,
        kind: str | None = None,
        at: When | None = None,
        thread: str | None = None,
        speaker: str | None = None,
        ttl: Duration | None = None,
        pinned: bool | None = None,
        metadata: Mapping[str, Any] | None = None,
        source: str | None = None,
        overwrite: bool = True,
        author: Who = None,
    ) -> Saved:
        """Save one memory, durably. Under an existing `key` it is a correction, if `overwrite`."""
        row = {"text": text, "key": key, "kind": kind, "at": at, "thread": thread, "speaker": speaker}
        attributes = {"ttl": ttl, "pinned": pinned, "metadata": metadata, "source": source}
        with acting_as(author):
            return await self._runtime.call(Store.add_one, scope, row | attributes, overwrite=overwrite)

    async def add_many(
        self, rows: Iterable[Row], *, scope: ScopeLike, author: Who = None
    ) -> builtins.list[Saved]:
        """Save all the rows or none. A row is a text, or a dict of `add`'s arguments."""
        with acting_as(author):
            return await self._runtime.call(Store.add, scope, rows)

    async def remember(
        self,
        messages: Iterable[Any],
        *,
        scope: ScopeLike,
        thread: str | None = None,
        user: str | None = None,
        author: Who = None,
    ) -> Remembered:
        """Save what is new in a conversation: dicts with `role` and `content`, and perhaps `name` and `at`.

        Among several named authors the user is the one called `user`, or else the one called as the scope is.
        """
        with acting_as(author):
            return await self.listener.remember(messages, scope, thread, user)

    async def update(
        self,
        /,
        id: str,
        text: str | None = None,
        *,
        scope: ScopeLike | None = None,
        if_version: str | None = None,
        **fields: Any,
    ) -> Saved:
        """Correct a memory or a statement. The old text stays in `history`; what is left out carries over.

        With `if_version=`, the `version` that was last seen, it raises if there has been a change since.
        """
        fields["if_version"] = if_version
        with acting_as(fields.pop("author", None)):
            return await self._runtime.call(editing.update, self._runtime.index, id, text, scope, fields)

    async def pin(self, id: str, pinned: bool = True, *, scope: ScopeLike | None = None) -> Memory:
        """Include a memory or a statement in every context. With False, unpin it."""
        return await self.update(id, scope=scope, pinned=inputs.flag(pinned, "pinned"))

    async def build(
        self,
        *,
        scope: Scopes = None,
        progress: Callable[[Progress], object] | None = None,
        rebuild: bool = False,
        reextract: bool = False,
    ) -> BuildReport:
        """Build what is pending or failed. `rebuild` embeds all again; `reextract` re-extracts too."""
        return await backlog.build(self._runtime, listed(scope), progress, rebuild, reextract)

    async def warm_up(self) -> None:
        """Load the models and start the builder now, so that the first save or search need not."""
        await self._runtime.warm_up()

    async def work(
        self,
        *,
        interval: float = 0.2,
        purge_every: Duration | None = None,
        older_than: Duration | None = None,
    ) -> None:
        """Build whatever any process saves, until cancelled. With `purge_every`, also `purge(older_than)`."""
        await reset.work(self._runtime, interval, purge_every, older_than, allow_reset=self._allow_reset)

    # Reading

    async def search(
        self,
        query: str,
        *,
        scope: Scopes = None,
        limit: int = 10,
        on_pending: OnPending = "build",
        as_of: When | None = None,
        kind: Names | None = None,
        without: Names = (),
        since: When | None = None,
        until: When | None = None,
        metadata: Mapping[str, Any] | None = None,
        key: str | None = None,
        key_prefix: str | None = None,
    ) -> Hits:
        """The best memories first. Without `scope`, every shared one. `without` turns stages off."""
        only = Filter.checked(None, since, until, metadata, key, key_prefix, "all")
        request = Request.checked(query, scope, limit, as_of, kind, without, only)
        return await gate.read(self._runtime, request.scopes, on_pending, self._runtime.index.search, request)

    async def ask(
        self,
        query: str,
        *,
        scope: Scopes = None,
        limit: int = 10,
        on_pending: OnPending = "build",
        as_of: When | None = None,
        kind: Names | None = None,
    ) -> Reply:
        """`search`'s hits as context, with an answer when an LLM is configured."""
        hits = await self.search(
            query, scope=scope, limit=limit, on_pending=on_pending, as_of=as_of, kind=kind
        )
        return await ask.answer(self._runtime, query, hits)

    async def cognee_search(
        self,
        query: str,
        *,
        scope: Scopes = None,
        limit: int = 10,
        on_pending: OnPending = "build",
        query_type: str = "GRAPH_COMPLETION",
    ) -> Reply:
        """Cognee's own search through the scope's key."""
        request, query_type = Request.checked(query, scope, limit), cognee_search.checked_type(query_type)
        return await cognee_search.search(self._runtime, request, query_type, on_pending)

    async def context(
        self,
        query: str,
        *,
        scope: Scopes = None,
        max_tokens: int = 1000,
        on_pending: OnPending | Literal["include"] = "build",
        count_tokens: Callable[[str], int] = prompt.estimate_tokens,
    ) -> str:
        """Prompt-ready text within the budget: a user's profile and the memories relevant to the query.

        `on_pending="include"` waits for no build, and adds the latest saves, marked as not yet built.
        """
        request = context.request_for(query, scope, max_tokens)
        given = self._runtime.index, request, max_tokens, count_tokens
        return await gate.read_for_turn(self._runtime, request.scopes, on_pending, context.assemble, *given)

    async def profile(self, scope: Scope, *, on_pending: OnPending = "build") -> Profile:
        """A user's lasting statements about themselves, constraints first."""
        user = profile.user_of(scope)
        return await gate.read(self._runtime, user, on_pending, profile.profile, self._runtime.index)

    async def tools(
        self,
        *,
        scopes: Scopes = None,
        whole_graph: bool | None = None,
        write_to: Scopes = None,
        on_pending: OnPending = "build",
        wait: float | None = None,
        graph: bool = False,
    ) -> Tools:
        """Async functions for an agent. With no arguments: one for each shared scope, and one for all.

        `search_memory` includes the latest saves, and waits up to `wait` seconds for their build.
        `graph` adds three tools that query the graph of the same scopes.
        """
        chosen = scopes, whole_graph, write_to, on_pending, inputs.wait(wait), inputs.flag(graph, "graph")
        return await tools.bind(self._runtime, self.background, *chosen)

    def session(
        self,
        id: str,
        *,
        scope: ScopeLike,
        ttl: Duration | None = None,
        max_tokens: int = 4000,
        count_tokens: Callable[[str], int] = prompt.estimate_tokens,
    ) -> Session:
        """Short-term memory: one conversation's messages and working memory."""
        return Session(
            self._runtime,
            self.background,
            id,
            scope,
            ttl=ttl,
            max_tokens=max_tokens,
            count_tokens=count_tokens,
        )

    # Asking the graph

    async def entity(
        self, name: str, *, scope: Scopes = None, as_of: When | None = None, on_pending: OnPending = "build"
    ) -> Node:
        """One entity, by its name or a short form: its relations, and the memories that mention it."""
        return await gate.read(self._runtime, listed(scope), on_pending, questions.entity, name, as_of)

    async def entities(
        self,
        *,
        scope: Scopes = None,
        type: str | None = None,
        as_of: When | None = None,
        on_pending: OnPending = "build",
    ) -> Nodes:
        """The entities, the most mentioned first. `type` may be "person", "place" and so on."""
        return await gate.read(self._runtime, listed(scope), on_pending, questions.entities, type, as_of)

    async def path(
        self,
        a: str,
        b: str,
        *,
        scope: Scopes = None,
        as_of: When | None = None,
        on_pending: OnPending = "build",
    ) -> Steps:
        """The steps from one entity to another: relations, or else a memory that mentions both ends."""
        return await gate.read(self._runtime, listed(scope), on_pending, questions.path, a, b, as_of)

    async def graph(
        self, *, scope: Scopes = None, as_of: When | None = None, on_pending: OnPending = "build"
    ) -> nx.MultiDiGraph[str]:
        """The whole graph for networkx: names as nodes, and an edge with a `label` for each relation."""
        return await gate.read(self._runtime, listed(scope), on_pending, questions.whole, as_of)

    # Inspecting

    async def visualize(
        self,
        query: str | None = None,
        *,
        scope: Scopes = None,
        limit: int = 5,
        max_memories: int = 10_000,
        as_of: When | None = None,
        on_pending: OnPending = "build",
    ) -> GraphPage:
        """The graph as one self-contained page, which shows inline in a notebook."""
        from graphmem.graph_view.page import visualize

        return await visualize(
            self._runtime,
            query,
            listed(scope),
            limit=limit,
            max_memories=max_memories,
            as_of=as_of,
            on_pending=on_pending,
        )

    async def status(self, *, scope: Scopes = None) -> Status:
        """Counts for the whole store, private scopes included, or for some scopes."""
        return await self._runtime.call(Store.status, scope)

    async def health(self, *, write: bool = True) -> Health:
        """The backlog. It raises unless the store can be read and, with `write`, written."""
        return await self._runtime.call(monitoring.health, write)

    async def scopes(self, *, private: bool = False) -> builtins.list[Scope]:
        """The shared scopes, and with `private` the users' too."""
        return await self._runtime.call(Store.scopes, private=private)

    async def list(
        self,
        *,
        scope: Scopes = None,
        limit: int = 100,
        offset: int = 0,
        kind: Names | None = None,
        since: When | None = None,
        until: When | None = None,
        metadata: Mapping[str, Any] | None = None,
        key: str | None = None,
        key_prefix: str | None = None,
        state: str = "current",
    ) -> Page:
        """Memories, built or not, the latest first. Without `scope`, every shared scope's.

        `state` may also be "superseded", "expired", "merged", "forgotten" or "all": a row for each version.
        """
        only = Filter.checked(kind, since, until, metadata, key, key_prefix, state)
        paging = inputs.count(limit, "limit"), inputs.count(offset, "offset", least=0)
        return await self._runtime.call(Store.page, scope, only, *paging)

    async def get(self, id: str, *, scope: ScopeLike | None = None) -> Memory:
        """A memory's current version, or a statement. With `scope`, one in another scope is unknown."""
        return await self._runtime.call(editing.get, self._runtime.index, id, scope)

    async def history(self, id: str, *, scope: ScopeLike | None = None) -> builtins.list[Memory]:
        """Every version of a memory, oldest first."""
        return await self._runtime.call(Store.history, id, scope)

    async def doctor(self, query: str | None = None, *, scope: ScopeLike | None = None) -> doctor.Report:
        """Answers "I saved it, why can't I find it?". It builds and changes nothing."""
        return await doctor.examine(self._runtime, query, scope)

    async def privacy(self, /, scope: ScopeLike, **chosen: str) -> dict[str, str]:
        """A scope's privacy policy, after changes such as `email="keep"`. They apply to later saves."""
        if chosen:
            return await self._runtime.call(Store.set_policy, scope, chosen)
        return await self._runtime.call(Store.policy, scope)

    async def rename(self, old: ScopeLike, new: ScopeLike, merge: bool = False) -> Scope:
        """Give a scope or a user another name, or with `merge` join it to another. Returns the new scope."""
        return await renaming.rename(self._runtime, old, new, inputs.flag(merge, "merge"))

    async def free_name(self, old: ScopeLike) -> None:
        """Let a name that was renamed be used again, for a new scope."""
        await self._runtime.call(renaming.free_name, old)

    # Removing

    async def forget(self, id: str, *, scope: ScopeLike | None = None, if_version: str | None = None) -> None:
        """Hide a memory or a statement, and what repeats it. `history` keeps it until it is erased."""
        await self._runtime.call(editing.forget, self._runtime.index, id, scope, if_version)

    async def unforget(self, id: str, *, scope: ScopeLike | None = None) -> Memory:
        """Undo `forget`, and all that it hid. `list(state="forgotten")` gives the ids."""
        return await self._runtime.call(editing.unforget, self._runtime.index, id, scope)

    async def consolidate(self, *, scope: Scopes = None, dry_run: bool = False) -> Consolidation:
        """Merge near-duplicates within each scope. The merged stay in the kept memory's `history`."""
        from graphmem.consolidate import run

        return await run(self._runtime, listed(scope), dry_run=dry_run)

    async def unmerge(self, id: str, *, scope: ScopeLike | None = None) -> Memory:
        """Undo a merge: the duplicate is current again, and `consolidate` leaves it alone."""
        return await self._runtime.call(Store.unmerge, id, scope)

    async def separate(self, short: str, full: str, *, scope: ScopeLike) -> Saved:
        """Save that two names, such as Mel and Melanie, are different people. Forget that to undo it."""
        note = told_apart(inputs.label(short, "short"), inputs.label(full, "full"))
        return await self.add(note, scope=scope)

    async def erase(self, scope: ScopeLike | None = None, *, id: str | None = None) -> int:
        """Remove a scope, a memory or a statement without trace. A shared scope needs `allow_reset=True`."""
        return await reset.erase(self._runtime, scope, id, allow_reset=self._allow_reset)

    async def purge(
        self, older_than: Duration | None = None, *, scope: Scopes = None, dry_run: bool = False
    ) -> Purged:
        """Remove for good what has expired, or was forgotten or reset over `older_than` ago. It is opt-in."""
        return await reset.purge(
            self._runtime, older_than, scope, dry_run=dry_run, allow_reset=self._allow_reset
        )

    async def reset(self, scope: ScopeLike | None = None) -> Snapshot:
        """Empty the store or one scope, keeping a snapshot for `restore`. Needs `allow_reset=True`."""
        return await reset.reset(self._runtime, scope, allow_reset=self._allow_reset)

    async def restore(self, snapshot: Snapshot | PathLike | None = None) -> int:
        """Bring back a snapshot (by default the latest) or a backup, beside what was added since."""
        return await self._runtime.call(backup.restore, snapshot)

    async def snapshots(self) -> builtins.list[Snapshot]:
        """The snapshots that resets made, the latest first."""
        return await self._runtime.call(Store.snapshots)

    async def audit(self) -> builtins.list[AuditEntry]:
        """Who did what to the store, its tokens and its shared scopes, oldest first."""
        return await self._runtime.call(Store.audit)

    # Files

    async def backup(self, target: PathLike) -> str:
        """Write one consistent archive of the live store, to a file or to Azure Blob. Returns where."""
        return await self._runtime.call(backup.write, os.fspath(target))

    async def import_files(
        self,
        paths: PathLike | Sequence[PathLike],
        *,
        scope: ScopeLike | None = None,
        encoding: str | None = None,
        date_order: str | None = None,
        me: str | Sequence[str] | None = None,
    ) -> ImportReport:
        """Save the memories in files and folders. Importing again saves only what changed.

        `me` is the user's name, or names, in a chat between people. Only their words enter the profile.
        """
        from graphmem.files.importing import import_files

        return await import_files(
            self._runtime,
            paths,
            scope,
            encoding=encoding,
            date_order=date_order,
            me=me,
            allow_reset=self._allow_reset,
        )

    async def import_cognee(self, folder: PathLike, *, scope: ScopeLike | None = None) -> ImportReport:
        """Save the texts of a plain Cognee store, with its node sets as scopes. That store is only read."""
        from graphmem.files.from_cognee import import_cognee

        return await self._runtime.call(import_cognee, folder, scope)

    async def export(
        self, path: PathLike, *, scope: Scopes = None, format: str | None = None
    ) -> ExportReport:
        """Write JSON Lines, CSV or Markdown notes. Without `scope`, the whole store, users included."""
        from graphmem.files.exporting import export

        return await self._runtime.call(export, path, listed(scope), format)

    async def export_text(self, scope: ScopeLike) -> str:
        """One scope's JSON Lines export, with no file."""
        from graphmem.files.exporting import export_text

        return await self._runtime.call(export_text, scope)

    # Tokens for `graphmem serve`

    async def create_token(
        self, rights: Rights, *, name: str | None = None, ttl: Duration | None = None
    ) -> str:
        """A new token. Only its digest is stored, so this is the one time that it is seen."""
        return await self._runtime.call(tokens.create, rights, name, ttl)

    async def check_token(self, token: str) -> Token | None:
        """What a token allows, or None if it is not valid."""
        return await self._runtime.call(tokens.check, token)

    async def tokens(self) -> builtins.list[Token]:
        """Every token, without its secret."""
        return await self._runtime.call(tokens.listed)

    async def revoke_token(self, id: str) -> None:
        """By its id, or by the token itself. It stops working at once, in every process."""
        await self._runtime.call(tokens.revoke, id)


def _open_as(author: Who, settings: Settings) -> Store:
    store = open_store(settings)
    store.database.author = author
    return store
