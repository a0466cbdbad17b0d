"""Memory as plain async functions for an agent, each bound to its scopes by the identity guard."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

from graphmem import prompt, voices
from graphmem.answers import context, for_tools
from graphmem.answers.graph.tools import graph_tools
from graphmem.errors import InvalidInputError, ModelError, UnknownMemoryError
from graphmem.guards import gate
from graphmem.guards.identity import Bound, BoundWriter
from graphmem.index import Request
from graphmem.ledger import inputs
from graphmem.ledger.scopes import Scopes, listed
from graphmem.ledger.store import Store
from graphmem.scheduling.background import BackgroundBuilds
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.tool_calls import Answer, Tools, refusal
from graphmem.values import Memory, OnPending, Saved, Tool

_HITS = 8
_TOKENS = 2000
_QUOTED_CHARACTERS = 1500
_MAX_NAME = 64
_RESERVED = ("search_knowledge", "search_memory", "search_")


async def bind(
    runtime: Runtime,
    background: BackgroundBuilds,
    wanted: Scopes,
    whole_graph: bool | None,
    write_to: Scopes,
    on_pending: OnPending,
    wait: float,
    graph: bool,
) -> Tools:
    def reader(scope: Scope | None) -> Bound:
        return Bound(runtime, background, scope, runtime.settings.tool_wait)

    scopes = listed(wanted) or []
    if wanted is None and whole_graph is None and write_to is None:
        scopes, whole_graph = await runtime.call(Store.scopes, private=False), True
    # Not `listed`: a plain name must stay one, so that a misspelled name is refused.
    given = [write_to] if isinstance(write_to, str) or not isinstance(write_to, Iterable) else write_to
    targets = list({await runtime.call(Store.resolve, each): None for each in given if each is not None})
    if not (scopes or whole_graph or targets):
        raise InvalidInputError("That makes no tools. Pass scopes=[...], whole_graph=True or write_to=...")
    for target in targets:
        if not target.private:  # Creates it, so that it can be searched while empty.
            await runtime.call(Store.set_policy, target, {})
        if on_pending != "stale":
            await gate.admit_for_turns(runtime, target, on_pending)
    if scopes and on_pending != "stale":
        await gate.admit(runtime, scopes, on_pending)

    # Among several, only a user's tools are called "memory". Each other scope's tools bear its name.
    main = targets[0] if len(targets) == 1 else next((each for each in targets if each.private), None)
    others, tools = [each for each in targets if each != main], Tools()
    for scope, name in _names([*scopes, *others]).items():
        if scope in others:
            tools += _writing(BoundWriter(runtime, background, scope, wait), name.removeprefix("search_"))
        else:
            tools.append(_search(reader(scope), name, _summary(scope)))
    if whole_graph:
        await gate.admit(runtime, None, on_pending)
        tools.append(_search(reader(None), "search_knowledge", "Search all shared knowledge at once."))
    if main:
        tools += _writing(BoundWriter(runtime, background, main, wait), "memory")
    if graph:
        covered = [*scopes, *([None] if whole_graph else []), *targets]
        tools += graph_tools([reader(scope) for scope in covered], refusal)
    return tools


def _summary(scope: Scope) -> str:
    if scope.private:
        return "Search what is remembered about the user."
    return f"Search the knowledge stored under {scope.name!r}."


def _search(bound: Bound, name: str, summary: str) -> Tool:
    async def search(query: str | None = None) -> str:
        if query is None or (isinstance(query, str) and not query.strip()):
            query = context.EVERYTHING
        try:
            inputs.query(query)
        except InvalidInputError as error:
            return refusal(f"Not searched. {error}")
        notes = await bound.wait()
        return "\n".join([await _recall(bound, query), *notes])

    what = "query: What to look for, as a question or in plain words. Leave it out to list what is known."
    return _named(search, name, summary, what)


async def _recall(bound: Bound, query: str) -> str:
    index = bound.runtime.index
    if bound.scope and bound.scope.private:
        request = context.request_for(query, bound.scope, _TOKENS)
        found = await bound.read(context.assemble, index, request, _TOKENS, for_tool=True)
        return found or "Nothing is stored about this user that lasts or that matches."
    if context.wants_overview(query):
        return await bound.read(for_tools.listing, index, _TOKENS)
    return await bound.read(for_tools.relevant, index, Request.checked(query, bound.scope, _HITS))


def _writing(bound: BoundWriter, name: str) -> list[Tool]:
    unknown = f"no saved memory has this id. search_{name} shows the ids."

    async def save(text: str, replaces: str | None = None, pinned: bool | None = None) -> str:
        try:
            old = await bound.get(replaces) if replaces else None
            saved, merged = (
                await bound.correct(old.id, text, pinned) if old else (await bound.save(text, pinned), [])
            )
        except UnknownMemoryError:
            return refusal(f"Not saved: {unknown}")
        except InvalidInputError as error:
            return refusal(f"Not saved. {error}")
        said = f"{'Already saved' if saved.outcome == 'unchanged' else 'Saved'} as {saved.id}."
        said += "".join(f" The copy {id} was merged into it." for id in merged)
        said += " It is pinned." * saved.pinned
        said += f" Removed for privacy: {', '.join(saved.redacted)}." if saved.redacted else ""
        if old and old.text != saved.text:
            said += " It replaces the text below. Save anything there that still holds."
            said += f"\n{_quoted({old.id: _own_words(old)})}"
        elif saved.outcome == "added":
            said += await _rivals(bound, saved, name)
        return Answer(said, redacted=saved.redacted)

    async def forget(id: str) -> str:
        try:
            await bound.forget(id)
        except (UnknownMemoryError, InvalidInputError):
            return refusal(f"Not forgotten: {unknown}")
        return f"Forgot {id}."

    about = "about the user" if bound.scope.private else "from earlier conversations"
    where = ""
    if name != "memory" and not bound.scope.private:
        about, where = f"under {bound.scope.name!r}", f" It acts on {bound.scope.name!r}, which others share."
    return [
        _named(
            save,
            f"save_{name}",
            f"Save one complete, lasting fact per call, as a sentence that makes sense on its own.{where}",
            "text: The fact. Not small talk or passing details.",
            "replaces: The id of a memory that this one corrects. The old text stays in its history.",
            "pinned: True for what must be recalled whatever is asked; false to unpin.",
        ),
        _search(bound, f"search_{name}", f"Search or list what is remembered {about}."),
        _named(
            forget,
            f"forget_{name}",
            f"Forget what is wrong or what the user wants gone. Call it for each such id.{where}",
            f"id: Its id, as search_{name} shows it.",
        ),
    ]


async def _rivals(bound: BoundWriter, saved: Saved, name: str) -> str:
    try:
        rivals = await bound.read(for_tools.rivals, bound.runtime.index, saved)
    except ModelError as error:  # The memory is saved all the same.
        return f" Could not look for memories that it replaces: {error}"
    advice = f"It may replace one of these. If so, call save_{name} again with that id as `replaces`."
    return f" {advice}\n{_quoted(rivals)}" if rivals else ""


def _own_words(memory: Memory) -> str:
    sides = voices.sides(memory.text, memory.speaker, is_turn=memory.thread is not None)
    words = " ".join(span.of(memory.text).strip() for role, span in sides if role != "assistant")
    return words[:_QUOTED_CHARACTERS]


def _quoted(texts: Mapping[str, str]) -> str:
    return prompt.frame(f"- ({id}) {prompt.as_data(' '.join(text.split()))}" for id, text in texts.items())


def _named(tool: Tool, name: str, summary: str, *arguments: str) -> Tool:
    tool.__name__ = tool.__qualname__ = name
    tool.__doc__ = f"{summary}\n\nArgs:\n" + "".join(f"    {argument}\n" for argument in arguments)
    return tool


def _names(scopes: Iterable[Scope]) -> dict[Scope, str]:
    """ASCII names. Those that would collide or overflow end in a digest of the scope's key."""
    plain = {scope: _plain_name(scope) for scope in scopes}
    taken = Counter([*plain.values(), *_RESERVED])
    return {
        scope: name
        if taken[name] == 1 and len(name) <= _MAX_NAME
        else f"{name[: _MAX_NAME - 9].rstrip('_')}_{hashlib.sha256(scope.node_set.encode()).hexdigest()[:8]}"
        for scope, name in plain.items()
    }


def _plain_name(scope: Scope) -> str:
    name = "user" if scope.private else unicodedata.normalize("NFKD", scope.name.casefold())
    return "search_" + "_".join(re.findall(r"[a-z0-9_]+", name.encode("ascii", "ignore").decode()))
