"""Makes an environment that is tied to the project, as by an editable install, import its copy.

Then runs the `sitecustomize` that this one hides.
"""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib.machinery import BuiltinImporter, FrozenImporter, ModuleSpec, PathFinder
from typing import Any

_here = os.path.dirname(os.path.abspath(__file__))
_original = os.environ.get("FIRSTFAIL_ORIGINAL")


def _moved(path: str) -> str:
    real = os.path.realpath(path)
    if _original is None or not (real + os.sep).startswith(_original + os.sep):
        return path
    return os.environ["FIRSTFAIL_COPY"] + real[len(_original) :]


class _Redirector:
    """Goes before an installer's own finder, and answers where that would lead to the original."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = self._finder.find_spec(name, path, target)
        if spec is None or not spec.has_location or _moved(spec.origin) == spec.origin:
            return None
        folders = spec.submodule_search_locations
        return importlib.util.spec_from_file_location(
            name,
            _moved(spec.origin),
            submodule_search_locations=folders and [*map(_moved, folders)],
        )


sys.path[:] = [_moved(path) for path in sys.path if os.path.abspath(path) != _here]
for _finder in list(sys.meta_path):
    if _finder not in (BuiltinImporter, FrozenImporter, PathFinder) and hasattr(
        _finder, "find_spec"
    ):
        sys.meta_path.insert(sys.meta_path.index(_finder), _Redirector(_finder))

_ours = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = _ours
