"""Line coverage on Python 3.12 and later, through `sys.monitoring`."""

from __future__ import annotations

import sys
from types import CodeType
from typing import TYPE_CHECKING

from .outline import is_function

if TYPE_CHECKING:
    from .recorder import Lines, Recorder

assert sys.version_info >= (3, 12)

# The ids that are not reserved for debuggers, coverage tools, profilers or optimizers.
_FREE_TOOLS = (4, 3)


class Monitor:
    """Each line reports once and then turns itself off, until the next `collect`."""

    def __init__(self, recorder: Recorder) -> None:
        monitoring, events = sys.monitoring, sys.monitoring.events
        tool = next(tool for tool in _FREE_TOOLS if monitoring.get_tool(tool) is None)
        self._tool = tool
        self._paths: dict[str, str | None] = {}
        self._hits: list[tuple[str, int]] = []
        paths, hit, disable = self._paths, self._hits.append, monitoring.DISABLE

        def on_start(code: CodeType, _offset: int) -> object:
            filename = code.co_filename
            if filename not in paths:
                paths[filename] = recorder.follows(filename)
            path = paths[filename]
            if path is None:
                return disable
            if is_function(code):
                monitoring.set_local_events(tool, code, events.LINE)
            elif code.co_name == "<module>" and _is_whole_file():
                recorder.module_started(path, code)
                monitoring.set_local_events(tool, code, events.PY_RETURN)
            return disable

        def on_line(code: CodeType, line: int) -> object:
            hit((code.co_filename, line))
            return disable

        def on_return(code: CodeType, _offset: int, _value: object) -> None:
            recorder.module_finished(paths[code.co_filename] or "")

        monitoring.use_tool_id(tool, "firstfail")
        monitoring.register_callback(tool, events.PY_START, on_start)
        monitoring.register_callback(tool, events.LINE, on_line)
        monitoring.register_callback(tool, events.PY_RETURN, on_return)
        monitoring.set_events(tool, events.PY_START)

    def catch_up(self, since: float) -> None:
        """Monitoring needs nothing done to code that is loaded already."""

    def collect(self, into: Lines) -> None:
        # Other threads go on appending, so only the hits that were seen are removed.
        hits = self._hits[:]
        del self._hits[: len(hits)]
        last: str | None = None
        lines: set[int] = set()
        for filename, line in hits:
            if filename is not last:
                last, lines = filename, into.setdefault(self._paths[filename] or "", set())
            lines.add(line)
        if hits:
            sys.monitoring.restart_events()

    def rest(self) -> None:
        sys.monitoring.set_events(self._tool, 0)


def _is_whole_file() -> bool:
    """Generated snippets are often compiled under the name of a real file."""
    frame = sys._getframe(2)
    is_at_top = frame.f_locals is frame.f_globals
    return is_at_top and frame.f_globals.get("__file__") == frame.f_code.co_filename
