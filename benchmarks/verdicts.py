"""The tests that run and their verdicts, beside the bare command's, clean and broken."""

import contextlib
import re
from pathlib import Path
from xml.etree import ElementTree

from . import faults
from .subjects import Subject
from .table import show
from .watch import Watched

_LIBTEST = re.compile(r"^test (.+) \.\.\. (ok|FAILED|ignored)", re.MULTILINE)
# Some ids hold an address or the time.
_VOLATILE = re.compile(r"0x[0-9a-f]+|\d\d:\d\d:\d\d(\.\d+)?")


def _verdicts(subject: Subject, ran: Watched, report: Path) -> list[tuple[str, str]]:
    """From the runner's own report or output."""
    if subject.is_crate:
        return sorted(_LIBTEST.findall(ran.output))
    cases = ElementTree.parse(report).iter("testcase")
    return sorted(
        (
            _VOLATILE.sub("", f"{case.get('classname')} {case.get('name')}"),
            " ".join(part.tag for part in case if part.tag in ("failure", "error", "skipped")),
        )
        for case in cases
    )


def measure(subject: Subject, count: int) -> None:
    report = subject.home / "report.xml"
    options = [] if subject.is_crate else ["-v", f"--junitxml={report}"]
    store = subject.root / ".firstfail" / "store.sqlite"
    drawn = faults.draw(subject, count)
    subject.forget()
    learned = b""
    rows: list[list[object]] = []
    for fault in [None, *drawn]:
        with faults.applied(subject, fault) if fault else contextlib.nullcontext():
            if subject.is_crate:
                subject.run([*subject.command, "--no-run"])
            bare = subject.run(subject.command + options)
            expected = _verdicts(subject, bare, report)
            report.unlink(missing_ok=True)
            verb = "record" if subject.is_crate and not fault else "run"
            ours = subject.run(subject.firstfail(verb, *options))
            is_same = (_verdicts(subject, ours, report), ours.code) == (expected, bare.code)
            (subject.home / f"verdicts-{len(rows)}.txt").write_text(bare.output + ours.output)
            learned = learned or store.read_bytes()
            row: list[object] = [fault or "none", len(expected), "same" if is_same else "DIFFERENT"]
            if fault:
                store.write_bytes(learned)
                affected = subject.run(subject.firstfail("run --affected", *options))
                first = ours.summary["first_failure"] or {}
                row += [bare.failure_seconds, ours.failure_seconds, first.get("rank")]
                row.append("caught" if _is_caught(fault, affected) else "MISSED")
            store.write_bytes(learned)
            rows.append(row)
    header = ["fault", "tests", "verdicts", "bare wait", "our wait", "rank", "--affected"]
    show(f"{subject.name}: verdicts", header, rows)


def _is_caught(fault: faults.Fault, ran: Watched) -> bool:
    """The fault's own test has to fail, since some projects have others that always do."""
    name = fault.failing_test.partition(" - ")[0]
    return any(name in line and re.search("FAILED|ERROR", line) for line in ran.output.splitlines())
