"""Runs the binary, and writes suite folders and projects for it."""

import csv
import json
import os
import random
import subprocess
import sys


def call(folder, *arguments, code=0, stdin=""):
    theirs = ("FIRSTFAIL_", "GITHUB_", "PYTEST_")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(theirs)}
    done = subprocess.run(
        [os.environ["FIRSTFAIL"], *map(str, arguments)],
        cwd=folder,
        env=environment | {"PYTHONDONTWRITEBYTECODE": "1"},
        input=stdin,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def result(folder, *arguments, stdin=""):
    return json.loads(call(folder, *arguments, "--format", "json", stdin=stdin).stdout)


def write_table(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def read_table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_subject(folder, versions, seed=0, sizes=(1, 2, 5, 7, 20, 60)):
    """160 tests with every kind of data. Each version has four faults, and `sizes` says how many
    tests may reveal one: up to 2 is hard, 8 moderate and 32 easy."""
    draw = random.Random(seed)
    tests, units = [f"t{number}" for number in range(160)], range(120)
    covered = [draw.sample(units, draw.randint(4, 30)) for _ in tests]
    write_table(folder / "tests.csv", "test,cost", [(t, draw.lognormvariate(0, 1)) for t in tests])
    places = [(unit, "m.py", unit + 1, f"f{unit // 4}") for unit in units]
    write_table(folder / "units.csv", "unit,file,line,function", places)
    (folder / "coverage.txt").write_text("".join(" ".join(map(str, c)) + "\n" for c in covered))
    usages = [(operation, draw.randint(1, 50)) for operation in "abcde"]
    write_table(folder / "operations.csv", "operation,probability", usages)
    uses = [(test, operation) for test in tests for operation in draw.sample("abcde", 2)]
    write_table(folder / "uses.csv", "test,operation", uses)
    changes, faults = [], []
    for version in versions:
        for number, unit in enumerate(draw.sample(units, 4)):
            changes.append((version, "m.py", unit + 1, "modified"))
            running_it_first = sorted(range(160), key=lambda test: unit not in covered[test])
            revealers = running_it_first[: draw.choice(sizes)]
            faults += [(f"{version}-{number}", tests[test], version) for test in revealers]
    write_table(folder / "changes.csv", "change,file,line,kind", changes)
    write_table(folder / "faults.csv", "fault,test,change", faults)
    return folder


def write_faults(folder, tests, faults):
    """A suite of `tests` tests without costs. `faults` gives the numbers of each one's tests."""
    write_table(folder / "tests.csv", "test", [[f"t{number}"] for number in range(tests)])
    rows = [(fault, f"t{test}") for fault, revealers in faults.items() for test in revealers]
    write_table(folder / "faults.csv", "fault,test", rows)
    return folder


def write_project(folder, files):
    for name, text in {"firstfail.toml": "", **files}.items():
        (folder / name).write_text(text)


def run_tests(folder, *options, code=0):
    call(folder, "run", *options, "--", sys.executable, "-m", "pytest", "-q", code=code)
