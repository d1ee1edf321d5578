"""Connects to firstfail as pytest starts, before any of the project's code is loaded."""

from __future__ import annotations

import json
import os
import signal
import sys
import time
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import pytest

from .configuration import configuration
from .link import Link
from .listing import Names
from .moved import pass_over_moved_code
from .ordering import Narrowing, Ordering
from .project import Project, printable
from .results import Results

_RUNS_NO_TESTS = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test")


def start() -> Callable[..., Any]:
    """Return the hook that adds our plugins, once pytest has a configuration to add them to."""
    session = json.loads(os.environ["FIRSTFAIL_SESSION"])
    link, project = Link(session["socket"]), Project(session["root"])
    names = Names(project)
    setting = {
        "description": printable(configuration()),
        "alters_code": sys.version_info < (3, 12),
    }
    request = link.ask("hello", setting)
    settings = {**session, **(request or {}), "started": time.time()}
    results = Results(link, names)

    def start_recording() -> object:
        from .recording import Recording

        results.recording = Recording(link, project, settings)
        return results.recording

    def follow(positions: dict[pytest.Item, int], plan: dict[str, Any]) -> None:
        if plan["record"] and results.recording is None:
            next(iter(positions)).config.pluginmanager.register(start_recording(), "firstfail-late")
        results.follow(positions, plan)

    plugins: list[object] = [results, Ordering(link, names, follow)]
    if request is not None:
        pass_over_moved_code()
        if not request["starts_late"]:
            plugins.append(start_recording())
    pending = [_Startup(link, session, plugins)]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
        if pending:
            pending.pop().register(early_config)
        yield

    return pytest_load_initial_conftests


class _Startup:
    def __init__(self, link: Link, session: dict[str, Any], plugins: list[object]) -> None:
        self._link, self._session, self._plugins = link, session, plugins

    def register(self, config: pytest.Config) -> None:
        options = config.known_args_namespace
        if any(getattr(options, name, False) for name in _RUNS_NO_TESTS):
            self._restore_environment()
            return
        plugins = [self, *self._plugins]
        if self._session["is_aside"]:
            from .aside import Aside

            plugins.append(Aside(config, self._session["is_serial"]))
        if self._session["only_files"] is not None:
            # An overdue scout is interrupted, and has to clean up in a shell's background job too.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            root = Path(self._session["root"])
            plugins.append(Narrowing([root / file for file in self._session["only_files"]]))
        for plugin in plugins:
            config.pluginmanager.register(plugin, f"firstfail-{type(plugin).__name__}")

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        folder = getattr(getattr(session.config, "cache", None), "_cachedir", None)
        if folder is not None and not hasattr(session.config, "workerinput"):
            for name in ("lastfailed", "nodeids", "stepwise"):
                self._link.send("state_file", printable(str(folder / "v" / "cache" / name)))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, None]:
        # pytest-xdist's controller runs no tests, and has to pass us on to its workers.
        if not session.config.pluginmanager.has_plugin("dsession"):
            self._restore_environment()
        yield

    def _restore_environment(self) -> None:
        """Tests, and the programs that they start, see what the bare command would show them."""
        os.environ.pop("FIRSTFAIL_SESSION", None)
        for name, (ours, joint) in self._session["additions"].items():
            value = os.environ.get(name, "")
            if value == ours:
                del os.environ[name]
            elif ours in value:
                os.environ[name] = value.replace(joint + ours, "").replace(ours + joint, "")
        sys.path[:] = [path for path in sys.path if path != self._session["plugin"]]
