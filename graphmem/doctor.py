"""`doctor`: checks the reasons why a saved memory may not be found, the likeliest first."""

from __future__ import annotations

import shlex
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select

from graphmem import validity
from graphmem.builder.extractors import load_extractor
from graphmem.display import Displayed, Table, listed
from graphmem.errors import AmbiguousScopeError, GraphMemoryError, UnknownScopeError
from graphmem.guards import key, root
from graphmem.hook_folder import HookFolder
from graphmem.index import Index, Request, built_with
from graphmem.ledger import inputs, parts, queries, scopes
from graphmem.ledger.root_marker import MARKER
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import ScopeLike
from graphmem.ledger.sessions import redis_server
from graphmem.ledger.store import Store
from graphmem.models import load_chat
from graphmem.recall.language import is_unread
from graphmem.recall.terms import terms
from graphmem.scheduling import cleanup
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.settings import Settings, data_folder
from graphmem.values import Hit, counted

_ROOT = "Which root is this?"
_SCOPE = "Is the scope spelled right?"
_BUILT = "Is everything built?"
_MEANING = "Is it searched by meaning?"
_FOUND = "Does the search find it?"
_RETIRED = "Was it forgotten, corrected or expired?"
_RESET = "Was the store reset?"
_HOOKS = "Do the coding agents' hooks work?"
_MODELS = "Are the models and services usable?"
_UTC = "%Y-%m-%d %H:%M:%S UTC"
_CLEAR_MATCH = 0.35  # Among a few memories a faint likeness passes for relevant, but stays below this score.


@dataclass(frozen=True)
class Finding:
    """`ok` is False where the answer may explain a missing memory; `fix` then says what to do."""

    question: str
    answer: str
    fix: str | None = None
    ok: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "ok", self.fix is None)


@dataclass(frozen=True)
class Report(Displayed):
    root: Path
    root_source: str
    findings: tuple[Finding, ...]

    @property
    def problems(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if not finding.ok)

    @property
    def ok(self) -> bool:
        return not self.problems

    def _table(self) -> Table:
        findings = [("✓" if f.ok else "⚠", f.question, f.answer, f.fix or "") for f in self.findings]
        return Table(("", "Question", "Answer", "Fix"), findings)

    def __str__(self) -> str:
        return "\n".join(
            f"{'ok' if finding.ok else '!!'}  {finding.question}\n    {finding.answer}"
            + (f"\n    Fix: {finding.fix}" if finding.fix else "")
            for finding in self.findings
        )


async def examine(runtime: Runtime, query: str | None, scope: ScopeLike | None) -> Report:
    settings = runtime.settings
    query = None if query is None else inputs.query(query)
    named = None if scope is None else scopes.named(scope)
    where = f"{settings.root}, chosen by {settings.root_source}."
    if root.is_store(settings.root) or settings.database_url:
        try:
            findings = await runtime.call(
                lambda store: list(_StoreChecks(store, runtime.index, named).run(where, query))
            )
        except GraphMemoryError as error:
            findings = [Finding(_ROOT, f"{where} It cannot be read.", str(error))]
    else:
        findings = [Finding(_ROOT, f"{where} There is no store there yet.", _other_roots(settings))]
    findings += _hooks(HookFolder(settings.root))
    findings += await runtime.in_thread(_services, settings, runtime.index)
    return Report(settings.root, settings.root_source, tuple(findings))


