"""Reports each test's verdict and time, and stops when told to."""

from __future__ import annotations

import time
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from .link import Link
from .listing import Names

if TYPE_CHECKING:
    from .recording import Recording

Wrapper = Generator[None, Any, None]


class Results:
    def __init__(self, link: Link, names: Names) -> None:
        self._link, self._names = link, names
        self.recording: Recording | None = None
        # Held here, where libraries that freeze time do not look.
        self._clock = time.perf_counter
        self._positions: dict[pytest.Item, int] = {}
        self._by_node_id: dict[str, int] = {}
        self._outcomes: dict[int, set[str]] = {}
        self._running: pytest.Item | None = None
        self._may_stop = False
        self._shared_seconds = 0.0
        self._teardowns: dict[object, tuple[str, float, float]] = {}

    def follow(self, positions: dict[pytest.Item, int], plan: dict[str, Any]) -> None:
        self._positions, self._may_stop = positions, plan["may_stop"]
        self._by_node_id = {item.nodeid: position for item, position in positions.items()}
        if self.recording:
            self.recording.follow(plan)

    @pytest.hookimpl(tryfirst=True, specname="pytest_runtest_protocol")
    def pytest_runtest_protocol_unless_stopped(self, item: pytest.Item) -> bool | None:
        """Passing over the rest leaves pytest's exit code and summary true, under xdist too."""
        return True if item in self._positions and item is not self._running else None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        position = self._positions.get(item)
        if position is None or self._link.told_to_stop():
            yield
            return
        self._link.send("started", position)
        self._running, self._shared_seconds = item, 0.0
        if self.recording:
            self.recording.test_started(position)
        start = self._clock()
        outcome = yield
        seconds = self._clock() - start - self._shared_seconds
        self._running = None
        footprint = self.recording.test_finished() if self.recording else None
        # After Ctrl-C or `pytest.exit`, a test that has not failed has no verdict.
        if outcome.excinfo is None or "failed" in self._outcomes.get(position, ()):
            self._finish(position, seconds, footprint)
        if position not in self._outcomes or outcome.excinfo is not None:
            self._link.send("abandoned", position)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_running = self._running is not None and self._running.nodeid == report.nodeid
        position = self._by_node_id.get(report.nodeid)
        if is_running and self._running is not None:
            position = self._positions[self._running]
        if position is None:
            return
        outcomes = self._outcomes.setdefault(position, set())
        if report.failed and "failed" not in outcomes:
            # Waiting for the answer keeps the next test from starting after a stop.
            self._link.ask("failed", position)
        # An expected failure ran, and is as good as a pass.
        outcome = "passed" if report.skipped and hasattr(report, "wasxfail") else report.outcome
        if outcome != "passed" or report.when == "call" or hasattr(report, "wasxfail"):
            outcomes.add(outcome)
        # Some plugins run tests in a loop of their own.
        if report.when == "teardown" and not is_running:
            self._finish(position, report.duration, None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        """As under pytest's own -x, the last test tears down what it shares, and reports errors."""
        if self._may_stop and item in self._positions:
            self._link.ask("tearing_down", self._positions[item])
            if self._link.told_to_stop():
                item.session._setupstate.teardown_exact(None)

    def _finish(self, position: int, seconds: float, footprint: dict[str, Any] | None) -> None:
        outcomes = self._outcomes.get(position)
        if outcomes is None:
            return
        meanings = {"failed": "fail", "rerun": "flaky", "passed": "pass"}
        status = next((meanings[outcome] for outcome in meanings if outcome in outcomes), "skip")
        result = {"status": status, "seconds": max(seconds, 0), "footprint": footprint}
        self._link.send("finished", {"test": position, **result})

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        """A shared fixture's time belongs to its group, not to the test that came first."""
        if fixturedef.scope == "function" or self._running is None:
            yield
            return
        name = self._names.setup(self._running, fixturedef)
        start, shared_before = self._clock(), self._shared_seconds
        yield
        seconds = self._clock() - start - (self._shared_seconds - shared_before)
        self._shared_seconds += seconds
        fixturedef.addfinalizer(
            lambda: self._teardowns.update({fixturedef: (name, seconds, self._clock())})
        )

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        if fixturedef in self._teardowns:
            name, setup_seconds, start = self._teardowns.pop(fixturedef)
            seconds = self._clock() - start
            self._shared_seconds += seconds
            self._link.send("setup", {"name": name, "seconds": setup_seconds + seconds})
