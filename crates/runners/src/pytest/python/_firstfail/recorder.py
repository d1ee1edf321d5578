"""Footprints: the lines that a stretch of a run executed, and the files that it read."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any, Protocol

from .outline import compiled, load_time_lines, outline
from .project import Project

Lines = dict[str, set[int]]


class Footprint:
    def __init__(self) -> None:
        self.lines: Lines = {}
        self.reads: set[str] = set()
        self.modules: set[str] = set()
        """Files whose top-level code ran."""
        self.opaque = False
        """Something ran that could not be followed, such as another program."""

    def add(self, other: Footprint) -> None:
        for path, lines in other.lines.items():
            self.lines.setdefault(path, set()).update(lines)
        self.reads |= other.reads
        self.modules |= other.modules
        self.opaque |= other.opaque


class Tracer(Protocol):
    def catch_up(self, since: float) -> None:
        """Also trace the code that was loaded between that time and now."""

    def collect(self, into: Lines) -> None:
        """Add the lines that ran since the last call, and watch for them again."""

    def rest(self) -> None:
        """Nothing more will be collected."""


class Recorder:
    """Credits what happens to the innermost open footprint; before the tests, to load time."""

    def __init__(self, project: Project, leave_alone: list[str], cache: str) -> None:
        self.project = project
        self.load_time = Footprint()
        self.openings: Lines = {}
        """Lines at which the project's code opened one of its files."""
        self._leave_alone = set(leave_alone)
        self._open = [self.load_time]
        self._imports: dict[str, Footprint] = {}
        self._modules: dict[str, CodeType] = {}
        self._unreported: dict[str, str] = {}
        self._followed: set[str] = set()
        self._tracer = _start_tracer(self, cache)

    @property
    def current(self) -> Footprint:
        return self._open[-1]

    @property
    def is_loading(self) -> bool:
        return self.current is self.load_time or bool(self._imports)

    def follows(self, filename: str) -> str | None:
        """The project's path for source code that should be traced."""
        if not filename.endswith(".py"):
            return None
        path = self.project.relative(filename)
        if path is None and (neighbour := self.project.neighbour(filename)):
            self.load_time.reads.add(neighbour)
        if path is not None and path in self._leave_alone:
            # Whoever uses it is unknown, so it counts for everyone.
            self.load_time.reads.add(path)
            return None
        if path is not None and path not in self._followed:
            self._followed.add(path)
            self._unreported[path] = filename
        return path

    def catch_up(self, since: float) -> None:
        """For a recorder that starts after the project's code was loaded."""
        self._tracer.catch_up(since)

    def finish_loading(self) -> None:
        """From here on, what happens outside any footprint is dropped."""
        self._tracer.collect(self.load_time.lines)
        self._open = [Footprint()]

    def take_load_time(self) -> Footprint:
        """What is new since the last call."""
        taken, self.load_time = self.load_time, Footprint()
        return taken

    def open(self) -> Footprint:
        self._tracer.collect(self.current.lines)
        self._open.append(Footprint())
        return self.current

    def close(self, footprint: Footprint) -> None:
        """Also closes what an exception left open inside it."""
        self._tracer.collect(self.current.lines)
        while footprint in self._open:
            inner = self._open.pop()
            for path in [path for path, opened in self._imports.items() if opened is inner]:
                self.load_time.add(self._imports.pop(path))
            if inner is not footprint:
                self.current.add(inner)

    def module_started(self, path: str, code: CodeType) -> None:
        # What an import does inside a test lasts for all later tests.
        if self.current is not self.load_time and path not in self._imports:
            self._imports[path] = self.open()
        self._modules[path] = code
        self.current.modules.add(path)

    def module_finished(self, path: str) -> None:
        footprint = self._imports.get(path)
        if footprint is not None:
            self.close(footprint)
            self.current.add(footprint)

    def rest(self) -> None:
        self._tracer.rest()

    def new_outlines(self, known: set[str]) -> Iterator[dict[str, Any]]:
        """Outlines of the modules loaded since the last call, but for the `known`."""
        while self._unreported:
            path, filename = self._unreported.popitem()
            if path not in known and (code := self._modules.get(path) or compiled(filename)):
                known.add(path)
                yield {"path": path, "functions": outline(code)}

    def describe(self, footprint: Footprint) -> dict[str, Any]:
        for path in footprint.modules & self._modules.keys():
            footprint.lines.setdefault(path, set()).update(load_time_lines(self._modules[path]))
        return {
            "lines": {path: list(lines) for path, lines in footprint.lines.items()},
            "reads": list(footprint.reads),
            "opaque": footprint.opaque,
        }


def _start_tracer(recorder: Recorder, cache: str) -> Tracer:
    if sys.version_info >= (3, 12):
        from .monitor import Monitor

        return Monitor(recorder)
    else:
        from .probes import Probes

        return Probes(recorder, cache)
