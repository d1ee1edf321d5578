"""grep and sed, whose suites share a framework."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from . import captured
from .coverage import Coverage
from .operations import by_label
from .subject import MAKE, Case, Subject, Uses, make_variable, read

_GREP_TABLES = {
    "bre": ("bre", "grep"),
    "ere": ("ere", "grep -E"),
    "spencer1": ("spencer1", "grep -E"),
    "spencer1-locale": ("spencer1", "LC_ALL=en_US.UTF-8 grep -E"),
}
SLOW_GREP_TESTS = [
    "backref-multibyte-slow",
    "big-hole",
    "big-match",
    "c-locale",
    "grep-dev-null-out",
    "hangul-syllable",
    "hash-collision-perf",
    "long-line-vs-2GiB-read",
    "long-pattern-perf",
    "many-regex-performance",
    "mb-non-UTF8-perf-Fw",
    "mb-non-UTF8-performance",
    "null-byte",
    "stack-overflow",
]
"""They take over a second, need gigabytes, or judge by the clock."""
SLOW_SED_TESTS = ["bug32082", "bug32271-2", "dc", "invalid-mb-seq-UMR", "newline-dfa-bug"]
"""They take over a second, or run under Valgrind."""
_PERL = 'perl -w -I"$srcdir/{0}" -MCoreutils -MCuSkip'


def _environment(folder: str, programs: str, version: str) -> str:
    """What Automake's harness sets."""
    return (
        f'export abs_top_builddir="$PWD" abs_top_srcdir="$PWD" abs_srcdir="$PWD/{folder}"'
        f" srcdir=. top_srcdir={'..' if folder == 'tests' else '.'}"
        " AWK=awk CC=gcc PERL=perl SHELL=/bin/sh"
        f" LOCALE_FR=none LOCALE_FR_UTF8=none LOCALE_JA=none PCRE_WORKS=0 MALLOC_PERTURB_=1"
        f" VERSION={version} PACKAGE_VERSION={version} CONFIG_HEADER=config.h"
        f' PATH="$PWD/{programs}:$PATH"\n'
        f"cd {folder}\n"
    )


def _grep_cases(root: Path) -> Iterator[Case]:
    environment = _environment("tests", "src", "3.8")
    environment += "export built_programs=grep PACKAGE_BUGREPORT=bug-grep@gnu.org\n"
    for script in make_variable(root / "tests", "TESTS"):
        if script in _GREP_TABLES:
            table, grep = _GREP_TABLES[script]
            for number, row in enumerate(read(root / f"tests/{table}.tests").split("\n"), 1):
                if len(cells := row.split("@")) == 3 and not row.startswith("#"):
                    status, pattern, text = map(shlex.quote, cells)
                    call = f"printf '%s\\n' {text} | {grep} -e {pattern} >/dev/null"
                    yield f"{script}/{number}", f'PATH="$PWD/src:$PATH"\n{call}\ntest $? = {status}'
        elif script.endswith(".pl"):
            yield script, f"{environment}exec {_PERL.format('.')} -M'CuTmpdir qw(test)' {script}"
        elif script not in SLOW_GREP_TESTS:
            yield script, f"{environment}exec sh ./{script} 9>&2"


def _sed_cases(root: Path) -> Iterator[Case]:
    environment = _environment(".", "sed", "4.9")
    environment += "export built_programs=sed PACKAGE_BUGREPORT=bug-sed@gnu.org\n"
    for script in map(Path, make_variable(root, "TESTS")):
        if script.suffix == ".pl":
            driver = f"srcdir=../..; {_PERL.format('testsuite')} ../../{script}"
            for call in captured.calls(root, "sed/sed", driver):
                # The driver keeps each case's files until its end, and names them after the case.
                name = call.output_name.removesuffix(".O")
                for file in call.files():
                    if not file.name.startswith(f"{name}.") and file.name not in call.words(
                        "arguments"
                    ):
                        file.unlink()
                yield call.keep(root, f"{script.stem}/{name}", "sed/sed", script.stem != "debug")
        elif script.stem not in SLOW_SED_TESTS:
            yield script.stem, f"{environment}exec sh {script} 9>&2"


def _grep_operations(root: Path, coverage: Coverage) -> Uses:
    return by_label(root, coverage, "main", "option {}")


def _sed_operations(root: Path, coverage: Coverage) -> Uses:
    options = by_label(root, coverage, "main", "option {}")
    return options | by_label(root, coverage, "execute_program", "command {}")


GREP = Subject(
    name="grep",
    package="grep=3.8-5",
    setup="./configure -q --disable-nls --disable-perl-regexp --without-included-regex;"
    f" {MAKE} -C lib; {MAKE} -C tests get-mb-cur-max",
    program="src/grep",
    # The matcher, `dfa.c`, was part of grep in the thesis's day.
    sources="lib/dfa.c src/dfasearch.c src/grep.c src/kwsearch.c src/kwset.c src/searchutils.c",
    includes="-I. -Ilib",
    libraries="lib/libgreputils.a",
    cases=_grep_cases,
    operations=_grep_operations,
)

SED = Subject(
    name="sed",
    package="sed=4.9-1+deb12u1",
    setup="./configure -q --disable-nls --disable-acl --without-selinux --without-included-regex;"
    f" {MAKE} --eval='.SECONDEXPANSION:' --eval='built: $$(BUILT_SOURCES)' built;"
    f" {MAKE} sed/libver.a testsuite/get-mb-cur-max testsuite/test-mbrtowc",
    program="sed/sed",
    sources=" ".join(
        f"sed/{name}.c"
        for name in ["compile", "debug", "execute", "mbcs", "regexp", "sed", "utils"]
    ),
    includes="-I. -Ilib -Ised -DLOCALEDIR='\"\"'",
    libraries="sed/libver.a lib/libsed.a",
    cases=_sed_cases,
    operations=_sed_operations,
    timeout="15s",
)
