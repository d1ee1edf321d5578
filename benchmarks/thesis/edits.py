"""Mutants and harmless edits of C sources, drawn by seed."""

import difflib
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .coverage import Coverage
from .subject import Subject, read

SEED = 1
_SWAPS = {
    "<": "<=",
    ">": ">=",
    "==": "!=",
    "&&": "||",
    "+": "-",
    "+=": "-=",
    "0": "1",
    "true": "false",
}
_SWAPS |= {new: old for old, new in _SWAPS.items()}
_TOKEN = re.compile(
    r"(?<= )(?:[<>=!+-]=|[<>+-]|&&|\|\|)(?= |$)|(?<![\w.])(?:[01]|true|false)(?![\w.])"
)
_STATEMENT = re.compile(r"(\s+)([\w*>.\[\]-]+ ?(?:\(.*\)|[|&+-]?= .*|\+\+|--));\s*$")
_NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL)


@dataclass(frozen=True)
class Edit:
    file: str
    line: int
    start: int
    end: int
    new: str


@cache
def _code(path: Path) -> list[str]:
    """Its lines, with blanks for comments and for what is within quotes."""
    return _NOT_CODE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), read(path)).split("\n")


def _mutations(root: Path, file: str, number: int) -> Iterator[Edit]:
    before, code = _code(root / file)[number - 2 : number]
    for token in _TOKEN.finditer(code):
        yield Edit(file, number, *token.span(), _SWAPS[token[0]])
    statement = _STATEMENT.match(code)
    is_whole = code.count("(") == code.count(")") and not before.rstrip().endswith(("=", ",", "("))
    if statement and is_whole and not re.match(r"\s*(return|if|while|for)\b", code):
        yield Edit(file, number, *statement.span(2), "")


def mutants(subject: Subject, coverage: Coverage) -> list[Edit]:
    """One for each line that a test runs and that can be mutated, in random order."""
    draw = random.Random(SEED)
    lines = [line for line in coverage.lines if line.tests and line.function not in subject.spared]
    choices = (list(_mutations(subject.root, line.file, line.number)) for line in lines)
    chosen = [draw.choice(edits) for edits in choices if edits]
    draw.shuffle(chosen)
    # A header's inline functions have coverage too, but are no part of the program's own sources.
    own = {
        (line.file, line.number)
        for line in lines
        if line.file in subject.sources.split() and line.function not in subject.spawners
    }
    return [edit for edit in chosen if (edit.file, edit.line) in own]


def harmless(subject: Subject, coverage: Coverage, version: int, count: int) -> list[Edit]:
    """A comment after each of some statements that tests run."""
    lines = [
        line
        for line in coverage.lines
        if line.tests and _code(subject.root / line.file)[line.number - 1].rstrip().endswith(";")
    ]
    edits = []
    for line in random.Random(f"{SEED} {version}").sample(lines, count):
        end = len(_code(subject.root / line.file)[line.number - 1].rstrip())
        edits.append(Edit(line.file, line.number, end, end, " /* edited */"))
    return edits


def reaching(root: Path, coverage: Coverage, mutant: Edit) -> set[str]:
    """The tests that run any line of the mutated statement."""
    code = _code(root / mutant.file)
    ends = [n for n, line in enumerate(code, 1) if line.rstrip().endswith((";", "{", "}"))]
    first = max(end for end in ends if end < mutant.line) + 1
    last = min(end for end in ends if end >= mutant.line)
    own = (line for line in coverage.lines if line.file == mutant.file)
    return {test for line in own if first <= line.number <= last for test in line.tests}


def edited(root: Path, file: str, edits: list[Edit]) -> list[str]:
    lines = [f"{line}\n" for line in read(root / file).split("\n")[:-1]]
    for edit in edits:
        if edit.file == file:
            line = lines[edit.line - 1]
            lines[edit.line - 1] = line[: edit.start] + edit.new + line[edit.end :]
    return lines


def patch(root: Path, edits: list[Edit]) -> str:
    lines: list[str] = []
    for file in sorted({edit.file for edit in edits}):
        old, new = edited(root, file, []), edited(root, file, edits)
        lines += difflib.unified_diff(old, new, f"a/{file}", f"b/{file}")
    return "".join(lines)
