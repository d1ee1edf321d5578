"""GNU make, with a case for each time that its suite calls it."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from . import captured
from .coverage import Coverage
from .operations import by_text
from .subject import Case, Subject, Uses, read

LEFT_OUT_SCRIPTS = [
    "features/output-sync",
    "features/parallelism",
    "misc/fopen-fail",
    "options/dash-l",
    "vms/library",
]
"""They sleep for seconds, exhaust a limit that the driver sets, or are for another system."""
_LEFT_OUT_TEXT = re.compile(r"\b(sleep|kill)\b")
_DRIVERS_FILE = re.compile(r"\.(mk|log|base|diff|run)(\.\d+)?$")


def _inputs(call: captured.Call) -> str:
    """The call's makefiles. Those of earlier calls, and their logs, are removed."""
    text = call.text("arguments") + call.text("environment")
    unused = [
        file
        for file in call.files()
        if "/files/work/" in str(file) and _DRIVERS_FILE.search(file.name)
    ]
    while named := [
        file for file in unused if re.search(rf"{re.escape(file.name)}(?![.\d])", text)
    ]:
        text += "".join(map(read, named))
        unused = [file for file in unused if file not in named]
    for file in unused:
        file.unlink()
    return text


def _cases(root: Path) -> Iterator[Case]:
    scripts = root / "tests/scripts"
    for script in sorted(str(path.relative_to(scripts)) for path in scripts.glob("*/*")):
        if script in LEFT_OUT_SCRIPTS:
            continue
        tests = shlex.quote(str(root / "tests"))
        driver = (
            f"ln -s {tests}/scripts .; perl {tests}/run_make_tests.pl -srcdir {tests}/.. {script}"
        )
        for number, call in enumerate(captured.calls(root, "make", driver), 1):
            (call.folder / "files/scripts").unlink(missing_ok=True)
            if _LEFT_OUT_TEXT.search(_inputs(call)) or call.has_future_files():
                print(f"left out, as it depends on the clock or on signals: {script}/{number}")
            else:
                yield call.keep(root, f"{script}/{number}", "make")


def _operations(root: Path, coverage: Coverage) -> Uses:
    calls = {test: captured.Call(root / "thesis/captured" / test) for test in coverage.tests}
    arguments = [(test, "\n".join(call.words("arguments"))) for test, call in calls.items()]
    makefiles = [(test, "\n".join(map(read, call.files()))) for test, call in calls.items()]
    directives = (
        "define|-?include|if(?:n?eq|n?def)|export|unexport|override|private|undefine|vpath|load"
    )
    functions = {
        f"function {name.removeprefix('func_')}": tests
        for name, tests in coverage.by_function().items()
        if name.startswith("func_") and name != "func_shell_base"
    }
    # Nearly every case names its makefile with -f.
    options = by_text(arguments, r"^(-[a-eg-zA-Z]|--[a-z-]+)")
    targets = by_text(makefiles, r"^\.[A-Z_]{4,}(?= *:(?!=))")
    return (
        functions
        | targets
        | by_text(makefiles, rf"^ *({directives}) ")
        | {f"option {name}": tests for name, tests in options.items()}
    )


_SOURCES = """ar arscan commands default dir expand file function getopt getopt1 guile hash implicit
job load loadapi main misc output posixos read remake remote-stub rule signame strcache variable
version vpath"""

MAKE = Subject(
    name="make",
    package="make-dfsg=4.3-4.1",
    setup="AUTOPOINT=true autoreconf -fi; ./configure -q --disable-nls --without-guile;"
    " make -s -C lib",
    program="make",
    sources=" ".join(f"src/{name}.c" for name in _SOURCES.split()),
    includes="-Isrc -Ilib -DLIBDIR='\"/usr/lib\"' -DINCLUDEDIR='\"/usr/include\"'"
    " -DLOCALEDIR='\"\"'",
    libraries="-Wl,--export-dynamic lib/libgnu.a -ldl",
    cases=_cases,
    operations=_operations,
    # A fault here could signal other processes.
    spared=("fatal_error_signal",),
    spawners=("child_execute_job",),
)
