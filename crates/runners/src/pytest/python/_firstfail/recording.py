"""Takes the footprints of the tests that firstfail asks for."""

from __future__ import annotations

import sys
from collections.abc import Generator
from typing import Any

import pytest

from .effects import Effects
from .link import Link
from .project import Project
from .recorder import Footprint, Recorder


class Recording:
    def __init__(self, link: Link, project: Project, settings: dict[str, Any]) -> None:
        self._link, self._settings = link, settings
        self._recorder = Recorder(project, settings["leave_alone"], settings["cache"])
        self._effects = Effects(self._recorder)
        self._outlined = set(settings["outlined"])
        self._wanted: set[int] = set()
        self._test: Footprint | None = None
        self._used_fixtures: list[object] = []
        self._fixtures: dict[object, Footprint] = {}
        self._has_reported = False
        if settings["starts_late"]:
            self._recorder.catch_up(settings["started"])
        else:
            for module in list(sys.modules.values()):
                self._note_load_time_read(getattr(module, "__dict__", {}).get("__file__"))

    def _note_load_time_read(self, file: object) -> None:
        path = self._recorder.project.relative(str(file)) if file else None
        if path is not None:
            self._recorder.load_time.reads.add(path)

    def pytest_configure(self, config: pytest.Config) -> None:
        self._note_load_time_read(config.inipath)

    def follow(self, plan: dict[str, Any]) -> None:
        self._wanted = set(plan["record"])
        self._effects.credit_children(self._recorder.load_time)
        self._recorder.finish_loading()
        if self._wanted:
            self._effects.follow_children(self._settings)
        else:
            self._rest()

    def test_started(self, position: int) -> None:
        self._effects.is_watching = position in self._wanted
        if position in self._wanted:
            self._wanted.remove(position)
            self._effects.credit_children(Footprint())
            self._test = self._recorder.open()

    def _rest(self) -> None:
        """No further test is recorded."""
        self._effects.is_watching = False
        self._recorder.rest()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        """A shared fixture runs once, and counts for every test that uses it."""
        if fixturedef.scope == "function" or (self._test is None and not self._wanted):
            yield
            return
        self._effects.credit_children(self._recorder.current)
        footprint = self._fixtures[fixturedef] = self._recorder.open()
        self._effects.is_watching = True
        yield
        self._effects.is_watching = self._test is not None
        self._recorder.close(footprint)
        self._effects.credit_children(footprint)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        fixtures = getattr(getattr(item, "_request", None), "_fixture_defs", {})
        self._used_fixtures = list(fixtures.values())

    def test_finished(self) -> dict[str, Any] | None:
        footprint, self._test = self._test, None
        if footprint is None:
            return None
        self._recorder.close(footprint)
        self._effects.credit_children(footprint)
        for fixture in self._used_fixtures:
            if fixture in self._fixtures:
                footprint.add(self._fixtures[fixture])
        self._used_fixtures = []
        if not self._wanted:
            self._rest()
        if not self._has_reported:
            self._report_load_time()
        self._send_outlines()
        return self._recorder.describe(footprint)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        self._effects.is_watching = False
        if self._has_reported:
            self._report_load_time()

    def _send_outlines(self) -> None:
        for outline in self._effects.new_outlines(self._outlined):
            self._link.send("outline", outline)

    def _report_load_time(self) -> None:
        """Sent early as well as at the end, since a crash must not leave footprints without it."""
        self._has_reported = True
        self._send_outlines()
        self._link.send("load_time", self._recorder.describe(self._recorder.take_load_time()))
        openings = self._recorder.openings
        self._link.send("openings", {path: list(lines) for path, lines in openings.items()})
