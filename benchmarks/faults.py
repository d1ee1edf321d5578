"""One-token faults, drawn by seed. Only the bare test command has a say in which are kept."""

import contextlib
import json
import os
import random
import re
import time
import tokenize
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from .subjects import Subject

SEED = 1
_SWAPS = {
    "<": ">=",
    ">": "<=",
    "==": "!=",
    "+": "-",
    "+=": "-=",
    "and": "or",
    "&&": "||",
    "True": "False",
}
_SWAPS |= {new: old for old, new in _SWAPS.items()}
_RUST_OPERATOR = re.compile(r"(?<= )(?:[<>=!+-]=|[<>+-]|&&|\|\|)(?= )")


@dataclass(frozen=True)
class Fault:
    path: str
    line: int
    column: int
    old: str
    new: str
    failing_test: str = ""
    """The first that the bare command finds."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line} `{self.old}` to `{self.new}`"


_writes = 0


def _write(path: Path, text: bytes) -> None:
    """Python trusts its bytecode if the source keeps its size and its second."""
    global _writes  # noqa: PLW0603
    _writes += 1
    path.write_bytes(text)
    if path.suffix == ".py":
        os.utime(path, (time.time(), time.time() - 100_000 + 2 * _writes))


@contextlib.contextmanager
def applied(subject: Subject, fault: Fault) -> Iterator[None]:
    path = subject.root / fault.path
    original = path.read_bytes()
    lines = original.decode().split("\n")
    line = lines[fault.line - 1]
    lines[fault.line - 1] = line[: fault.column] + fault.new + line[fault.column + len(fault.old) :]
    _write(path, "\n".join(lines).encode())
    try:
        yield
    finally:
        _write(path, original)


def harmless(fault: Fault) -> Fault:
    """An edit of the same line that changes nothing: one more space."""
    return replace(fault, new=fault.old + " ")


def _sites(path: Path) -> Iterator[tuple[int, int, str]]:
    if path.suffix == ".py":
        with tokenize.open(path) as file:
            for token in tokenize.generate_tokens(file.readline):
                if token.string in _SWAPS and token.type in (tokenize.OP, tokenize.NAME):
                    yield *token.start, token.string
        return
    code = path.read_text().partition("\nmod test")[0]
    for number, line in enumerate(code.split("\n"), 1):
        for match in _RUST_OPERATOR.finditer(line.partition("//")[0]):
            yield number, match.start(), match[0]


def _candidates(subject: Subject) -> list[Fault]:
    found = []
    for path in sorted(
        (subject.root / subject.sources).rglob("*.rs" if subject.is_crate else "*.py")
    ):
        name = path.relative_to(subject.root)
        if "tests" not in name.parts and name.name != "conftest.py":
            found += [Fault(str(name), *site, _SWAPS[site[2]]) for site in _sites(path)]
    random.Random(SEED).shuffle(found)
    return found


def draw(subject: Subject, count: int) -> list[Fault]:
    """The first candidates that make a test fail, rather than the build, and do not hang."""
    saved = subject.home / "faults.json"
    tried, kept = json.loads(saved.read_text() if saved.exists() else "[0, []]")
    quick = [] if subject.is_crate else ["-x", "-v", *_known_failures(subject)]
    candidates = _candidates(subject)
    while len(kept) < count:
        fault = candidates[tried]
        with applied(subject, fault):
            bare = subject.run(subject.command + quick, subject.patience)
        if bare.failure and bare.code in (1, 2, 101):
            kept.append(asdict(replace(fault, failing_test=bare.failure)))
        tried += 1
        saved.write_text(json.dumps([tried, kept], indent=1))
    return [Fault(**fault) for fault in kept[:count]]


def _known_failures(subject: Subject) -> list[str]:
    """Options that leave out the tests that fail with no fault."""
    output = (subject.home / "first-run.txt").read_text()
    tests = re.findall(r"^(?:FAILED|ERROR) (.+?)(?: - .*)?$", output, re.MULTILINE)
    return [f"--deselect={test}" for test in tests]
