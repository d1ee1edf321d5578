"""Large suite folders, each written once."""

import random
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from ..subjects import FIRSTFAIL
from .measure import HOME, SHARED, once


def synthetic(tests: int) -> Path:
    """About 600 lines a test, with units and a change."""
    tool = SHARED / "tools/synthetic_suite.py"

    def write(folder: Path) -> None:
        subprocess.run([sys.executable, tool, folder, str(tests)], check=True)

    return _kept(f"synthetic-{tests}", write)


def narrow(tests: int) -> Path:
    """Each test runs 50 units: ten functions of five, in a hot core or near its own module."""

    def write(folder: Path) -> None:
        draw = random.Random(0)
        functions = [" ".join(str(5 * first + unit) for unit in range(5)) for first in range(tests)]
        with (folder / "tests.csv").open("w") as rows, (folder / "coverage.txt").open("w") as lines:
            rows.write("test,cost\n")
            for test in range(tests):
                home, entered = draw.randrange(tests), set[int]()
                while len(entered) < 10:
                    is_hot = draw.random() < 0.6
                    near = home + int(80 * draw.random())
                    entered.add(int(tests * draw.random() ** 6) if is_hot else near % tests)
                cost = draw.lognormvariate(-3, 1.5)
                rows.write(f"tests/test_m{home // 25}.py::test_{test},{cost:.6f}\n")
                lines.write(" ".join(functions[function] for function in sorted(entered)) + "\n")

    return _kept(f"narrow-{tests}", write)


def order_of(suite: Path) -> Path:
    """A shuffled order to score."""
    path = HOME / f"{suite.name}.order"
    if not path.exists():
        once([FIRSTFAIL, "order", suite, "--technique=random"], output=path)
    return path


def pairs_in(suite: Path) -> int:
    with (suite / "coverage.txt").open("rb") as lines:
        return sum(line.count(b" ") + 1 for line in lines)


def _kept(name: str, write: Callable[[Path], None]) -> Path:
    folder, draft = HOME / name, HOME / "draft"
    if not folder.exists():
        draft.mkdir(parents=True, exist_ok=True)
        write(draft)
        draft.rename(folder)
    return folder
