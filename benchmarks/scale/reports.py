"""Importing large JUnit reports."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from ..table import show
from .measure import HOME, Cost, firstfail, once

SIZE = 200_000_000
# The suite's name, and a case's names and contents by its number.
KINDS: dict[str, tuple[str, Callable[[int], str], str]] = {
    "captured output": (
        "all",
        lambda n: f'classname="com.example.part{n // 5000}.Cart{n // 50}Test" name="keepsTotal{n}"',
        "<system-out>the cart was opened, filled, emptied, filled again and paid</system-out>",
    ),
    "pytest, no output": (
        "pytest",
        lambda n: (
            f'classname="tests.unit.part{n // 5000}.test_cart{n // 50}.TestCart"'
            f' name="test_keeps_its_total[{n * 2654435761 % 2**32:x}]"'
        ),
        "",
    ),
    "short names": ("all", lambda n: f'classname="pkg.C{n // 100}" name="t{n}"', ""),
    "shuffled classes": (
        "all",
        lambda n: (
            f'classname="com.example.part{n * 7919 % 1000}.Cart{n * 31 % 977}Test"'
            f' name="keepsItsTotalInCase{n}"'
        ),
        "",
    ),
}


def report_of(kind: str, size: int) -> Path:
    """A report of about `size` bytes, in a project of its own."""
    path = HOME / f"report-{kind.split()[0].rstrip(',')}-{size}" / "report.xml"
    if not path.exists():
        path.parent.mkdir()
        (path.parent / "firstfail.toml").touch()
        suite, names, contents = KINDS[kind]
        end = f">{contents}</testcase>" if contents else "/>"
        with path.open("w") as report:
            written, case = report.write(f'<testsuites><testsuite name="{suite}">\n'), 0
            while written < size:
                time = f'time="0.{case * 7919 % 1000:03}"'
                written += report.write(f"<testcase {names(case)} {time}{end}\n")
                case += 1
            report.write("</testsuite></testsuites>\n")
    return path


def large_import(repeats: int) -> None:
    rows: list[list[object]] = []
    for kind in KINDS:
        report = report_of(kind, SIZE)
        parse = f"import xml.etree.ElementTree as tree; tree.parse({str(report)!r})"
        turns: list[tuple[Cost, Cost]] = []
        for _ in range(repeats):
            shutil.rmtree(report.parent / ".firstfail", ignore_errors=True)
            parsing = once([sys.executable, "-c", parse])
            turns.append((parsing, firstfail(1, "import", report, folder=report.parent)))
        theirs, ours = (median(cost.seconds for cost in side) for side in zip(*turns, strict=True))
        with report.open("rb") as lines:
            cases = sum(1 for _ in lines) - 2
        megabytes = max(cost.megabytes for _, cost in turns)
        rows.append([kind, f"{cases:,}", theirs, ours, ours / theirs, megabytes])
    header = ["report", "cases", "xml.etree (s)", "import (s)", "ratio", "MB"]
    show("200 MB of JUnit XML", header, rows)
