"""The third guard: nothing is read until Cognee's build of it is confirmed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

from graphmem import inputs
from graphmem.errors import BuildError, InvalidInputError, NotReadyError
from graphmem.ledger import builds, meta, reading, scopes
from graphmem.ledger.scopes import Scopes
from graphmem.models import load_chat, load_embedder
from graphmem.models.usage import Meter
from graphmem.progress import ProgressLine
from graphmem.reset import finish_deleting
from graphmem.runtime import Runtime
from graphmem.store import Store
from graphmem.values import BuildReport, Failure, OnPending, Progress, Usage

_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Backlog:
    """What is pending now. Later saves are left to later builds, so that a build always ends."""

    scope_ids: list[int]
    upto: int
    size: int


async def admit(runtime: Runtime, wanted: Scopes, on_pending: OnPending) -> None:
    """Every read passes here first."""
    if inputs.choice(on_pending, "on_pending", get_args(OnPending)) == "stale":
        return
    waiting = await runtime.call(backlog, wanted, private_too=False)
    if waiting.size and on_pending == "raise":
        raise NotReadyError(
            f"Saved but not built yet: {waiting.size} of the memories to search. Call build(), or run "
            '`graphmem build`; or pass on_pending="stale" to search the rest.'
        )
    await work_off(runtime, waiting)


async def build(
    runtime: Runtime, wanted: Scopes, progress: Callable[[Progress], object] | None
) -> BuildReport:
    """Build what is pending or has failed before, and name what fails now."""
    await finish_deleting(runtime)
    await runtime.call(_retry_failed, wanted)
    report = await work_off(runtime, await runtime.call(backlog, wanted), progress)
    if failures := await runtime.call(_failures, wanted):
        lines = [f"  {failure}" for failure in failures[:_FAILURES_SHOWN]]
        raise BuildError(
            f"{len(failures)} of the memories failed to build; the others are searchable.\n"
            + "\n".join(lines + ["  ... `graphmem status` lists them all."] * (len(failures) > len(lines)))
            + "\nMend the cause and build again, or correct or forget them.",
            failures,
        )
    return report


async def work_off(
    runtime: Runtime,
    waiting: Backlog,
    progress: Callable[[Progress], object] | None = None,
    *,
    wait: bool = True,
) -> BuildReport:
    if not waiting.size:
        return BuildReport(0)
    built, meter = 0, Meter()
    with ProgressLine() as line:
        show = progress or line.show

        def on_step(step: dict[str, Any]) -> None:
            nonlocal built
            built += step["built"]
            meter.add(Usage(**step["usage"]))
            show(Progress(max(0, waiting.size - step["left"]), waiting.size))

        show(Progress(0, waiting.size))
        await runtime.builder.run("build", on_step, scope_ids=waiting.scope_ids, upto=waiting.upto, wait=wait)
    return BuildReport(built, meter.usage)


def backlog(store: Store, wanted: Scopes, *, private_too: bool = True) -> Backlog:
    with store.database.read() as connection:
        meta.check_embedder(connection, store.settings.embedder_name)
        covered = (scopes.every if private_too else scopes.to_read)(connection, wanted)
        size = reading.unbuilt(connection, covered)["pending"]
        return Backlog([stored.id for stored in covered], builds.last_seq(connection) if size else 0, size)


def start_over(store: Store, wanted: Scopes, *, reextract: bool) -> None:
    """Queue every memory for the configured embedder, once the models have shown that they work."""
    if wanted is not None:
        raise InvalidInputError("A rebuild covers the whole store, which has one embedder. Omit the scope.")
    if reextract and store.settings.extractor_name == "llm":
        load_chat(store.settings).check("extraction")
    dimensions = load_embedder(store.settings).embed(["dimensions"]).shape[1]
    with store.database.write() as connection:
        builds.start_over(connection, store.settings.embedder_name, dimensions, reextract=reextract)


def _failures(store: Store, wanted: Scopes) -> list[Failure]:
    with store.database.read() as connection:
        return reading.failures(connection, scopes.every(connection, wanted))


def _retry_failed(store: Store, wanted: Scopes) -> None:
    with store.database.read() as connection:
        covered = scopes.every(connection, wanted)
        failed = reading.unbuilt(connection, covered)["failed"]
    if failed:
        with store.database.write() as connection:
            builds.retry_failed(connection, covered)
