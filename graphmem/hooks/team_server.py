"""A project whose memory is a shared scope on a team's `graphmem serve`."""

from __future__ import annotations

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

_SECONDS, _PAUSE = 8, 60
_timed_out: dict[str, float] = {}
"""When each server last did. For a while after, no prompt waits for it."""
_RULES = "the team's standing rules"
_PIECE = re.compile(r"^<memory[^>]*>(?P<entry>(?s:.*?))</memory>$|^- (?:\([^)\n]*\) )?(?P<line>.*)|^.+", re.M)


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
        lines, heading = list[str](), list[str]()
        for piece in _PIECE.finditer(context.partition("</memories>")[0]):
            if (words := piece["entry"] or piece["line"]) is None:
                heading = [] if piece[0].startswith(("<memories>", "Stored data")) else [piece[0]]
            elif digest(words) not in told:
                told.add(digest(words))
                lines, heading = [*lines, *heading, piece[0]], []
        return prompt.frame(lines, with_user=True)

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
