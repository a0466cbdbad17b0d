"""python -m benchmarks.faults sqlite|postgres. Prints the figures as JSON, and exits 1 on any fault."""

from __future__ import annotations

import argparse
import json
import os
import platform
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.faults import verdict
from benchmarks.faults.run import run
from tests.servers import MissingServer

_EXAMPLES = 10


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.add_argument("back_end", choices=["sqlite", "postgres"])
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pause", type=float, default=2.0, help="mean seconds between kills")
    parser.add_argument("--max-seconds", type=float, default=3600, help="fail if the kills take longer")
    parser.add_argument("--output", type=Path, help="also write the figures to this file")
    options = parser.parse_args()
    if options.kills < 1 or options.pause < 0:
        parser.error("--kills must be at least 1, and --pause at least 0")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the run's processes are stopped too.
    folder, started = Path(tempfile.mkdtemp(prefix="graphmem-faults-")), time.monotonic()

    def tell(message: str) -> None:
        print(f"{time.monotonic() - started:5.0f} s  {message}", file=sys.stderr)

    limits = {"count": options.kills, "pause": options.pause, "max_seconds": options.max_seconds}
    try:
        evidence = run(folder, options.back_end, seed=options.seed, tell=tell, **limits)
    except MissingServer as missing:
        shutil.rmtree(folder)
        parser.error(str(missing))
    faults = verdict.faults(evidence)
    report = {
        "back end": options.back_end,
        "seed": options.seed,
        "machine": f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}",
        "seconds": round(time.monotonic() - started),
        **verdict.figures(evidence),
        "faults": {check: len(details) for check, details in faults.items()},
    }
    print(text := json.dumps(report, indent=2))
    if options.output:
        options.output.write_text(text + "\n")
    if not any(faults.values()):
        shutil.rmtree(folder)
        return 0
    for check, details in faults.items():
        for detail in details[:_EXAMPLES]:
            tell(f"{check}: {detail}")
    tell(f"The journals and logs are in {folder}.")
    return 1


if __name__ == "__main__":
    sys.exit(main())
