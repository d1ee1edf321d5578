"""Lends probed code to functions that were loaded without it, for a few tests."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .probes import Probes
    from .recorder import Recorder


def _identity(code: CodeType) -> tuple[object, ...]:
    """What probes leave as it is."""
    return code.co_name, code.co_firstlineno, code.co_freevars, code.co_varnames, code.co_flags


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


class Swap:
    def __init__(self) -> None:
        self._swapped: list[tuple[FunctionType, CodeType, CodeType]] = []

    def probe_loaded_functions(self, probes: Probes, recorder: Recorder, since: float) -> None:
        by_file: dict[str, list[FunctionType]] = {}
        for function in [found for found in gc.get_objects() if type(found) is FunctionType]:
            # A lambda has no probes of its own.
            if not function.__code__.co_name.startswith("<"):
                by_file.setdefault(function.__code__.co_filename, []).append(function)
        for filename, functions in by_file.items():
            path = recorder.follows(filename)
            if path is None or not os.path.exists(filename):
                continue
            # A file that was edited after it was loaded is no longer the code under test.
            if os.path.getmtime(filename) >= since or not self._probe(filename, functions, probes):
                recorder.load_time.reads.add(path)

    def _probe(self, filename: str, functions: list[FunctionType], probes: Probes) -> bool:
        """False if some of the file's functions will run unseen."""
        own = [
            function for function in functions if function.__globals__.get("__file__") == filename
        ]
        module = probes.load(filename, own[0].__globals__.get("__loader__")) if own else None
        if module is None:
            return False
        probed = {_identity(code): code for code in _nested(module.code)}
        for namespace in {
            id(function.__globals__): function.__globals__ for function in own
        }.values():
            module.arm(namespace)
        before = len(self._swapped)
        for function in own:
            if (code := probed.get(_identity(function.__code__))) is not None:
                self._swapped.append((function, function.__code__, code))
                function.__code__ = code
        return len(self._swapped) - before == len(functions)

    def undo(self) -> None:
        for function, plain, probed in self._swapped:
            if function.__code__ is probed:
                function.__code__ = plain
        self._swapped.clear()
