"""The pending memories, and the calls that have the builder build them."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from graphmem.errors import BuildError, InvalidInputError, LanguageHint
from graphmem.index import built_with
from graphmem.index.coverage import Coverage
from graphmem.ledger import builds, meta, queries, scopes
from graphmem.ledger.scopes import Scopes, StoredScope
from graphmem.ledger.store import Store
from graphmem.models import load_chat, load_embedder
from graphmem.models.recipes import own_recipe
from graphmem.models.usage import Meter
from graphmem.ontology import ontology_digest
from graphmem.scheduling import readings
from graphmem.scheduling.cleanup import finish_deleting
from graphmem.scheduling.delegation import done_by_workers
from graphmem.scheduling.progress import progress_bar
from graphmem.scheduling.runtime import Runtime
from graphmem.values import BuildReport, Failure, Progress, Usage

_FAILURES_SHOWN = 10
_LANGUAGE_HINT = (
    "Text that is not English was embedded by the English model, so it is found by keywords and names but "
    "not by meaning. Either the multilingual model could not be downloaded from huggingface.co, or the "
    "scope was built without it. With the network up, run `graphmem build --rebuild`."
)


@dataclass(frozen=True)
class Backlog:
    """What is pending now. Later saves are left to later builds, so that a build always ends."""

    scope_ids: list[int]
    upto: int
    size: int

    @classmethod
    def of(cls, found: Coverage) -> Backlog:
        upto = builds.last_seq(found.connection) if found.pending else 0
        return cls([stored.id for stored in found.scopes], upto, found.pending)

    def left(self, connection: Connection) -> int:
        return sum(builds.backlog(connection, self.scope_ids, self.upto).values())


async def build(
    runtime: Runtime,
    wanted: Scopes,
    progress: Callable[[Progress], object] | None,
    rebuild: bool,
    reextract: bool,
) -> BuildReport:
    """Build what is pending or has failed before, and name what fails now."""
    if rebuild or reextract:
        await runtime.call(_start_over, wanted, reextract=reextract)
    await finish_deleting(runtime)
    await runtime.call(_retry_failed, wanted)
    await runtime.call(readings.store_missing, runtime.index.users, wanted)
    report = await work_off(runtime, await runtime.call(_backlog, wanted), progress)
    if failures := await runtime.call(_failures, wanted):
        lines = [f"  {failure}" for failure in failures[:_FAILURES_SHOWN]]
        raise BuildError(
            f"{len(failures)} of the memories failed to build; the others are searchable.\n"
            + "\n".join(lines + ["  ... `graphmem status` lists them all."] * (len(failures) > len(lines)))
            + "\nMend the cause and build again, or correct or forget them.",
            failures,
        )
    return report


async def catch_up(runtime: Runtime, wanted: Scopes) -> None:
    """Build what is pending in these scopes, or else in the shared ones."""
    await readings.store_once(runtime, wanted)
    await work_off(runtime, await runtime.call(_backlog, wanted, scopes.to_read))


async def work_off(
    runtime: Runtime,
    waiting: Backlog,
    progress: Callable[[Progress], object] | None = None,
    *,
    wait: bool = True,
) -> BuildReport:
    if not waiting.size:
        return BuildReport(0)
    built, unread, meter = 0, False, Meter()
    with progress_bar() as bar:
        show = progress or bar

        def on_progress(more: int, left: int) -> None:
            nonlocal built
            built += more
            show(Progress(max(0, waiting.size - left), waiting.size))

        def on_step(step: dict[str, Any]) -> None:
            nonlocal unread
            unread |= step.get("unread", False)
            meter.add(Usage(**step["usage"]))
            on_progress(step["built"], step["left"])

        on_progress(0, waiting.size)
        if not await done_by_workers(runtime, waiting.left, on_progress):
            await runtime.builder.run(
                "build", on_step, scope_ids=waiting.scope_ids, upto=waiting.upto, wait=wait
            )
    if unread and await runtime.call(_is_first_hint):
        warnings.warn(_LANGUAGE_HINT, LanguageHint, stacklevel=1)
    return BuildReport(built, meter.usage)


def _is_first_hint(store: Store) -> bool:
    with store.database.write() as connection:
        given = meta.get(connection, "language_hint")
        meta.put(connection, "language_hint", "given")
    return not given


def _backlog(
    store: Store, wanted: Scopes, find: Callable[[Connection, Scopes], list[StoredScope]] = scopes.every
) -> Backlog:
    with store.database.read() as connection:
        return Backlog.of(Coverage.of(connection, find(connection, wanted), store.settings))


def _start_over(store: Store, wanted: Scopes, *, reextract: bool) -> None:
    """Queue these scopes' memories, or all, to be embedded again, once the models have shown to work."""
    if reextract and store.settings.extractor_name == "llm":
        load_chat(store.settings).check("extraction")
    dimensions = load_embedder(store.settings).embed(["dimensions"]).shape[1]
    recipe = (
        own_recipe(store.settings)
        if wanted is None
        else built_with.recipe_of(store.database.read, store.settings)
    )
    with store.database.write() as connection:
        before = meta.get(connection, "embedder"), meta.get(connection, "ontology")
        is_changed = before != (store.settings.embedder_name, ontology_digest(store.settings))
        if wanted is not None and before[0] and is_changed:
            raise InvalidInputError(
                "A change of embedder or ontology covers the whole store. Omit the scope."
            )
        built_with.settle(connection, store.settings, dimensions, recipe)
        builds.start_over(connection, scopes.every(connection, wanted), reextract=reextract)


def _failures(store: Store, wanted: Scopes) -> list[Failure]:
    with store.database.read() as connection:
        return queries.failures(connection, scopes.every(connection, wanted))


def _retry_failed(store: Store, wanted: Scopes) -> None:
    with store.database.read() as connection:
        covered = scopes.every(connection, wanted)
        failed = queries.unbuilt(connection, covered)["failed"]
    if failed:
        with store.database.write() as connection:
            builds.retry_failed(connection, covered)
