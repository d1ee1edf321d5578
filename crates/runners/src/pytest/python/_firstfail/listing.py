"""Describes collected tests: their ids, the set-up that they share and the order they declare."""

from __future__ import annotations

import os
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import pytest

from .project import Project, printable

_ORDER_MARKS = {"order", "run", "first", "second", "last", "second_to_last"}
_ORDER_PLUGINS = ("pytest_order", "pytest_ordering")


class Names:
    """Ids start at the project's root, wherever pytest's own root is."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[Path, str] = {}

    def file(self, node: Any) -> str:
        if node.path not in self._files:
            path = os.fspath(node.path)
            # A test outside the project, as with --pyargs, keeps the name that pytest gives it.
            name = self._project.relative(path) or node.nodeid.partition("::")[0] or node.path.name
            self._files[node.path] = printable(name)
        return self._files[node.path]

    def id(self, node: Any) -> str:
        _, separator, rest = node.nodeid.partition("::")
        return f"{self.file(node)}{separator}{printable(rest)}"

    def setup(self, item: pytest.Item, fixture: Any) -> str:
        """Names a shared fixture's value, after the node that it lasts for."""
        choice = getattr(getattr(item, "callspec", None), "indices", {}).get(fixture.argname)
        name = fixture.argname + ("" if choice is None else f"[{choice}]")
        if fixture.scope == "session":
            return f"::{printable(name)}"
        kinds = {"class": pytest.Class, "module": pytest.Module, "package": pytest.Package}
        return f"{self.id(item.getparent(kinds[fixture.scope]) or item)}::{printable(name)}"


def describe(items: list[pytest.Item], config: pytest.Config, names: Names) -> list[dict[str, Any]]:
    """One entry a test, in the protocol's terms."""
    constraints = _Constraints(items, config, names)
    seen: Counter[str] = Counter()
    tests = []
    for position, item in enumerate(items):
        test_id = names.id(item)
        seen[test_id] += 1
        if seen[test_id] > 1:
            test_id += f" ({seen[test_id]})"
        fixtures = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        shared = [
            found[-1] for found in fixtures.values() if found and _can_repeat(item, found[-1])
        ]
        setups = [names.setup(item, fixture) for fixture in shared]
        test = {"id": test_id, "container": names.file(item), "file": _own_file(item, names)}
        tests.append({**test, "setups": setups, **constraints.of(item, position)})
    return tests


def _own_file(item: pytest.Item, names: Names) -> str | None:
    """A module with doctests is the code under test, not a file of tests."""
    is_in_source = type(item).__name__ == "DoctestItem" and item.path.suffix == ".py"
    return None if is_in_source else names.file(item)


def _can_repeat(item: pytest.Item, fixture: Any) -> bool:
    """Whether a shared fixture is made more often in some orders than in others."""
    if fixture.scope == "session":
        return fixture.argname in getattr(getattr(item, "callspec", None), "indices", {})
    return bool(fixture.scope != "function")


class _Constraints:
    """A test stays within its stretch of one tier, and behind the earlier tests of its chain."""

    def __init__(self, items: list[pytest.Item], config: pytest.Config, names: Names) -> None:
        self._names = names
        self._is_stepwise = config.getoption("stepwise", False)
        self._has_order_marks = any(plugin in sys.modules for plugin in _ORDER_PLUGINS)
        self._has_dependencies = "pytest_dependency" in sys.modules
        self._marks_all = getattr(sys.modules.get("pytest_dependency"), "_automark", False)
        marks = (mark for item in items for mark in item.iter_markers("dependency"))
        self._dependencies_cross_files = self._has_dependencies and any(
            mark.kwargs.get("scope") in ("session", "package") for mark in marks
        )
        self._has_django = "pytest_django" in sys.modules and "django.test" in sys.modules

    def of(self, item: pytest.Item, position: int) -> dict[str, str]:
        if self._is_stepwise:
            # --stepwise skips all that precedes the last failure, so no test may move at all.
            return {"tier": str(position)}
        found = {"tier": _django_tier(item)} if self._has_django else {}
        if self._has_order_marks and any(m.name in _ORDER_MARKS for m in item.iter_markers()):
            found.update(tier=str(position), chain="order")
        if self._has_dependencies and (self._marks_all or item.get_closest_marker("dependency")):
            found["chain"] = "" if self._dependencies_cross_files else self._names.file(item)
        return found


def _django_tier(item: pytest.Item) -> str:
    """Django runs tests that roll back first, then those that flush the database, then the rest."""
    django = sys.modules["django.test"]
    owner = getattr(item, "cls", None)
    if owner is not None and issubclass(owner, django.TransactionTestCase):
        return "rolls back" if issubclass(owner, django.TestCase) else "flushes"
    fixtures = set(getattr(item, "fixturenames", ()))
    mark = item.get_closest_marker("django_db")
    options = (
        [*mark.args[:2], *map(mark.kwargs.get, ("transaction", "reset_sequences"))] if mark else []
    )
    if any(options) or fixtures & {"transactional_db", "live_server"}:
        return "flushes"
    return "rolls back" if mark or "db" in fixtures else "no database"


def workers(config: pytest.Config, count: int) -> dict[str, Any]:
    """How pytest-xdist will deal `count` tests: the size of each worker's first share."""
    worker = getattr(config, "workerinput", None)
    if worker is None:
        return {"count": 1, "first_share": 0}
    mode, largest = worker["firstfail_dealing"]
    each = count // worker["workercount"]
    share = {"load": max(min(each // 4, largest or each), 2), "worksteal": each}.get(mode, 0)
    return {"count": worker["workercount"], "first_share": share if each >= 2 else min(share, 1)}
