"""pytest's cache of rewritten test modules, after a move or a copy of their folder."""

from __future__ import annotations

import sys
from typing import Any


def pass_over_moved_code() -> None:
    """Older pytests take such code as it is, and its lines would count for the old file."""
    rewriter: Any = sys.modules["_pytest.assertion.rewrite"]
    read_cache = rewriter._read_pyc

    def read_pyc(source: Any, *rest: Any) -> Any:
        code = read_cache(source, *rest)
        return code if code is not None and code.co_filename == str(source) else None

    rewriter._read_pyc = read_pyc
