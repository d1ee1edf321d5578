"""The commands that work on a project's store.

Needs `cargo build --release --workspace --bins --examples`.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from ..subjects import FIRSTFAIL, REPOSITORY
from ..table import show
from ..watch import watch
from .measure import HOME, Cost, firstfail
from .reports import report_of

GENERATOR = REPOSITORY / "target/release/examples/synthetic_store"
PYTEST = "pytest==8.4.2"
# The first test fails as soon as it is handed out.
SETTINGS = '[runner]\nlist = ["cat", "tests.txt"]\nrun = ["false", "{test}"]\n'
# Functions that a test enters, for about 600 and 50 covered lines.
WIDE, NARROW = 90, 6


def project(tests: int, runs: int, calls: int) -> Path:
    """A project with a store, in which one line has changed since the last run."""
    root = HOME / f"store-{tests}-{runs}-{calls}"
    if not (root / ".firstfail/pairs").exists():
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir()
        (root / "firstfail.toml").write_text(SETTINGS)
        # A real run gives the store the runner's configuration.
        (root / "tests.txt").write_text("first")
        subprocess.run([FIRSTFAIL, "run"], cwd=root, capture_output=True, check=False)
        pairs = subprocess.check_output([GENERATOR, root, str(tests), str(runs), str(calls)])
        source = root / f"src/m{tests // 100}.py"
        source.write_text(source.read_text().replace("x += ", "x -= ", 1))
        shutil.copy(_store(root), root / ".firstfail/original")
        (root / ".firstfail/pairs").write_bytes(pairs)
    _restore(root)
    return root


def aged(repeats: int) -> None:
    roots = [project(10_000, runs, WIDE) for runs in (10, 1000)]
    rows: list[list[object]] = [["store (MB)", *(_megabytes(_store(root)) for root in roots)]]
    measures: dict[str, Callable[[Path], float]] = {
        "order (ms)": lambda root: firstfail(1, "order", folder=root).seconds,
        "run, until the first test (ms)": _until_first_test,
    }
    for name, measure in measures.items():
        turns = [[measure(root) for root in roots] for _ in range(3 * repeats)]
        young, old = (1000 * median(times) for times in zip(*turns, strict=True))
        rows.append([name, young, old, old / young])
    rows[0].append("")
    show("10,000 tests with coverage", ["", "10 runs", "1,000 runs", "ratio"], rows)


def start(repeats: int) -> None:
    environment, empty = HOME / "pytest", HOME / "empty"
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "--quiet", PYTEST], check=True)
    empty.mkdir(exist_ok=True)
    pytest = [str(environment / "bin/pytest"), "--rootdir=."]
    rows: list[list[object]] = []
    for root in (project(100_000, 3, calls) for calls in (0, NARROW, WIDE)):
        turns = [
            (_until_first_test(root), watch(pytest, empty, dict(os.environ)).seconds)
            for _ in range(repeats)
        ]
        ours, theirs = (1000 * median(times) for times in zip(*turns, strict=True))
        pairs = int((root / ".firstfail/pairs").read_text())
        rows.append([f"{pairs:,}", _megabytes(_store(root)), ours, theirs, ours / theirs])
    header = ["covered pairs", "store (MB)", "until the first test (ms)", "pytest (ms)", "ratio"]
    show("100,000 tests and one changed file", header, rows)


def commands(repeats: int) -> None:
    root, scratch = project(10_000, 1000, WIDE), HOME / "scratch"
    remote, clone = scratch / "remote", scratch / "clone"
    report = report_of("captured output", 2_000_000)
    calls: dict[str, list[str | Path]] = {
        "why": ["why"],
        "show": ["show"],
        "plan": ["plan", "--shards=8"],
        "report": ["report", "--html", scratch / "report.html"],
        "export": ["export", scratch / "exported"],
        "sync, all to a new folder": ["sync", remote],
        "sync, all to a new store": ["sync", remote, "--store", clone],
        "sync, nothing new": ["sync", remote],
        "import of 2 MB": ["import", report],
        "sync, one run": ["sync", remote],
    }
    costs: dict[str, list[Cost]] = {name: [] for name in calls}
    for _ in range(repeats):
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        _restore(root)
        for name, words in calls.items():
            costs[name].append(firstfail(1, *words, folder=root))
    rows = [
        [name, median(cost.seconds for cost in own), max(cost.megabytes for cost in own)]
        for name, own in costs.items()
    ]
    size = sum(_megabytes(file) for file in remote.iterdir())
    show(f"10,000 tests after 1,000 runs; the remote takes {size:.1f} MB", ["", "s", "MB"], rows)


def _until_first_test(root: Path) -> float:
    """The run is killed there, before it confirms the failure or learns from it."""
    start = time.perf_counter()
    with subprocess.Popen(
        [FIRSTFAIL, "run", "-x"], cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as child:
        said = next(line for line in child.stdout or () if b"since the tests last" not in line)
        seconds = time.perf_counter() - start
        child.kill()
    _restore(root)
    if not said.startswith(b"FAILED"):
        raise RuntimeError(said)
    return seconds


def _store(root: Path) -> Path:
    return root / ".firstfail/store.sqlite"


def _restore(root: Path) -> None:
    shutil.copy(root / ".firstfail/original", _store(root))


def _megabytes(file: Path) -> float:
    return file.stat().st_size / 1e6
