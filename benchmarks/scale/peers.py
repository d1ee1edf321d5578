"""Prints how long two peers take for the first cover of a suite, without loading it.

It runs in an environment of its own: peers.py SUITE REPEATS
"""

import csv
import importlib
import json
import sys
import time
from pathlib import Path
from statistics import median


def or_tools(rows: list[list[int]], costs: list[float]) -> float:
    set_cover = importlib.import_module("ortools.set_cover.python.set_cover")
    model = set_cover.SetCoverModel()
    for row, cost in zip(rows, costs, strict=True):
        model.add_empty_subset(cost)
        for unit in row:
            model.add_element_to_last_subset(unit)
    solver = set_cover.GreedySolutionGenerator(invariant := set_cover.SetCoverInvariant(model))
    start = time.perf_counter()
    solver.next_solution()
    seconds = time.perf_counter() - start
    assert invariant.num_uncovered_elements() == 0
    return seconds


def submodlib(rows: list[list[int]], costs: list[float]) -> float:
    units = max(map(max, rows)) + 1
    cover = importlib.import_module("submodlib").SetCoverFunction(
        n=len(rows), cover_set=[set(row) for row in rows], num_concepts=units
    )
    start = time.perf_counter()
    chosen = cover.maximize(
        budget=len(rows) - 1, optimizer="LazyGreedy", stopIfZeroGain=True, show_progress=False
    )
    seconds = time.perf_counter() - start
    assert sum(gain for _, gain in chosen) == units
    return seconds


def main(suite: Path, repeats: int) -> None:
    # Both want the covered units numbered without gaps.
    numbers: dict[str, int] = {}
    with (suite / "coverage.txt").open() as lines, (suite / "tests.csv").open() as tests:
        rows = [[numbers.setdefault(unit, len(numbers)) for unit in it.split()] for it in lines]
        costs = [float(test["cost"]) for test in csv.DictReader(tests)]
    solvers = {"OR-tools": or_tools, "submodlib": submodlib}
    times = {name: [solve(rows, costs) for _ in range(repeats)] for name, solve in solvers.items()}
    print(json.dumps({name: median(seconds) for name, seconds in times.items()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
