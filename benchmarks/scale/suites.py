"""The commands that work on suite folders."""

import json
import subprocess
import sys
from pathlib import Path

from ..table import show
from . import inputs
from .measure import HOME, SHARED, firstfail

PEERS = ["ortools==9.15.6755", "submodlib-py==0.0.3"]
Words = list[str | Path]


def beside_peers(repeats: int) -> None:
    suite, environment = inputs.synthetic(10_000), HOME / "peers"
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "--quiet", *PEERS], check=True)
    script = Path(__file__).with_name("peers.py")
    peers: dict[str, float] = json.loads(
        subprocess.check_output([environment / "bin/python", script, suite, str(repeats)])
    )
    ours = firstfail(3 * repeats, "order", suite, "--technique=acov-stat").seconds
    rows = [[name, 1000 * seconds, 1000 * ours, ours / seconds] for name, seconds in peers.items()]
    show("acov-stat at 10,000 tests", ["peer", "first cover (ms)", "ours (ms)", "ratio"], rows)


def growth(repeats: int) -> None:
    _compare(inputs.synthetic(10_000), inputs.synthetic(100_000), repeats)


def million(repeats: int) -> None:
    _compare(inputs.narrow(100_000), inputs.narrow(1_000_000), repeats)


def small(repeats: int) -> None:
    click, history = SHARED / "data/regressions/click", SHARED / "data/history/jedis"
    change = (click / "changes.csv").read_text().splitlines()[1].split(",")[0]
    commands = _commands(click) | {
        "order": ["order", click, "--change", change],
        "order -t best-ce": ["order", click, "--technique=best-ce"],
        "study": ["study", click],
        "replay": ["replay", history],
    }
    costs = {name: firstfail(repeats, *words) for name, words in commands.items()}
    rows = [[name, 1000 * cost.seconds, cost.megabytes] for name, cost in costs.items()]
    show("click's regressions, and jedis's history", ["command", "ms", "MB"], rows)


def _commands(suite: Path) -> dict[str, Words]:
    return {
        "order -t acov-stat": ["order", suite, "--technique=acov-stat"],
        "order": ["order", suite],
        "score": ["score", suite, "--order", inputs.order_of(suite)],
        "minimize": ["minimize", suite],
        "show": ["show", suite],
    }


def _compare(less: Path, more: Path, repeats: int) -> None:
    rows: list[list[object]] = []
    for (name, few), many in zip(_commands(less).items(), _commands(more).values(), strict=True):
        before, after = firstfail(3 * repeats, *few), firstfail(repeats, *many)
        rows.append([name, 1000 * before.seconds, before.megabytes])
        rows[-1] += [1000 * after.seconds, after.megabytes, after.seconds / before.seconds]
    allowed = [f"{8 * inputs.pairs_in(suite) / 1e6 + 100:.0f}" for suite in (less, more)]
    title = f"{less.name} and {more.name}; 8 bytes a pair and 100 MB make {' and '.join(allowed)}"
    show(title, ["command", "ms", "MB", "ms", "MB", "ratio"], rows)
