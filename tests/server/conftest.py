"""The real application under uvicorn on loopback, over the shared stores."""

import threading
import time

import httpx
import pytest
import uvicorn

from graphmem import Rights
from graphmem.blocking import wait_for
from graphmem.server.app import make_app
from graphmem.server.running import listen


class Served:
    def __init__(self, memory, rate):
        self.memory, listener = memory, listen("127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._server = uvicorn.Server(uvicorn.Config(make_app(memory, rate=rate), log_config=None, ws="none"))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        while not self._server.started and self._thread.is_alive():
            time.sleep(0.01)

    def token(self, **rights):
        return wait_for(self.memory.create_token(Rights(**rights)))

    def client(self, token=None, headers=(), **rights):
        headers = {"Authorization": f"Bearer {token or self.token(**rights)}", **dict(headers)}
        return httpx.Client(base_url=self.url, headers=headers, timeout=300, trust_env=False)

    def stop(self):
        self._server.should_exit = True
        self._thread.join()


@pytest.fixture(scope="package")
def serve(shared_store):
    running = {}

    def serve(back_end="sqlite", rate=100_000):
        if (back_end, rate) not in running:
            running[back_end, rate] = Served(shared_store(back_end), rate)
        return running[back_end, rate]

    yield serve
    for served in running.values():
        served.stop()


@pytest.fixture
def served(serve):
    return serve()
