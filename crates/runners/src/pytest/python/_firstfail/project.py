"""Which files are the project's own."""

from __future__ import annotations

import importlib.util
import os
import sys
from types import SimpleNamespace
from typing import Any

_PACKAGES = {"site-packages", "dist-packages"}
_TOOL_STATE = {"__pycache__", ".coverage", ".git", ".hypothesis", ".mypy_cache", ".pytest_cache"}
_PLUGIN = os.path.dirname(os.path.dirname(__file__))
_FOREIGN = _PACKAGES | _TOOL_STATE


def printable(text: str) -> str:
    """File names and test ids may hold bytes that are not text."""
    return text.encode("utf-8", "backslashreplace").decode()


def _private_path_module() -> Any:
    """A copy of `os.path`, out of reach of tests that patch `os` or replace the file system."""
    spec: Any = importlib.util.find_spec(os.path.__name__)
    module: Any = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.os = SimpleNamespace(**vars(os))
    return module


class Project:
    def __init__(self, root: str) -> None:
        self._root = os.path.join(root, "")
        prefixes = (os.path.join(os.path.realpath(p), "") for p in (sys.prefix, sys.base_prefix))
        self._environments = tuple(p for p in prefixes if not self._root.startswith(p))
        self._known: dict[str, str | None] = {}
        self._path = _private_path_module()

    def relative(self, path: str) -> str | None:
        """The path from the project's root, or None if it lies outside or in an environment."""
        if not self._path.isabs(path):
            return self._find(path)
        if path not in self._known:
            self._known[path] = self._find(path)
        return self._known[path]

    def neighbour(self, path: str) -> str | None:
        """The way from the root to source that lies outside it and is not installed either."""
        is_known = path.startswith(
            (self._root, _PLUGIN, *self._environments, sys.base_prefix + os.sep)
        )
        if is_known or not self._path.isabs(path) or not _FOREIGN.isdisjoint(path.split(os.sep)):
            return None
        return printable(self._path.relpath(path, self._root))

    def _find(self, path: str) -> str | None:
        try:
            real = (
                path
                if path.startswith(self._root) and "/." not in path
                else self._path.realpath(path)
            )
        except (OSError, ValueError):
            return None
        if not real.startswith(self._root) or real.startswith(self._environments):
            return None
        parts = real[len(self._root) :].split(os.sep)
        return printable("/".join(parts)) if _FOREIGN.isdisjoint(parts) else None
