"""Line coverage before Python 3.12, through probes added as the project's modules are imported.

Probed code goes in firstfail's own cache, never in the project's `.pyc` files.
"""

from __future__ import annotations

import ast
import contextlib
import gc
import marshal
import os
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from types import CodeType
from typing import TYPE_CHECKING, Any, NamedTuple

from .blocks import Block, add_probes

if TYPE_CHECKING:
    from .recorder import Lines, Recorder

_BLOCK_BITS = 20
_BLOCK_MASK = (1 << _BLOCK_BITS) - 1

Rewrite = Callable[[ast.Module, bytes], None]


class _Module(NamedTuple):
    path: str
    code: CodeType
    blocks: list[Block]
    flags: list[bool | None]
    recorder: Recorder


_modules: dict[int, _Module] = {}
_hits: list[int] = []


def module_started(key: int) -> tuple[list[bool | None], Callable[[int], None]]:
    """The first statement of every probed module calls this."""
    module = _modules[key]
    module.recorder.module_started(module.path, module.code)
    return module.flags, _hits.append


def module_finished(key: int) -> None:
    _modules[key].recorder.module_finished(_modules[key].path)


class _GetCode:
    """Chooses the loader's method before it is called, so that no traceback shows ours."""

    def __init__(self, probes: Probes) -> None:
        self._probes, self._plain = probes, SourceFileLoader.get_code

    def __get__(self, loader: SourceFileLoader | None, owner: type | None = None) -> Any:
        # Subclasses compile in their own way, to check types or expand macros.
        probed = self._probes.load(loader.path) if type(loader) is SourceFileLoader else None
        return (lambda _name: probed) if probed else self._plain.__get__(loader, owner)


class Probes:
    def __init__(self, recorder: Recorder, cache: str) -> None:
        self._recorder, self._cache = recorder, cache
        SourceFileLoader.get_code = _GetCode(self)  # type: ignore[method-assign,assignment]
        if "_pytest.assertion.rewrite" in sys.modules:
            self._probe_test_modules(sys.modules["_pytest.assertion.rewrite"])

    def _probe_test_modules(self, rewrite: Any) -> None:
        """pytest compiles these itself, but first asks its cache; probed code is the answer."""
        read_cache = rewrite._read_pyc

        def read_pyc(source: Any, *rest: Any) -> Any:
            config = sys._getframe(1).f_locals["self"].config

            def rewrite_asserts(tree: ast.Module, text: bytes) -> None:
                rewrite.rewrite_asserts(tree, text, str(source), config)

            flavour = f"{rewrite.PYTEST_TAG} {config.getini('enable_assertion_pass_hook')}"
            return self.load(str(source), rewrite_asserts, flavour) or read_cache(source, *rest)

        rewrite._read_pyc = read_pyc

    def load(
        self, filename: str, first: Rewrite | None = None, flavour: str = ""
    ) -> CodeType | None:
        """None for what is not ours to probe or does not compile: Python's own loader says why."""
        path = self._recorder.follows(filename)
        if path is None:
            return None
        identity = f"{filename} {flavour} {sys.flags.optimize} {sys.implementation.cache_tag}"
        name = source_hash(os.fsencode(identity)).hex()
        key = int(name[:10], 16) << _BLOCK_BITS
        try:
            with open(filename, "rb") as file:
                source = file.read()
            code, blocks = self._cached(
                name, source, lambda: _compile(source, filename, key, first)
            )
        except (OSError, SyntaxError, ValueError, RecursionError, Warning):
            self._recorder.load_time.reads.add(path)
            return None
        # Functions from an earlier import of this file still use its flags.
        flags = _modules[key].flags if key in _modules else []
        flags += [True] * (len(blocks) - len(flags))
        _modules[key] = _Module(path, code, blocks, flags, self._recorder)
        return code

    def _cached(
        self, name: str, source: bytes, make: Callable[[], tuple[CodeType, list[Block]]]
    ) -> tuple[CodeType, list[Block]]:
        entry, stamp = os.path.join(self._cache, name), source_hash(source)
        with contextlib.suppress(OSError, EOFError, ValueError), open(entry, "rb") as file:
            if file.read(len(stamp)) == stamp:
                code, blocks = marshal.loads(file.read())
                return code, blocks
        made = make()
        with contextlib.suppress(OSError):
            with open(f"{entry}.{os.getpid()}", "wb") as draft:
                draft.write(stamp + marshal.dumps(made))
            os.replace(draft.name, entry)
        return made

    def collect(self, into: Lines) -> None:
        # Other threads go on appending, so only the hits that were seen are removed.
        sites = _hits[:]
        del _hits[: len(sites)]
        last = None
        for site in sites:
            number = site & _BLOCK_MASK
            if site - number != last:
                last = site - number
                path, _, blocks, flags, _ = _modules[last]
                lines = into.setdefault(path, set())
            flags[number] = True
            if number < len(blocks):
                lines.update(blocks[number])

    def rest(self) -> None:
        """Each probe reports once more, and then stays quiet."""


def _compile(
    source: bytes, filename: str, key: int, first: Rewrite | None
) -> tuple[CodeType, list[Block]]:
    # A syntax tree is a burst of small objects with no garbage in it.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        tree = ast.parse(source, filename)
        if first is not None:
            first(tree, source)
        blocks = add_probes(tree, key)
        return compile(tree, filename, "exec", dont_inherit=True), blocks
    finally:
        if was_collecting:
            gc.enable()
