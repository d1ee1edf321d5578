"""A subject's suite folder, from `firstfail trial`."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
from typing import Any

from ..subjects import FIRSTFAIL
from . import edits
from .coverage import Coverage
from .operations import write_profile
from .subject import HOME, SHORTCUT, Subject, write

VERSIONS = 5
FIRST_MUTANTS = 40
FURTHER_MUTANTS = 10
HARMLESS_EDITS = 10
"""In each version."""
SUITES = HOME / "suites"
_CONFINED = ["unshare", "--map-current-user", "--pid", "--fork", "--mount-proc", "--kill-child"]
"""A mutant of make can signal every process that it sees, so it sees only the trial's."""


def seed_faults(subject: Subject, wanted: int) -> None:
    """Deals mutants to the versions in turn, until `wanted` of them are faults."""
    patches = subject.home / "patches"
    if not (subject.home / "trial/tests.csv").exists():
        patches.mkdir(exist_ok=True)
        _trial(subject)
    coverage = Coverage(subject.home / "trial")
    for version in range(1, VERSIONS + 1):
        comments = edits.harmless(subject, coverage, version, HARMLESS_EDITS)
        _add_patch(subject, f"v{version}/harmless", comments, set())
    count = max(FIRST_MUTANTS, len(list(patches.glob("*/mutant-*"))))
    for number, mutant in enumerate(edits.mutants(subject, coverage), 1):
        name = f"v{(number - 1) % VERSIONS + 1}/mutant-{number:03}"
        _add_patch(subject, name, [mutant], edits.reaching(subject.root, coverage, mutant))
        if number == count:
            if _trial(subject)["faults"] >= wanted:
                return
            count += FURTHER_MUTANTS
    raise SystemExit(f"{subject.name} has too few mutants for {wanted} faults")


def _add_patch(subject: Subject, name: str, own: list[edits.Edit], reaching: set[str]) -> None:
    write(subject.home / f"patches/{name}.patch", edits.patch(subject.root, own))
    sources = (edits.edited(subject.root, file, own) for file in subject.sources.split())
    digest = hashlib.sha256(os.fsencode("".join(map("".join, sources)))).hexdigest()
    write(subject.home / "reached" / digest, f"reached={shlex.quote(' '.join(sorted(reaching)))}")


def take_times(subject: Subject) -> None:
    """Times the tests, and completes the suite folder."""
    _trial(subject, is_timed=True)
    suite = SUITES / subject.name
    shutil.rmtree(suite, ignore_errors=True)
    shutil.copytree(subject.home / "trial", suite)
    coverage = Coverage(suite)
    write_profile(suite, coverage.tests, subject.operations(subject.root, coverage))


def last_result(subject: Subject) -> Any:
    return json.loads((subject.home / "trial.json").read_text())


def _trial(subject: Subject, is_timed: bool = False) -> Any:
    command = [
        *_CONFINED,
        FIRSTFAIL,
        "--format=json",
        "trial",
        "--patches=../patches",
        "--out=../trial",
    ]
    command += ["--work=../work", "--affected", "--skip-trivial", f"--timeout={subject.timeout}"]
    command += ["--retime"] * is_timed
    env = {"PATH": os.environ["PATH"], SHORTCUT: "" if is_timed else str(subject.home / "reached")}
    done = subprocess.run(command, cwd=subject.root, env=env, stdout=subprocess.PIPE, check=True)
    (subject.home / "trial.json").write_bytes(done.stdout)
    return last_result(subject)
