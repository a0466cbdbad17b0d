"""Where a project's memory is kept: in this root, or in a shared scope on a team's `graphmem serve`."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import httpx

from graphmem import privacy
from graphmem.answers.briefing import brief, digest
from graphmem.errors import InvalidInputError, StorageError
from graphmem.hook_folder import HookFolder, read, write
from graphmem.memory import GraphMemory
from graphmem.scope import Scope
from graphmem.voices import sides

_SECONDS, _PAUSE = 8, 60
_AS_FOR_A_USER = privacy.policy_for(True, {})
_timed_out: dict[str, float] = {}
"""When each server last did. For a while after, no prompt waits for it."""


def store_of(memory: GraphMemory, project: Scope) -> OwnStore | TeamServer:
    return TeamServer.of(HookFolder(memory.root), project) or OwnStore(memory, project)


@dataclass(frozen=True)
class OwnStore:
    memory: GraphMemory
    project: Scope

    async def remember(self, messages: Sequence[Mapping[str, str]], thread: str) -> list[str]:
        """Returns the digests of the messages as they were saved."""
        saved = await self.memory.remember(messages, scope=self.project, thread=thread)
        self.memory.background.start([self.project])
        return _digests(each.text for each in saved)

    async def brief(self, query: str, with_rules: bool, told: set[str]) -> str:
        return await brief(self.memory._runtime, self.project, query, with_rules, told)


@dataclass(frozen=True)
class TeamServer:
    """A shared scope keeps contact details, so they are redacted before anything is sent."""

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

    async def remember(self, messages: Sequence[Mapping[str, str]], thread: str) -> list[str]:
        sent = [
            {**each, "content": privacy.screen(each["content"], _AS_FOR_A_USER).text} for each in messages
        ]
        answer = await self._call("remember", messages=sent, thread=thread)
        return _digests(each["text"] for each in answer["saved"])

    async def brief(self, query: str, with_rules: bool, told: set[str]) -> str:
        query = privacy.screen(query, _AS_FOR_A_USER).text
        answer = await self._call("briefing", query=query, with_rules=with_rules, told=sorted(told))
        told.update(answer["told"])
        return str(answer["context"])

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


def _digests(exchanges: Iterable[str]) -> list[str]:
    return [digest(span.of(text)) for text in exchanges for _, span in sides(text, is_turn=True)]
