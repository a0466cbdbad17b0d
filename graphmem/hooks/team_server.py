"""A project whose memory is a shared scope on a team's `graphmem serve`."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import httpx

from graphmem import privacy, prompt
from graphmem.errors import InvalidInputError, StorageError
from graphmem.hook_folder import HookFolder, read, write
from graphmem.hooks.briefing import PROMPT_TOKENS, RULES_TOKENS, digest
from graphmem.scope import Scope
from graphmem.voices import REPLY

_SECONDS, _PAUSE = 8, 60
_timed_out: dict[str, float] = {}
"""When each server last did. For a while after, no prompt waits for it."""
_RULES = "the team's standing rules"
_HEADING = "From the team's memory. Where two differ, the later holds."
_PIECE = re.compile(r"^<memory[^>]*>(?P<entry>(?s:.+?))</memory>$|^- (?:\([^)\n]*\) )?(?P<line>.+)", re.M)
_MOST_HITS, _ALIKE = 8, 0.4  # The least score of a later exchange, in a search for an earlier one.


@dataclass(frozen=True)
class TeamServer:
    url: str
    scope: str
    token: str = field(repr=False)

    @classmethod
    def of(cls, folder: HookFolder, project: Scope) -> TeamServer | None:
        saved = (read(folder.servers) or {}).get(project.name)
        return cls(**saved) if saved else None

    @staticmethod
    def choose(folder: HookFolder, project: Scope, server: TeamServer | None) -> None:
        write(folder.servers, (read(folder.servers) or {}) | {project.name: server and asdict(server)})

    async def check(self) -> None:
        if Scope(self.scope) not in map(Scope, writes := (await self._call("me"))["writes"]):
            raise InvalidInputError(
                f"This token may not write to {self.scope}, but to: {', '.join(writes) or 'none'}."
            )

    async def remember(self, project: Scope, messages: Sequence[Mapping[str, str]], thread: str) -> list[str]:
        """A shared scope keeps contact details, so they are taken out here, as from a user's."""
        policy = privacy.policy_for(True, {})
        screened = [{**each, "content": privacy.screen(each["content"], policy).text} for each in messages]
        saved = (await self._call("remember", messages=screened, thread=thread))["saved"]
        return [digest(prompt.as_data(each["text"])) for each in saved]

    async def tell(self, project: Scope, query: str, with_rules: bool, told: set[str]) -> str:
        """The server's context, less what was told. It has the rules each time, so it needs room for them."""
        if not (query or with_rules):
            return ""
        query = privacy.screen(query, privacy.policy_for(True, {})).text or _RULES
        budget = RULES_TOKENS + PROMPT_TOKENS * (query != _RULES)
        context = (await self._call("context", query=query, max_tokens=budget, on_pending="include"))[
            "context"
        ]
        rules, hits = (
            [piece for piece in _PIECE.finditer(part) if digest(piece["line"] or piece["entry"]) not in told]
            for part in context.partition("\nShared knowledge:\n")[::2]
        )
        new = rules + hits[: _MOST_HITS * (query != _RULES)]
        lines, room = list[str](), RULES_TOKENS * with_rules + PROMPT_TOKENS * (query != _RULES)
        for piece, found in zip(new, await asyncio.gather(*map(self._with_later, new)), strict=True):
            if found and digest(found[0][0]) in told:  # A rule that was said in this session.
                continue
            group = {digest(piece["line"] or piece["entry"]): piece[0]}
            for text, day in (each for each in found[1:] if digest(each[0]) not in told):
                said = " ".join(text.partition(REPLY)[0].removeprefix("User: ").split())[:300]
                group[digest(said)] = f"  Later, {day}: {said}"
            group = {key: line for key, line in group.items() if key not in told}
            if (cost := prompt.estimate_tokens("\n".join(group.values()))) <= room:
                room, lines = room - cost, [*lines, *group.values()]
                told.update(group)
        return prompt.frame([_HEADING, *lines], with_user=True) if lines else ""

    async def _with_later(self, piece: re.Match[str]) -> list[tuple[str, str]]:
        """The text and day of its memory, and of the later ones that are most like it and may reverse it."""

        async def search(query: str, **since: str) -> Any:
            return (await self._call("search", query=query[:1000], limit=4, on_pending="stale", **since))[
                "hits"
            ]

        words = piece["line"] or piece["entry"]
        found = [hit for hit in await search(words) if words[:80] in prompt.as_data(hit["text"])][:1]
        for own in found[:]:
            later = await search(own["excerpt"], since=own["at"])
            found += [hit for hit in later if hit["id"] != own["id"] and hit["score"] >= _ALIKE][:2]
        return [(prompt.as_data(hit["text"]), hit["at"][:10]) for hit in found]

    async def _call(self, route: str, **body: object) -> Any:
        if time.time() < _timed_out.get(self.url, 0) + _PAUSE:
            raise StorageError(f"{self.url} did not answer in time just now.")
        try:
            async with httpx.AsyncClient(
                timeout=_SECONDS, headers={"Authorization": f"Bearer {self.token}"}
            ) as http:
                url = f"{self.url}/v1/{route}"
                reply = await (http.post(url, json={"scope": self.scope, **body}) if body else http.get(url))
            answer = reply.json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            if isinstance(error, httpx.TimeoutException):
                _timed_out[self.url] = time.time()
            raise StorageError(
                f"No graphmem server answers at {self.url} ({type(error).__name__})."
            ) from None
        if not reply.is_success:
            family = InvalidInputError if reply.status_code in (413, 422) else StorageError
            raise family(f"{self.url} answered {reply.status_code}: {answer.get('detail')}")
        return answer
