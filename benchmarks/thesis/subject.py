"""A Debian source package, set up as a project with a custom runner."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ..subjects import WORK
from .coverage import Coverage

HOME = WORK / "thesis"
HARNESS = Path(__file__).parent / "harness"
MAKE = "make -s ACLOCAL=true AUTOCONF=true AUTOHEADER=true AUTOMAKE=true"
"""Debian's patches leave generated files looking outdated."""
SHORTCUT = "THESIS_SHORTCUT"
"""Set while faults are tried, and not while tests are timed. It names a folder that has, by a
digest of the patched sources, the tests that reach each patch."""
_SETTINGS = """[runner]
build = ["sh", "thesis/build.sh", "plain"]
list = ["cat", "thesis/tests"]
run = ["sh", "thesis/run.sh", "{test}"]
record = ["sh", "thesis/run.sh", "{test}", "covered"]
skip-codes = [77]
coverage = "gcov"
"""

Case = tuple[str, str]
"""A test's id, and shell commands that run it from the subject's root."""
Uses = dict[str, set[str]]
"""The tests that use each operation."""


@dataclass(frozen=True)
class Subject:
    name: str
    package: str
    """As `apt-get source` takes it."""
    setup: str
    """Shell commands that configure it, and build all that the tests need but the program."""
    program: str
    sources: str
    """The files that the program is compiled from, and that coverage is taken of."""
    includes: str
    libraries: str
    cases: Callable[[Path], Iterable[Case]]
    operations: Callable[[Path, Coverage], Uses]
    spared: tuple[str, ...] = ()
    """Functions that get no faults."""
    spawners: tuple[str, ...] = ()
    """Functions whose mutants are drawn and dropped, as they can start processes without end."""
    timeout: str = "30s"

    @property
    def home(self) -> Path:
        return HOME / self.name

    @property
    def root(self) -> Path:
        return self.home / "project"

    def prepare(self) -> None:
        if not (self.home / "configured").exists():
            self._configure()
        if not (self.root / "thesis/tests").exists():
            self._add_harness()

    def _configure(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir(parents=True)
        shell(
            self.home,
            f"apt-get source --download-only {self.package}; dpkg-source -x *.dsc project",
        )
        shell(self.root, f"export CFLAGS='-O0 -w' CXXFLAGS='-O0 -w'; {self.setup}")
        (self.home / "configured").touch()

    def _add_harness(self) -> None:
        harness = self.root / "thesis"
        shutil.copytree(HARNESS, harness, dirs_exist_ok=True)
        settings = {
            "PROGRAM": self.program,
            "SOURCES": self.sources,
            "INCLUDES": self.includes,
            "LIBRARIES": self.libraries,
        }
        (harness / "settings.mk").write_text("".join(f"{k} = {v}\n" for k, v in settings.items()))
        (self.root / "firstfail.toml").write_text(_SETTINGS)
        # What builds and tests write is then no change to the project.
        kept = "".join(f"!/{path}\n" for path in self.sources.split())
        for ignore in self.root.rglob(".gitignore"):
            ignore.unlink()
        (self.root / ".gitignore").write_text(f"*\n!*/\n!/thesis/tests\n{kept}")
        # The tests ask for a UTF-8 locale by this name, and every Debian has the other.
        shell(harness, "mkdir -p locales; ln -sfn /usr/lib/locale/C.utf8 locales/en_US.UTF-8")
        shell(self.root, "sh thesis/build.sh plain")
        cases = dict(self.cases(self.root))
        for test, commands in cases.items():
            write(harness / "cases" / f"{test}.sh", commands + "\n")
        (harness / "tests").write_text("".join(f"{test}\n" for test in cases))


def shell(folder: Path, commands: str, check: bool = True) -> str:
    env = {"PATH": os.environ["PATH"], "LC_ALL": "C"} | {
        name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")
    }
    done = subprocess.run(
        ["sh", "-ec", commands],
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if check and done.returncode:
        raise SystemExit(f"`{commands}` failed in {folder}:\n{os.fsdecode(done.stderr[-3000:])}")
    return os.fsdecode(done.stdout)


def make_variable(folder: Path, name: str) -> list[str]:
    return shell(folder, f"{MAKE} -o Makefile --eval='print: ; @echo $({name})' print").split()


def read(path: Path) -> str:
    """Any bytes survive this and `write`."""
    return os.fsdecode(path.read_bytes())


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.fsencode(text))
