"""Executable lines and the functions that hold them, read from compiled code."""

from __future__ import annotations

import tokenize
import warnings
from collections.abc import Iterator
from types import CodeType

_CO_OPTIMIZED = 1


def is_function(code: CodeType) -> bool:
    """False for the body of a module or a class."""
    return bool(code.co_flags & _CO_OPTIMIZED)


def compiled(filename: str) -> CodeType | None:
    """None if the file is not, or is no longer, valid source."""
    try:
        with warnings.catch_warnings(), tokenize.open(filename) as file:
            warnings.simplefilter("ignore")
            return compile(file.read(), filename, "exec", dont_inherit=True)
    except (OSError, SyntaxError, ValueError):
        return None


def _own_lines(code: CodeType) -> set[int]:
    return {line for _, _, line in code.co_lines() if line}


def _inner(code: CodeType) -> Iterator[CodeType]:
    return (constant for constant in code.co_consts if isinstance(constant, CodeType))


def load_time_lines(code: CodeType) -> set[int]:
    """The lines of a module's body and of its classes' bodies."""
    lines = _own_lines(code)
    for inner in _inner(code):
        if not is_function(inner):
            lines |= load_time_lines(inner)
    return lines


def outline(module: CodeType) -> list[tuple[str, list[int]]]:
    """A function owns its decorators and signature, and the lambdas and comprehensions in it."""
    owners: dict[int, str] = {}

    def visit(code: CodeType, scope: str, owner: str) -> None:
        lines = _own_lines(code)
        if not code.co_name.startswith("<"):
            scope = f"{scope}.{code.co_name}" if scope else code.co_name
            if is_function(code):
                owner = scope
                header = range(code.co_firstlineno, max(lines, default=0))
                lines.update(line for line in header if line in owners)
        owners.update(dict.fromkeys(lines, owner))
        for inner in _inner(code):
            visit(inner, scope, owner)

    visit(module, "", "")
    functions: dict[str, list[int]] = {}
    for line in sorted(owners):
        functions.setdefault(owners[line], []).append(line)
    return list(functions.items())
