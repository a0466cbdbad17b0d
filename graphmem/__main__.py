"""Starts the `graphmem` command. A cold search is mostly start-up, so this module shortens that."""

import contextlib
import gc
import sys
import threading


def main() -> None:
    gc.disable()  # Imports make no garbage, only a great many objects to look through.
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


if __name__ == "__main__":
    main()
