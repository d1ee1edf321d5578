"""A side pass runs beside or after the user's own, and must leave no report of its own."""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import Any

import pytest

_SILENCED: dict[str, Any] = {
    "xmlpath": None,
    "htmlpath": None,
    "json_report": False,
    "report_log": None,
    "allure_report_dir": None,
    "store_durations": False,
    "benchmark_json": None,
    "benchmark_autosave": None,
    "pastebin": None,
    "log_file": os.devnull,
    # pytest empties this folder when it starts.
    "basetemp": None,
    "cacheclear": False,
    "usepdb": False,
    "trace": False,
    "tbstyle": "no",
    "no_cov": True,
    "no_summary": True,
}
_SERIAL: dict[str, Any] = {"numprocesses": 0, "dist": "no", "distload": False, "tx": []}
_RUN_STATE = ("cache/lastfailed", "cache/nodeids", "cache/stepwise")


class Aside:
    def __init__(self, early_config: pytest.Config, is_serial: bool) -> None:
        self._options = {**_SILENCED, **(_SERIAL if is_serial else {})}
        # pytest-cov starts before the options are final.
        self._override(early_config.known_args_namespace)

    def _override(self, options: Any) -> None:
        vars(options).update({k: v for k, v in self._options.items() if hasattr(options, k)})

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        # A worker's temporary folder comes from its controller.
        if hasattr(config, "workerinput"):
            del self._options["basetemp"]
        self._override(config.option)
        yield

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        cache: Any = getattr(session.config, "cache", None)
        if cache is not None:
            save = cache.set
            cache.set = lambda key, value: None if key in _RUN_STATE else save(key, value)
