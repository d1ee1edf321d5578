"""Runs a command, and times its first failure and its exit."""

import contextlib
import json
import os
import re
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# firstfail's line, pytest's with -v, and libtest's.
FAILURE = re.compile(r"^FAILED (.+)|^(\S+::.+?) (?:FAILED|ERROR)\b|^test (.+) \.\.\. FAILED")


@dataclass
class Watched:
    code: int
    seconds: float
    output: str
    failure: str | None
    failure_seconds: float
    """The time of the exit, if nothing failed."""

    @property
    def summary(self) -> Any:
        """The last line of `firstfail --format json run`."""
        return json.loads(self.output.splitlines()[-1])


def watch(
    command: list[str],
    folder: Path,
    env: dict[str, str],
    limit: float = 3600,
    pattern: re.Pattern[str] = FAILURE,
) -> Watched:
    start = time.perf_counter()
    child = subprocess.Popen(
        command,
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        # A new session would also leave the scheduling group, and the priority, of the benchmark.
        process_group=0,
    )

    def kill() -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)

    def may_fail(line: str) -> bool:
        """Spares the search on most of pytest's thousands of lines."""
        return pattern is not FAILURE or "E" in line

    timer = threading.Timer(limit, kill)
    timer.start()
    lines, failure, failed_at = [], None, None
    try:
        for line in child.stdout or ():
            lines.append(line)
            if failure is None and may_fail(line) and (match := pattern.search(line)):
                failure, failed_at = match[match.lastindex or 0], time.perf_counter()
        code = child.wait()
    finally:
        timer.cancel()
        kill()
    end = time.perf_counter()
    return Watched(code, end - start, "".join(lines), failure, (failed_at or end) - start)
