"""Operations: the options and features that tests use, with probabilities drawn at random."""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from .coverage import Coverage
from .subject import Uses, read

SEED = 1
_LABEL = re.compile(r"\s*case (?:'(.)'|(\w+_OPTION)):")


def by_label(root: Path, coverage: Coverage, function: str, form: str) -> Uses:
    """An operation for each `case` in a function, used by the tests that run what follows it."""
    lines = [line for line in coverage.lines if line.function == function]
    text = read(root / lines[0].file).split("\n")
    uses: Uses = defaultdict(set)
    seen = set()
    for number in range(lines[0].number, lines[-1].number):
        if label := _LABEL.match(text[number - 1]):
            body = next(line for line in lines if line.number >= number)
            # Labels that share their code are one operation.
            if body.number not in seen and not _LABEL.match(text[number]):
                seen.add(body.number)
                uses[form.format(label[1] or label[2])] |= body.tests
    return uses


def by_text(texts: Iterable[tuple[str, str]], pattern: str) -> Uses:
    """An operation for each match of `pattern` in the text that comes with each test."""
    uses: Uses = defaultdict(set)
    for test, text in texts:
        for operation in re.findall(pattern, text, re.MULTILINE):
            uses[operation].add(test)
    return uses


def write_profile(suite: Path, tests: list[str], uses: Uses) -> None:
    uses = {operation: users for operation, users in sorted(uses.items()) if users}
    if plain := set(tests).difference(*uses.values()):
        uses["none of the others"] = plain
    draw = random.Random(SEED)
    weights = {operation: draw.random() for operation in uses}
    total = sum(weights.values())
    tables: dict[str, list[tuple[object, object]]] = {
        "operations.csv": [
            ("operation", "probability"),
            *((name, weight / total) for name, weight in weights.items()),
        ],
        "uses.csv": [
            ("test", "operation"),
            *((test, name) for name in uses for test in tests if test in uses[name]),
        ],
    }
    for name, rows in tables.items():
        with (suite / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
