"""The tests' handle on an engine process, and the chunks that they send it."""

import os
import pickle
import subprocess
import sys
import uuid
from pathlib import Path

from graphmem.engine.environment import cognee_environment
from graphmem.graph import BuiltPart, Entity, Extraction, Relation
from graphmem.models.local import load_local_embedder
from graphmem.settings import DEFAULT_EMBEDDING_MODEL

DIMENSIONS = 384


class Killed(Exception):
    pass


class Remote:
    """Has the engine's methods. The process starts on the first call, and again after its death."""

    def __init__(self, settings):
        self.settings = settings
        self.log = settings.root / "engine.log"
        self._process = None

    def __getattr__(self, method):
        return lambda *arguments: self._call(method, arguments)

    def close(self):
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def _call(self, method, arguments):
        if self._process is None:
            self._start()
        pickle.dump((method, arguments), self._process.stdin)
        self._process.stdin.flush()
        try:
            reply = pickle.load(self._process.stdout)
        except EOFError:
            self.close()
            raise Killed(self.log.read_text()) from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _start(self):
        environment = cognee_environment(self.settings, os.environ)
        environment["PYTHONPATH"] = str(Path(__file__).parents[2])
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "tests.engine.child"],
                cwd=self.settings.root,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        pickle.dump((self.settings, DIMENSIONS), self._process.stdin)


def chunk(text, *relations, entities=()):
    """A chunk whose graph has these (source, label, target) relations, and their ends as entities."""
    names = dict.fromkeys(name for source, _, target in relations for name in (source, target))
    graph = Extraction(
        (*entities, *(Entity(name, "thing") for name in names)), tuple(Relation(*row) for row in relations)
    )
    return BuiltPart(uuid.uuid4(), text, load_local_embedder(DEFAULT_EMBEDDING_MODEL).embed([text])[0], graph)


def notes():
    return [
        chunk("Ada Lovelace lives in London.", ("Ada Lovelace", "lives_in", "London")),
        chunk("Grace Hopper wrote the first compiler.", ("Grace Hopper", "wrote", "compiler")),
        chunk("Sourdough needs a long, cold rise."),
    ]