@dataclass
class _StoreChecks:
    store: Store
    index: Index
    scope: Scope | None

    def run(self, where: str, query: str | None) -> Iterator[Finding]:
        status = self.store.status()
        total = status.ready + status.pending + status.failed
        held = f"{where} It holds {counted(total)} in {counted(len(status.scopes), 'scope')}."
        yield Finding(_ROOT, held, None if total else _other_roots(self.store.settings))
        if self.scope:
            yield self._spelling(self.scope)
        yield from self._builds()
        yield from self._languages()
        if query:
            yield self._search(query)
            yield from self._retired(query)
        yield from self._resets()
        if any(cleanup.due(self.store)):
            answer = "Deleted text may still be in files: a clean-up was cut short."
            yield Finding(_RESET, answer, "graphmem build")
        try:
            with self.store.database.read() as connection:
                built_with.check(connection, self.store.settings, building=True)
        except GraphMemoryError as error:
            yield Finding(_MODELS, "The embedder or the ontology is not the store's.", str(error))

    def _spelling(self, scope: Scope) -> Finding:
        try:
            known = self.store.status(scope).scopes
        except (UnknownScopeError, AmbiguousScopeError) as error:
            self.scope = None
            return Finding(_SCOPE, "No. The questions below cover every shared scope instead.", str(error))
        if not known:
            fix = "Use the id, tenant and app that the memory was saved under; `graphmem scopes` lists them."
            return Finding(_SCOPE, f"Nothing is saved for {scope}.", fix)
        return Finding(_SCOPE, f"Yes: {scope} has {counted(known[0].ready, 'searchable memory')}.")

    def _builds(self) -> Iterator[Finding]:
        status = self.store.status(self.scope)
        if status.pending:
            yield Finding(_BUILT, f"No: {status.pending:,} added but not built (pending).", "graphmem build")
        if status.failed:
            causes = "; ".join(map(str, status.failures[:5]))
            yield Finding(_BUILT, f"No: {status.failed:,} failed. {causes}", "Fix the cause; graphmem build")
        if not status.pending and not status.failed:
            yield Finding(_BUILT, "Yes.")

    def _languages(self) -> Iterator[Finding]:
        if not self.index.embedders.is_english:
            return
        with self.store.database.read() as connection:
            unread = [
                s.scope
                for s in scopes.every(connection, self.scope)
                if any(is_unread([part]) for part in parts.latest(connection, s.id))
            ]
        if unread:
            answer = f"Not in {listed(unread, 5)}: the English model embedded its other languages."
            yield Finding(_MEANING, answer, "graphmem build --rebuild (with --scope or --user for just one)")

    def _search(self, query: str) -> Finding:
        try:
            here = self._best(query, [self.scope] if self.scope else None)
            around = self.scope and self._best(query, [self.scope, *self.store.scopes(private=False)])
        except GraphMemoryError as error:
            return Finding(_FOUND, "The search cannot run.", str(error))
        if around and around.scope != self.scope and around.score >= _CLEAR_MATCH:
            command = f"graphmem search {shlex.quote(query)} --scope {shlex.quote(around.scope.name)}"
            verdict = "A better match is" if here else "Not in this scope, but it is in the whole graph:"
            return Finding(_FOUND, f"{verdict} {around.id}, in {around.scope}.", command)
        if here:
            return Finding(_FOUND, f"Yes: {here.id}, in {here.scope}.")
        fix = (
            "Try the memory's own words, or `graphmem list`. A user's memories are searched only with --user."
        )
        return Finding(_FOUND, "No built memory is relevant.", fix)

    def _best(self, query: str, covered: list[Scope] | None) -> Hit | None:
        look_up, request = key.look_up(self.store.settings, covered), Request.checked(query, covered, 10)
        return next((hit for hit in self.index.search(self.store, look_up, request) if hit.relevant), None)

    def _retired(self, query: str) -> Iterator[Finding]:
        words = set(terms(query))
        with self.store.database.read() as connection:
            covered = queries.within(scopes.to_read(connection, self.scope))
            retired = select(versions).where(covered, ~queries.is_current(time.time()))
            rows = connection.execute(retired.order_by(versions.c.revision.desc()).limit(2000)).all()
        best = max(rows, key=lambda row: len(words.intersection(terms(row.text))), default=None)
        if best and words and 2 * len(words.intersection(terms(best.text))) >= len(words):
            answer = f"A version of {best.memory_id} that matches is {validity.state_of(best)}."
            yield Finding(_RETIRED, answer, f"graphmem history {best.memory_id}")

    def _resets(self) -> Iterator[Finding]:
        kept = {snapshot.id for snapshot in self.store.snapshots() if snapshot.memories}
        log = self.store.audit()
        restored = {entry.subject for entry in log if entry.action == "restore"}
        ours = [entry for entry in log if not self.scope or entry.scope in (None, self.scope.node_set)]
        resets = [entry for entry in ours if entry.action == "reset"]
        restorable = [entry for entry in resets if entry.subject in kept - restored]
        for entry in restorable[-3:]:
            what = f"{entry.scope or 'The whole store'} was reset at {entry.at:{_UTC}}"
            answer = f"{what}: {counted(entry.memories)} went."
            yield Finding(_RESET, answer, f"graphmem restore {entry.subject}")
        if not restorable:
            answer = f"Last at {resets[-1].at:{_UTC}}; nothing is left to restore." if resets else "No."
            if erased := sum(entry.action == "erase" for entry in ours):
                answer += f" `graphmem audit` lists {counted(erased, 'erasure')}."
            yield Finding(_RESET, answer)


def _hooks(folder: HookFolder) -> list[Finding]:
    if not folder.inbox.is_dir():
        return []
    waiting = len(list(folder.inbox.glob("*.json")))
    inbox = f" The inbox holds {counted(waiting, 'event')} for the resident process." * bool(waiting)
    if problems := folder.problems():
        latest = list({line.partition(" UTC ")[2]: line for line in problems}.values())[-3:]
        answer = f"{counted(len(problems), 'problem')} in the last day. {' '.join(latest)}{inbox}"
        return [Finding(_HOOKS, answer, f"Fix the cause, and delete {folder.log}.")]
    return [Finding(_HOOKS, f"None has failed in the last day.{inbox}")]


def _services(settings: Settings, index: Index) -> list[Finding]:
    checks: dict[str, Callable[[], object]] = {
        f"The embedder {settings.embedder_name}": lambda: index.embedders.configured.embed(["doctor"]),
        **probes(settings),
    }
    if settings.redis_url:
        checks["Redis"] = lambda: redis_server.probe(settings)
    findings = []
    for name, probe in checks.items():
        try:
            probe()
        except GraphMemoryError as error:
            findings.append(Finding(_MODELS, f"{name} is not usable.", str(error)))
    return findings or [Finding(_MODELS, " ".join(f"{name} works." for name in checks))]


def probes(settings: Settings) -> dict[str, Callable[[], object]]:
    """Blocking checks that raise `GraphMemoryError`. None sends a memory or loads Cognee."""
    checks: dict[str, Callable[[], object]] = {}
    if settings.llm != "none":
        name = f"The chat model {settings.llm}:{settings.llm_model}"
        checks[name] = lambda: load_chat(settings).check("test request")
    checks[f"The extractor ({settings.extractor_name})"] = lambda: (
        load_chat(settings).check_extraction()
        if settings.extractor_name == "llm"
        else load_extractor(settings)
    )
    return checks


def _other_roots(settings: Settings) -> str:
    default = (data_folder() / "store").resolve()
    is_there = default != settings.root and (default / MARKER).exists()
    seen = f" There is a store at {default}." if is_there else ""
    return f"If you saved under another root, name it with --root or GRAPHMEM_ROOT.{seen}"
