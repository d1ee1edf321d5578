"""Lists the tests, and puts them in the order that firstfail answers with."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pytest

from . import listing
from .link import Link
from .listing import Names

Follow = Callable[[dict[pytest.Item, int], dict[str, Any]], None]


class Ordering:
    def __init__(self, link: Link, names: Names, follow: Follow) -> None:
        self._link, self._names, self._follow = link, names, follow
        self._filtered_out: list[str] = []
        self._has_errors = False
        self._clock = time.perf_counter
        self._start = self._clock()

    def pytest_sessionstart(self) -> None:
        self._start = self._clock()

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        self._filtered_out += [self._names.id(item) for item in items if hasattr(item, "path")]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._has_errors |= report.failed

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Only pytest-xdist's controller knows how it deals tests."""
        option = node.config.option
        node.workerinput["firstfail_dealing"] = (option.dist, getattr(option, "maxschedchunk", 0))

    # Other plugins sort in `pytest_collection_modifyitems`. This hook comes after all of them.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Any:
        self._reorder(session, session.config)
        yield

    def _reorder(self, session: pytest.Session, config: pytest.Config) -> None:
        items = list(session.items)
        is_narrowed = config.getoption("lf", False) or any("::" in arg for arg in config.args)
        description = {
            "tests": listing.describe(items, config, self._names),
            "filtered_out": self._filtered_out,
            "has_whole_containers": not is_narrowed and not self._has_errors,
            "loading_seconds": 0 if _cleans_up_session(config) else self._clock() - self._start,
            "retries_crashes": bool(config.getoption("reruns", 0))
            and hasattr(config, "workerinput"),
            "has_errors": self._has_errors,
            "stops_at_failure": config.getoption("maxfail", 0) == 1,
            "workers": listing.workers(config, len(items)),
        }
        plan = self._link.ask("listing", description)
        if plan is None:
            return
        kept = set(plan["order"])
        left_out = [item for position, item in enumerate(items) if position not in kept]
        session.items[:] = [items[position] for position in plan["order"]]
        if left_out:
            config.hook.pytest_deselected(items=left_out)
        self._follow({items[position]: position for position in plan["order"]}, plan)


def _cleans_up_session(config: pytest.Config) -> bool:
    """A scout's end would take away what the project's hooks made for the main run."""
    hooks = (config.hook.pytest_sessionfinish, config.hook.pytest_unconfigure)
    plugins = (
        implementation.plugin_name for hook in hooks for implementation in hook.get_hookimpls()
    )
    return any(name.endswith("conftest.py") for name in plugins)


class Narrowing:
    """Collects only some files, and otherwise just as the command says."""

    def __init__(self, files: list[Path]) -> None:
        self._wanted = {path for file in files for path in (file, *file.parents)}

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        is_wanted = collection_path in self._wanted or collection_path.name == "__init__.py"
        return None if is_wanted or collection_path.resolve() in self._wanted else True
