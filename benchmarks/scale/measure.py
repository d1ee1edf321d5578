"""The time and peak memory of one process."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from ..subjects import FIRSTFAIL, REPOSITORY, WORK

HOME = WORK / "scale"
SHARED = Path(os.environ.get("FIRSTFAIL_SHARED", REPOSITORY.parent / "shared"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def once(command: list[str | Path], folder: Path = HOME, output: Path | None = None) -> Cost:
    with open(output or os.devnull, "wb") as sink:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=sink, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def firstfail(repeats: int, *words: str | Path, folder: Path = HOME) -> Cost:
    """The median time and the highest memory."""
    costs = [once([FIRSTFAIL, *words], folder) for _ in range(repeats)]
    return Cost(median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
