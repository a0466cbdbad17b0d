"""An engine in a process of its own, which runs the calls that a test pickles to it."""

import asyncio
import contextlib
import importlib
import ipaddress
import os
import pickle
import signal
import sys
import traceback

import graphmem.engine.cognee_engine as cognee_engine
from graphmem.engine import vectors
from graphmem.errors import ModelError
from graphmem.models import load_embedder


class Probe:
    """Adds to the engine's methods some ways to watch it and to break it."""

    def __init__(self, settings):
        self.engine = None
        self._embedder = load_embedder(settings)
        self._embedded = []
        self._calls_left = None
        self._hosts = []
        sys.addaudithook(self._stay_on_this_machine)

    def __getattr__(self, name):
        return getattr(self.engine, name)

    def embed(self, texts):
        if self._calls_left == 0:
            self._calls_left = None
            raise ModelError("The model is down.")
        if self._calls_left:
            self._calls_left -= 1
        self._embedded += texts
        return self._embedder.embed(texts)

    async def embedded(self):
        """The texts embedded since this was last asked."""
        texts, self._embedded = self._embedded, []
        return texts

    async def fail_embedding_after(self, calls):
        self._calls_left = calls

    async def search(self, *arguments):
        return await self.engine.search(*arguments, self.embed)

    async def count(self, scope):
        """How many confirmed chunks the scope's dataset holds, before any search of its graph."""
        if not await self.engine.has_dataset(scope):
            return 0
        name = cognee_engine._dataset_name(scope)
        async with (
            self.engine._kept.open(name, self.engine._embedding) as stores,
            stores.graph.engine.begin() as connection,
        ):
            await connection.run_sync(vectors.WAITING.create, checkfirst=True)
            return len((await connection.execute(vectors.WAITING.select())).all())

    async def hosts_dialled(self):
        return self._hosts

    async def run(self, module, function, *arguments):
        """Call an async function of the tests' own, with the engine."""
        return await getattr(importlib.import_module(module), function)(self.engine, *arguments)

    async def sabotaged(self, target, how, method, *arguments):
        """Call the engine while the async function `target` kills the process, raises or does nothing."""

        async def broken(*given, **_):
            if how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if how == "raise":
                raise ValueError(repr(given))

        from unittest import mock

        with mock.patch(target, broken):
            return await getattr(self, method)(*arguments)

    def _stay_on_this_machine(self, event, arguments):
        if event == "socket.getaddrinfo":
            host = arguments[0]
        elif event == "socket.connect" and isinstance(arguments[1], tuple):
            host = arguments[1][0]
        else:
            return
        with contextlib.suppress(ValueError):
            if host == "localhost" or ipaddress.ip_address(host).is_loopback:
                return
        self._hosts.append(host)
        raise OSError("The tests have no network.")


async def serve(requests, replies):
    settings, dimensions = pickle.load(requests)
    probe = Probe(settings)
    probe.engine = cognee_engine.Engine(settings, dimensions)
    while requests.peek(1):
        method, arguments = pickle.load(requests)
        try:
            reply = await getattr(probe, method)(*arguments)
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = error
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    asyncio.run(serve(sys.stdin.buffer, replies))
    os._exit(0)
