"""The slowest shard of a plan, beside pytest-split's: `python3 -m benchmarks.shards [SUBJECT]`."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from .subjects import FIRSTFAIL, TIMED, WORK, Subject
from .table import show

PEER = "pytest-split==0.11.0"
COUNTS = [2, 8, 32]
ALGORITHMS = ["duration_based_chunks", "least_duration"]
# Its own algorithms, without a collection of the whole suite for each shard.
SPLIT = """
import collections, json, sys
from pytest_split.algorithms import Algorithms
durations = json.load(sys.stdin)
items = list(map(collections.namedtuple("Item", "nodeid"), durations))
groups = Algorithms[sys.argv[1]].value(int(sys.argv[2]), items, durations)
print(json.dumps([[item.nodeid for item in group.selected] for group in groups]))
"""


class Costs:
    """What one run recorded. A fixture counts once on each shard that has a test in its scope."""

    def __init__(self, subject: Subject) -> None:
        shown = ask(subject, "show", "--format=json")["tests"]
        self.tests: dict[str, float] = {test["test"]: test["cost"] for test in shown}
        self.fixtures: dict[str, float] = ask(subject, "plan", "--shards=1")["shards"][0]["setups"]
        self.needs: dict[str, list[str]] = defaultdict(list)
        for fixture in self.fixtures:
            scope = fixture.partition("[")[0].rpartition("::")[0]
            for test in self.tests:
                if test == scope or test.startswith((f"{scope}::", f"{scope}/")):
                    self.needs[test].append(fixture)

    def of(self, tests: Iterable[str]) -> float:
        tests = list(tests)
        fixtures = {fixture for test in tests for fixture in self.needs[test]}
        return sum(self.tests[test] for test in tests) + sum(self.fixtures[f] for f in fixtures)

    def as_pytest_split_records(self) -> dict[str, float]:
        """A fixture's time goes to the first test that needs it."""
        unpaid = dict(self.fixtures)
        return {
            test: cost + sum(unpaid.pop(fixture, 0) for fixture in self.needs[test])
            for test, cost in self.tests.items()
        }


def ask(subject: Subject, *words: str) -> Any:
    done = subprocess.run([FIRSTFAIL, *words], cwd=subject.root, capture_output=True, check=True)
    return json.loads(done.stdout)


def planned(subject: Subject, tests: Iterable[str], count: int) -> list[list[str]]:
    places = {
        (level, name): index
        for index, shard in enumerate(ask(subject, "plan", f"--shards={count}")["shards"])
        for level in ("tests", "functions", "groups")
        for name in shard[level]
    }
    shards: list[list[str]] = [[] for _ in range(count)]
    for test in tests:
        names = {"tests": test, "functions": test.split("[")[0], "groups": test.split("::")[0]}
        shards[next(places[name] for name in names.items() if name in places)].append(test)
    return shards


def split(algorithm: str, durations: dict[str, float], count: int) -> list[list[str]]:
    packages = WORK / PEER
    if not packages.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*pip, f"--target={packages}", PEER], check=True)
    command = [sys.executable, "-c", SPLIT, algorithm, str(count)]
    printed = subprocess.check_output(command, cwd=packages, input=json.dumps(durations), text=True)
    return list(json.loads(printed))


def parted_files(shards: list[list[str]]) -> int:
    files = [file for shard in shards for file in {test.split("::")[0] for test in shard}]
    return len({file for file in files if files.count(file) > 1})


def measure(subject: Subject) -> None:
    if not (subject.root / ".firstfail").exists():
        subject.run(subject.firstfail("run"))
    costs, rows = Costs(subject), []
    longest = max(costs.of([test]) for test in costs.tests)
    for count in COUNTS:
        sides = [planned(subject, costs.tests, count)]
        sides += [split(name, costs.as_pytest_split_records(), count) for name in ALGORITHMS]
        cells = (f"{max(map(costs.of, side)):.3f} ({parted_files(side)})" for side in sides)
        rows.append([count, f"{max(longest, costs.of(costs.tests) / count):.3f}", *cells])
    title = f"{subject.name}: seconds of the slowest shard (and files parted)"
    show(title, ["shards", "lower bound", "firstfail", *ALGORITHMS], rows)


for chosen in TIMED:
    if chosen.name in (sys.argv[1:] or [chosen.name]):
        chosen.prepare()
        measure(chosen)
