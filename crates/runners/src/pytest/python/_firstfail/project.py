"""Which files are the project's own."""

from __future__ import annotations

import os
import sys

_PACKAGES = {"site-packages", "dist-packages"}
_TOOL_STATE = {"__pycache__", ".coverage", ".git", ".hypothesis", ".mypy_cache", ".pytest_cache"}
_FOREIGN = _PACKAGES | _TOOL_STATE


def printable(text: str) -> str:
    """File names and test ids may hold bytes that are not text."""
    return text.encode("utf-8", "backslashreplace").decode()


class Project:
    def __init__(self, root: str) -> None:
        self._root = os.path.join(root, "")
        prefixes = (os.path.join(os.path.realpath(p), "") for p in (sys.prefix, sys.base_prefix))
        self._environments = tuple(p for p in prefixes if not self._root.startswith(p))
        self._known: dict[str, str | None] = {}
        # Tests patch these, or replace the whole file system.
        self._resolve, self._is_absolute = os.path.realpath, os.path.isabs

    def relative(self, path: str) -> str | None:
        """The path from the project's root, or None if it lies outside or in an environment."""
        if not self._is_absolute(path):
            return self._find(path)
        if path not in self._known:
            self._known[path] = self._find(path)
        return self._known[path]

    def _find(self, path: str) -> str | None:
        try:
            real = path if path.startswith(self._root) and "/." not in path else self._resolve(path)
        except (OSError, ValueError):
            return None
        if not real.startswith(self._root) or real.startswith(self._environments):
            return None
        parts = real[len(self._root) :].split(os.sep)
        return printable("/".join(parts)) if _FOREIGN.isdisjoint(parts) else None
