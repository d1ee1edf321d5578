"""What a test does besides running the project's lines: reading files and starting programs."""

from __future__ import annotations

import atexit
import json
import os
import sys
import threading
from collections.abc import Iterator
from types import FrameType
from typing import Any

from .project import Project
from .recorder import Footprint, Recorder

VARIABLE = "FIRSTFAIL_CHILD"
_UNFOLLOWED_STARTS = {"os.system", "os.fork", "os.forkpty", "os.spawn", "os.exec"}
_WATCHED = {"open", "sqlite3.connect", "subprocess.Popen", "os.posix_spawn", *_UNFOLLOWED_STARTS}
# These open source files to run them or to quote them, which says nothing of the test.
_SOURCE_READERS = ("importlib", "_frozen_importlib", "tokenize", "coverage", "_firstfail")


class Effects:
    """A Python child leaves its own footprint in the spool. Any other makes its test opaque."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._busy = threading.local()
        self._started = 0
        self._spool = ""
        self._outlines: list[dict[str, Any]] = []
        self._list = os.listdir
        self.is_watching = True
        watched, on_event = _WATCHED, self._on_event

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in watched:
                on_event(event, arguments)

        sys.addaudithook(hook)

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_watching or getattr(self._busy, "flag", False):
            return
        caller = sys._getframe(1).f_back
        module = str(caller.f_globals.get("__name__")) if caller else ""
        if event == "subprocess.Popen":
            self._started += 1
        elif event in ("open", "sqlite3.connect"):
            self._busy.flag = True
            try:
                self._on_open(arguments, module, caller)
            finally:
                self._busy.flag = False
        elif module != "subprocess":
            self._recorder.current.opaque = True

    def _on_open(self, arguments: tuple[Any, ...], opener: str, frame: FrameType | None) -> None:
        name, flags = arguments[0], arguments[-1]
        is_overwritten = isinstance(flags, int) and flags & (os.O_WRONLY | os.O_TRUNC)
        if is_overwritten or not isinstance(name, (str, bytes, os.PathLike)):
            return
        name = os.fsdecode(name)
        if name.endswith(".py") and (
            self._recorder.is_loading or opener.startswith(_SOURCE_READERS)
        ):
            return
        path = self._recorder.project.relative(name)
        if path is not None:
            self._recorder.current.reads.add(path)
            self._note_opener(path, frame)

    def _note_opener(self, path: str, frame: FrameType | None) -> None:
        """Later tests may get the contents from a cache, without opening the file."""
        while frame is not None:
            source = self._recorder.project.relative(frame.f_code.co_filename)
            if source is not None and source.endswith(".py"):
                self._recorder.openings.setdefault(source, set()).add(frame.f_lineno)
                return
            if (
                str(frame.f_globals.get("__name__")).partition(".")[0]
                not in sys.stdlib_module_names
            ):
                break
            frame = frame.f_back
        # A library's cache, such as one of templates, is out of sight, so its users are unknown.
        self._recorder.load_time.reads.add(path)

    def follow_children(self, settings: dict[str, Any]) -> None:
        """Make Python children record, through a `sitecustomize` of ours."""
        self._spool = os.path.join(settings["spool"], str(os.getpid()))
        os.makedirs(self._spool, exist_ok=True)
        os.environ[VARIABLE] = json.dumps({**settings, "report_to": self._spool})
        paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        paths = [path for path in paths if path and path != settings["children"]]
        os.environ["PYTHONPATH"] = os.pathsep.join([settings["children"], *paths])

    def credit_children(self, footprint: Footprint) -> None:
        """Add the children that were started since the last call."""
        direct = 0
        for name in self._list(self._spool) if self._spool else ():
            report = self._take_report(os.path.join(self._spool, name))
            if report is None:
                footprint.opaque = True
                continue
            direct += report["parent"] == os.getpid()
            footprint.opaque |= report["footprint"]["opaque"]
            footprint.reads.update(report["footprint"]["reads"])
            for path, lines in report["footprint"]["lines"].items():
                footprint.lines.setdefault(path, set()).update(lines)
            self._outlines += report["outlines"]
        footprint.opaque |= direct < self._started
        self._started = 0

    def _take_report(self, path: str) -> Any:
        """None for a child that is still running, or was killed."""
        try:
            with open(path, encoding="utf-8") as file:
                os.remove(path)
                return json.load(file)
        except (OSError, ValueError):
            return None

    def new_outlines(self, known: set[str]) -> Iterator[dict[str, Any]]:
        """Those of this process and of its children."""
        yield from self._recorder.new_outlines(known)
        while self._outlines:
            outline = self._outlines.pop()
            if outline["path"] not in known:
                known.add(outline["path"])
                yield outline


def record_as_child() -> None:
    settings = json.loads(os.environ[VARIABLE])
    report = os.path.join(settings["report_to"], f"{os.getpid()}.json")
    open(report, "w").close()
    parent, own = os.getppid(), os.getpid()
    recorder = Recorder(Project(settings["root"]), settings["leave_alone"], settings["cache"])
    effects = Effects(recorder)
    effects.follow_children(settings)
    footprint = recorder.open()

    def write_report() -> None:
        effects.is_watching = False
        # The file is gone if the test ended first, and has been called opaque already.
        if os.getpid() != own or not os.path.exists(report):
            return
        recorder.close(footprint)
        effects.credit_children(footprint)
        footprint.reads |= recorder.load_time.reads
        # Before 3.12 a script runs without probes, so any change to it has to count.
        script = recorder.project.relative(
            getattr(sys.modules["__main__"], "__file__", None) or "/"
        )
        if script is not None and script not in footprint.modules:
            footprint.reads.add(script)
        outlines = list(effects.new_outlines(set()))
        with open(report, "w", encoding="utf-8") as file:
            body = {
                "parent": parent,
                "footprint": recorder.describe(footprint),
                "outlines": outlines,
            }
            json.dump(body, file)

    atexit.register(write_report)
