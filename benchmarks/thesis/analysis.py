"""The tables and plots of `docs/thesis.md`, from `firstfail study`."""

import json
import shutil
import statistics
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from ..subjects import FIRSTFAIL, REPOSITORY
from ..table import show
from .coverage import rows
from .subject import HOME, Subject
from .trials import SUITES, last_result

PLOTS = REPOSITORY / "docs/thesis"
OTHER_PROFILES = range(1, 6)
_OUTCOMES = ["revealed", "trivial", "harmless", "hangs", "does-not-build"]
_LIVE_PLOTS = ["apfdc-hard", "apfdc-easy", "feedback", "granularity", "change", "fault-cost"]
_WITHOUT_SEARCHES = (
    "tcov-stat,tcov-func,acov-stat,acov-func,fi-tcov-func-bdiff,fi-tcov-stat-bdiff,"
    "fi-acov-func-bdiff,fi-acov-stat-bdiff,fastest,risk"
)


def live(subjects: list[Subject]) -> None:
    header = ["Subject", "Tests", "Set aside", "Seconds", "Operations", "Mutants", *_OUTCOMES]
    show("Subjects and mutants", header, [_describe(subject) for subject in subjects])
    suites = [SUITES / subject.name for subject in subjects]
    _publish("live", suites, _LIVE_PLOTS)
    table = []
    for seed in OTHER_PROFILES:
        options = ["--random-profile", f"--seed={seed}", f"--technique={_WITHOUT_SEARCHES}"]
        table.append(_means(_study(suites, *options)))
    ranges = [
        [name, min(means[name] for means in table), max(means[name] for means in table)]
        for name in table[0]
    ]
    show("Mean APFDc on hard faults under other profiles", ["Technique", "Least", "Most"], ranges)


def sir(folder: Path) -> None:
    suites = sorted(tests.parent for tests in folder.glob("*/tests.csv"))
    _publish("sir", suites, ["apfdc-hard", "feedback"])


def _describe(subject: Subject) -> list[object]:
    result = last_result(subject)
    outcomes = Counter(row["outcome"] for row in result["patches"] if "mutant" in row["patch"])
    return [
        subject.name,
        result["tests"],
        sum(map(len, result["tests_set_aside"].values())),
        result["seconds"],
        len(rows(SUITES / subject.name / "operations.csv")),
        outcomes.total(),
        *(outcomes[outcome] for outcome in _OUTCOMES),
    ]


def _publish(name: str, suites: list[Path], plots: list[str]) -> None:
    """Keeps the whole study under `HOME`, and puts some of its plots in the docs."""
    folder = HOME / f"study-{name}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    files = {"markdown": "study.md", "html": "study.html", "csv": "values.csv", "svg": "plots"}
    _study(suites, *(f"--{option}={folder / file}" for option, file in files.items()))
    PLOTS.mkdir(exist_ok=True)
    for plot in plots:
        shutil.copy(folder / f"plots/{plot}.svg", PLOTS / f"{name}-{plot}.svg")
    print((folder / "study.md").read_text())


def _study(suites: list[Path], *options: str) -> Any:
    command = [FIRSTFAIL, "--format=json", "study", *options, *map(str, suites)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def _means(study: Any) -> dict[str, float]:
    values: dict[str, list[float]] = {}
    for row in study["values"]:
        if row["hardness"] == "hard" and str(row["fault_cost"]) == "1":
            values.setdefault(row["technique"], []).append(100 * row["apfdc"])
    return {name: statistics.mean(own) for name, own in values.items()}
