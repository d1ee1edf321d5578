"""What firstfail adds to a run in which nothing fails."""

from collections import defaultdict
from statistics import median

from . import faults
from .subjects import Subject
from .table import show


def measure(subject: Subject, repeats: int) -> None:
    """Each repeat makes its harmless edit on another fault's line, which tests are known to run."""
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    modes = {"serial": [], "-n 2": ["-p", "xdist.plugin", "-n", "2"]}

    def time(mode: str, case: str, command: list[str]) -> None:
        ran = subject.run(command)
        if ran.code:
            raise SystemExit(f"{subject.name}, {case}: not green\n{ran.output[-2000:]}")
        times[mode, case].append(ran.seconds)

    for fault in faults.draw(subject, repeats):
        subject.forget()
        if subject.is_crate:
            modes = {"threads": []}
            subject.run(subject.firstfail("record"))
            subject.run([*subject.command, "--no-run"])
        else:
            time("serial", "first run", subject.firstfail("run"))
        for mode, options in modes.items():
            time(mode, "bare", subject.command + options)
            time(mode, "no edit", subject.firstfail("run", *options))
        store = subject.root / ".firstfail" / "store.sqlite"
        unedited = store.read_bytes()
        with faults.applied(subject, faults.harmless(fault)):
            if subject.is_crate:
                subject.run([*subject.command, "--no-run"])
            for mode, options in modes.items():
                store.write_bytes(unedited)
                time(mode, "harmless edit", subject.firstfail("run", *options))

    rows = []
    for (mode, case), seconds in sorted(times.items(), reverse=True):
        ratios = [ours / bare for ours, bare in zip(seconds, times[mode, "bare"], strict=True)]
        rows.append([mode, case, median(seconds), median(ratios), min(ratios), max(ratios)])
    header = ["workers", "run", "seconds", "over bare", "least", "most"]
    show(f"{subject.name}: green runs, median of {repeats} repeats", header, rows)
