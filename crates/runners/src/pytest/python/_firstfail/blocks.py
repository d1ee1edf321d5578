"""Rewrites a module's syntax tree so that each block of a function reports its first run.

A probe reads `if FLAG: FLAG = HITS.append(site)`. It makes no Python call, and once it has reported
it costs one look-up of a global, which is the least that Python offers.
"""

from __future__ import annotations

import ast
from typing import Any

# Dunder names escape `import *`, name mangling and checks of a module's public names. As module
# globals, they travel with a function that is pickled by value. None is callable, as some
# tests call every function of a module.
HITS = "__firstfail_hits__"
FLAG = "__firstfail_{}__".format

Block = list[int]

_LOAD, _STORE = ast.Load(), ast.Store()
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
# Tools that trace lines, such as coverage.py, must not see a probe.
_NOWHERE: dict[str, Any] = {"lineno": -1, "end_lineno": -1, "col_offset": -1, "end_col_offset": -1}


def add_probes(module: ast.Module, key: int) -> list[Block]:
    """Return the lines of each block, by probe number."""
    rewriter = _Rewriter(key)
    rewriter.outside_functions(module.body)
    start = _first_statement(module.body)
    while start < len(module.body) and getattr(module.body[start], "module", "") == "__future__":
        start += 1
    hooks = "__import__('sys').modules['_firstfail.probes']"
    module.body.insert(start, _statement(f"{hooks}.module_started({key})"))
    module.body.append(_statement(f"{hooks}.module_finished({key})"))
    return rewriter.blocks


def _statement(source: str) -> ast.stmt:
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        vars(node).update(_NOWHERE)
    return statement


def _first_statement(body: list[ast.stmt]) -> int:
    """The position after the docstring."""
    first = body[0] if body else None
    is_text = isinstance(first, ast.Expr) and isinstance(getattr(first.value, "value", 0), str)
    return int(is_text)


def _clauses(statement: ast.stmt) -> Any:
    return getattr(statement, "handlers", None) or getattr(statement, "cases", ())


def _branches(statement: ast.stmt) -> list[list[ast.stmt]]:
    """Each body in a compound statement."""
    bodies = [getattr(statement, "body", []), *(clause.body for clause in _clauses(statement))]
    bodies += [getattr(statement, part, []) for part in ("orelse", "finalbody")]
    return [body for body in bodies if body]


class _Rewriter:
    def __init__(self, key: int) -> None:
        self.blocks: list[Block] = []
        self._key = key
        self._flags: list[str] = []
        """Those of the function being rewritten."""

    def outside_functions(self, body: list[ast.stmt]) -> None:
        """Bodies of modules and classes get no probes: a name there would become an attribute."""
        for statement in body:
            if isinstance(statement, _FUNCTIONS):
                self._function(statement)
            else:
                for branch in _branches(statement):
                    self.outside_functions(branch)

    def _function(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        start = _first_statement(function.body)
        body = function.body[start:]
        outer_flags, self._flags = self._flags, []
        self._body(body, None)
        if self._flags:
            function.body[start:] = [ast.Global(self._flags, **_NOWHERE), *body]
        self._flags = outer_flags

    def _body(self, body: list[ast.stmt], block: Block | None) -> bool:
        """Go on with `block`, or start one. Return whether the body can be left part of the way."""
        rewritten: list[ast.stmt] = []
        can_exit = False
        for statement in body:
            if block is None:
                block = []
                rewritten.append(self._probe(block))
            rewritten.append(statement)
            if self._statement(statement, block):
                block, can_exit = None, True
        body[:] = rewritten
        return can_exit

    def _statement(self, statement: ast.stmt, block: Block) -> bool:
        if not hasattr(statement, "body") and not isinstance(statement, ast.Match):
            block.extend(range(statement.lineno, (statement.end_lineno or 0) + 1))
            return isinstance(statement, _EXITS)
        if isinstance(statement, ast.ClassDef):
            block.extend(range(statement.lineno, (statement.end_lineno or 0) + 1))
            self.outside_functions(statement.body)
            return False
        branches = _branches(statement)
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
        block.extend(range(first, max(branches[0][0].lineno, statement.lineno + 1)))
        # A clause is tried even when its body is not entered.
        for clause in _clauses(statement):
            start = getattr(clause, "pattern", clause).lineno
            block.extend(range(start, max(clause.body[0].lineno, start + 1)))
        if isinstance(statement, _FUNCTIONS):
            self._function(statement)
            return False
        is_entered = not isinstance(statement, (ast.If, ast.Match, *_LOOPS))
        exits = [
            self._body(body, block if is_entered and position == 0 else None)
            for position, body in enumerate(branches)
        ]
        return any(exits)

    def _probe(self, block: Block) -> ast.stmt:
        flag, site = FLAG(len(self.blocks)), ast.Constant(self._key + len(self.blocks), **_NOWHERE)
        self.blocks.append(block)
        self._flags.append(flag)
        append = ast.Attribute(ast.Name(HITS, _LOAD, **_NOWHERE), "append", _LOAD, **_NOWHERE)
        report = ast.Call(append, [site], [], **_NOWHERE)
        disarm = ast.Assign([ast.Name(flag, _STORE, **_NOWHERE)], report, **_NOWHERE)
        return ast.If(ast.Name(flag, _LOAD, **_NOWHERE), [disarm], [], **_NOWHERE)
