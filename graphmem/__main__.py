"""Starts the `graphmem` command. A hook or a cold search is mostly start-up, so this module shortens that."""

import contextlib
import gc
import sys
import threading


def main() -> None:
    gc.disable()  # Imports make no garbage, only a great many objects to look through.
    root, words = _root_apart(sys.argv[1:])
    if words[:1] == ["hook"] and "--help" not in words:
        from graphmem.hooks import client

        return client.main(root, words[1:])
    if {"search", "ask", "context"}.intersection(sys.argv[1:4]):
        from graphmem.errors import ConfigurationError
        from graphmem.models.local import preload
        from graphmem.settings import DEFAULT_EMBEDDING_MODEL, local_embedding_model

        with contextlib.suppress(ConfigurationError):  # The command itself reports it.
            if local_embedding_model() == DEFAULT_EMBEDDING_MODEL:
                # onnxruntime lets go of the interpreter while it loads, so the other imports go on meanwhile.
                threading.Thread(target=preload, args=(DEFAULT_EMBEDDING_MODEL,)).start()
    from graphmem import cli

    gc.freeze()
    gc.enable()
    cli.main()


def _root_apart(arguments: list[str]) -> tuple[str | None, list[str]]:
    """The value of --root, and the other words. Typer takes too long to load for a hook."""
    root, words, given = None, [], iter(arguments)
    for word in given:
        if word.partition("=")[0] == "--root":
            root = word.partition("=")[2] or next(given, None)
        elif word != "--debug":
            words.append(word)
    return root, words


if __name__ == "__main__":
    main()
