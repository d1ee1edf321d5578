"""The coverage in a suite folder."""

import csv
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Line:
    file: str
    number: int
    function: str
    tests: set[str] = field(default_factory=set)


class Coverage:
    def __init__(self, suite: Path) -> None:
        self.tests = [row["test"] for row in rows(suite / "tests.csv")]
        units = {
            row["unit"]: Line(row["file"], int(row["line"]), row["function"])
            for row in rows(suite / "units.csv")
        }
        covered = (suite / "coverage.txt").read_text().splitlines()
        for test, row in zip(self.tests, covered, strict=True):
            for unit in row.split():
                units[unit].tests.add(test)
        self.lines = sorted(units.values(), key=lambda line: (line.file, line.number))
        """Every executable line."""

    def by_function(self) -> dict[str, set[str]]:
        tests: dict[str, set[str]] = defaultdict(set)
        for line in self.lines:
            tests[line.function] |= line.tests
        return tests


def rows(table: Path) -> list[dict[str, str]]:
    with table.open(newline="") as file:
        return list(csv.DictReader(file))
