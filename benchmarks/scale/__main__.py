"""python3 -m benchmarks.scale [PART ...]"""

import argparse

from . import reports, store, suites
from .measure import HOME

PARTS = {
    "small": suites.small,
    "peers": suites.beside_peers,
    "growth": suites.growth,
    "million": suites.million,
    "aged": store.aged,
    "start": store.start,
    "import": reports.large_import,
    "commands": store.commands,
}

parser = argparse.ArgumentParser(prog="python3 -m benchmarks.scale")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default all")
parser.add_argument("--repeats", type=int, default=3)
arguments = parser.parse_args()

HOME.mkdir(parents=True, exist_ok=True)
for part in arguments.parts or PARTS:
    PARTS[part](arguments.repeats)
