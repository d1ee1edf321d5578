"""The wait for the first failure, beside pytest-testmon and pytest-ranking."""

import shutil
import time
from collections.abc import Callable
from statistics import median

from . import faults
from .subjects import Subject
from .table import show
from .watch import Watched

_STATE = (".firstfail", ".pytest_cache", ".testmondata", ".testmondata-shm", ".testmondata-wal")
_PLUGINS = {
    "pytest-testmon": ["-p", "testmon.pytest_testmon", "--testmon"],
    "pytest-ranking": ["-p", "pytest_ranking.plugin", "--rank", "--rank-weight=1-1-1"],
}


class _Learned:
    """What each tool knew after one green run. Every measurement starts from there."""

    def __init__(self, subject: Subject, commands: dict[str, list[str]]) -> None:
        self._subject = subject
        subject.forget()
        for tool, command in commands.items():
            self._remove()
            green = subject.run(command)
            if green.code:
                raise SystemExit(f"{tool} fails with no fault:\n{green.output[-2000:]}")
            saved = subject.home / "learned" / tool
            shutil.rmtree(saved, ignore_errors=True)
            saved.mkdir(parents=True)
            for name in _STATE:
                if (subject.root / name).exists():
                    (subject.root / name).rename(saved / name)
        self._time = time.time()

    def _remove(self) -> None:
        for path in (self._subject.root / name for name in _STATE):
            shutil.rmtree(path, ignore_errors=True)
            path.unlink(missing_ok=True)

    def restore(self, tool: str) -> None:
        self._remove()
        if (saved := self._subject.home / "learned" / tool).exists():
            shutil.copytree(saved, self._subject.root, dirs_exist_ok=True)
        # Like the others, firstfail has to compile the edited file each time.
        for path in self._subject.cache.glob("firstfail/*/*"):
            if path.is_file() and path.stat().st_mtime > self._time:
                path.unlink()


def measure(subject: Subject, count: int, repeats: int) -> None:
    drawn = faults.draw(subject, count)
    peers = {tool: [*subject.command, "-v", *options] for tool, options in _PLUGINS.items()}
    learned = _Learned(subject, {**peers, "firstfail": subject.firstfail("run", "-v")})
    tools = {tool: [*command, "-x"] for tool, command in peers.items()}
    tools["firstfail"] = subject.firstfail("run -x", "-v")

    def attempt(fault: faults.Fault, tool: str, command: list[str]) -> Watched:
        learned.restore(tool)
        with faults.applied(subject, fault):
            return subject.run(command, subject.patience)

    rounds: list[dict[str, list[Watched]]] = []
    for _ in range(repeats):
        rounds.append({tool: [] for tool in ["alone", *tools]})
        for fault in drawn:
            alone = [subject.command[0], "-x", "-v", fault.failing_test]
            for tool, command in {"alone": alone, **tools}.items():
                rounds[-1][tool].append(attempt(fault, tool, command))
    affected = subject.firstfail("run -x --affected")
    misses = sum(not attempt(fault, "firstfail", affected).code for fault in drawn)
    _report(subject, drawn, rounds)
    print(f"Faults that --affected missed: {misses} of {count}")


def _report(
    subject: Subject, drawn: list[faults.Fault], rounds: list[dict[str, list[Watched]]]
) -> None:
    tools = list(rounds[0])
    rows = []
    for index, fault in enumerate(drawn):
        waits = [median(run[tool][index].failure_seconds for run in rounds) for tool in tools]
        first = rounds[0]["firstfail"][index].summary["first_failure"]
        rows.append([fault, *waits, first["rank"] if first else "none"])
    show(f"{subject.name}: seconds until a failure is printed", ["fault", *tools, "rank"], rows)

    def total(tool: str, time_of: Callable[[Watched], float]) -> float:
        return median(sum(map(time_of, run[tool])) for run in rounds)

    def figures(tool: str) -> tuple[float, float, float]:
        printed, alone = (total(name, lambda run: run.failure_seconds) for name in (tool, "alone"))
        return printed, printed - alone, total(tool, lambda run: run.seconds)

    _, our_excess, our_exit = figures("firstfail")
    rows = []
    for tool in tools[1:]:
        printed, excess, exited = figures(tool)
        missed = sum(not run.code for run in rounds[0][tool])
        rows.append([tool, printed, excess, our_excess / excess, exited, our_exit / exited, missed])
    header = ["tool", "printed", "less alone", "ours / it", "exited", "ours / it", "missed"]
    show(f"{subject.name}: summed over the faults, median of {len(rounds)} repeats", header, rows)
