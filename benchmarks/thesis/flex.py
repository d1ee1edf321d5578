"""flex. A test generates a scanner, compiles it and runs it, and all three count as its time."""

import functools
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from .coverage import Coverage
from .operations import by_text
from .subject import MAKE, SHORTCUT, Case, Subject, Uses, make_variable, read, shell

_STEP = re.compile(r"(POSIXLY_CORRECT=1 )?\.\./src/flex |gcc |g\+\+ |\S+ \.\./build-aux/ylwrap ")
_DRY_RUN = f"{MAKE} -n -o Makefile -o ../src/flex V=1 LIBTOOL=libtool MAKE=true"


def _cases(root: Path) -> Iterator[Case]:
    """Each has the commands that the suite's Makefile would run for it."""
    folder = root / "tests"
    for test in make_variable(folder, "TESTS"):
        printed = shell(folder, f"{_DRY_RUN} {test}").split("\n")
        lines = (re.sub(r"^libtool .*--mode=link ", "", line) for line in printed)
        steps = list(dict.fromkeys(filter(_STEP.match, lines)))
        generation = [step for step in steps if "../src/flex " in step]
        rest = [step for step in steps if step not in generation]
        check = f"{_checker(folder, test.partition('.')[2])} ./{test}"
        # Many mutants make scanners loop, which a limit on CPU time ends sooner than a timeout.
        start, end = ["set -e", "ulimit -t 2", "cd tests"], ["ulimit -t 1", check]
        yield test, "\n".join([*start, *_generate(folder, generation), *rest, *end])


@functools.cache
def _checker(folder: Path, suffix: str) -> str:
    prefix = suffix and f"{suffix.upper()}_"
    names = [f"{prefix}LOG_COMPILER", f"AM_{prefix}LOG_FLAGS"]
    return shlex.join(word for name in names for word in make_variable(folder, name))


def _generate(folder: Path, steps: list[str]) -> list[str]:
    """`steps`, and a way out: if flex wrote the usual bytes, the rest would pass as usual."""
    if not steps:
        return []
    before = set(folder.iterdir())
    shell(folder, "\n".join(steps))
    outputs = shlex.join(sorted(path.name for path in set(folder.iterdir()) - before))
    usual = shell(folder, f"sha256sum {outputs}; rm {outputs}").strip()
    is_usual = f'[ "$(sha256sum {outputs})" = {shlex.quote(usual)} ]'
    return [f"rm -f {outputs}", *steps, f'if [ -n "${SHORTCUT}" ] && {is_usual}; then exit; fi']


def _operations(root: Path, coverage: Coverage) -> Uses:
    options, declared = [], []
    for test in coverage.tests:
        calls = re.findall(r"\.\./src/flex (.*)", read(root / f"thesis/cases/{test}.sh"))
        options.append((test, "\n".join(calls)))
        scanners = [root / "tests" / call.split()[-1] for call in calls]
        text = "\n".join(read(scanner) for scanner in scanners if ".l" in scanner.suffix)
        lines = re.findall(r"^%option(.*)", re.sub(r'".*?"', "", text), re.MULTILINE)
        declared.append((test, "\n".join(lines)))
    given = by_text(options, r"(?<!\S)(-[^o\s-]\w*|--[\w-]+)")
    # The suite turns off nearly the same things for every scanner.
    chosen = by_text(declared, r"(?<!\S)(?!no|warn|8bit)[\w+-]+")
    return {f"option {name}": tests for name, tests in given.items()} | {
        f"%option {name}": tests for name, tests in chosen.items()
    }


_SOURCES = """buf ccl dfa ecs filter gen main misc nfa options regex scanflags scanopt sym tables
tables_shared tblcmp yylex"""
_GENERATED = "flex-parse.o flex-skel.o flex-stage1scan.o"

FLEX = Subject(
    name="flex",
    package="flex=2.6.4-8.2",
    setup="./configure -q --disable-nls --disable-shared --disable-bootstrap"
    f" --disable-dependency-tracking CPPFLAGS=-D_GNU_SOURCE; {MAKE} -C src {_GENERATED}",
    program="src/flex",
    sources=" ".join(f"src/{name}.c" for name in _SOURCES.split()),
    includes="-Isrc -D_GNU_SOURCE -DLOCALEDIR='\"\"'",
    libraries=" ".join(f"src/{name}" for name in _GENERATED.split()) + " -lm",
    cases=_cases,
    operations=_operations,
    timeout="40s",
)
