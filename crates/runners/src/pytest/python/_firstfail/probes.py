"""Line coverage before Python 3.12, through probes in the project's functions.

Probed code goes in firstfail's own cache, never in the project's `.pyc` files.
"""

from __future__ import annotations

import ast
import contextlib
import gc
import marshal
import os
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from types import CodeType
from typing import TYPE_CHECKING, Any, NamedTuple

from .blocks import FLAG, HITS, Block, add_probes
from .swap import Swap

if TYPE_CHECKING:
    from .recorder import Lines, Recorder

_BLOCK_BITS = 20
_BLOCK_MASK = (1 << _BLOCK_BITS) - 1
_REWRITER = "_pytest.assertion.rewrite"


class Module(NamedTuple):
    path: str
    code: CodeType
    blocks: list[Block]
    flags: list[str]
    namespaces: list[dict[str, Any]]
    """The globals of each import of the file."""
    recorder: Recorder

    def arm(self, namespace: dict[str, Any]) -> None:
        namespace.update(dict.fromkeys(self.flags, True), **{HITS: _hits})
        if not any(known is namespace for known in self.namespaces):
            self.namespaces.append(namespace)


_modules: dict[int, Module] = {}
_hits: list[int] = []


def module_started(key: int) -> None:
    """The first statement of every probed module calls this."""
    module = _modules[key]
    module.arm(sys._getframe(1).f_globals)
    module.recorder.module_started(module.path, module.code)


def module_finished(key: int) -> None:
    _modules[key].recorder.module_finished(_modules[key].path)


class _GetCode:
    """Chooses the loader's method before it is called, so that no traceback shows ours."""

    def __init__(self, probes: Probes) -> None:
        self._probes, self._plain = probes, SourceFileLoader.get_code

    def __get__(self, loader: SourceFileLoader | None, owner: type | None = None) -> Any:
        probed = self._probes.load(getattr(loader, "path", ""), loader)
        return (lambda _name: probed.code) if probed else self._plain.__get__(loader, owner)


class Probes:
    def __init__(self, recorder: Recorder, cache: str) -> None:
        self._recorder, self._cache = recorder, cache
        self._swap = Swap()
        self._is_resting = False
        SourceFileLoader.get_code = _GetCode(self)  # type: ignore[method-assign,assignment]
        if _REWRITER in sys.modules:
            self._probe_test_modules(sys.modules[_REWRITER])

    def _probe_test_modules(self, rewriter: Any) -> None:
        """pytest compiles these itself, but first asks its cache; probed code is the answer."""
        read_cache = rewriter._read_pyc

        def read_pyc(source: Any, *rest: Any) -> Any:
            probed = self.load(str(source), sys._getframe(1).f_locals.get("self"))
            return probed.code if probed else read_cache(source, *rest)

        rewriter._read_pyc = read_pyc

    def load(self, filename: str, loader: Any) -> Module | None:
        """None for what is not ours to probe or does not compile: Python's own loader says why."""
        # Other loaders compile in their own way, to check types or expand macros.
        is_test_module = type(loader).__module__ == _REWRITER
        if self._is_resting or not (is_test_module or type(loader) is SourceFileLoader):
            return None
        path = self._recorder.follows(filename)
        if path is None:
            return None
        config = loader.config if is_test_module else None
        flavour = config and (
            sys.modules[_REWRITER].PYTEST_TAG,
            config.getini("enable_assertion_pass_hook"),
        )
        identity = f"{filename} {flavour} {sys.flags.optimize} {sys.implementation.cache_tag}"
        name = source_hash(os.fsencode(identity)).hex()
        key = int(name[:10], 16) << _BLOCK_BITS
        try:
            with open(filename, "rb") as file:
                source = file.read()
            code, blocks = self._cached(
                name, source, lambda: _compile(source, filename, key, config)
            )
        except (OSError, SyntaxError, ValueError, RecursionError, Warning):
            self._recorder.load_time.reads.add(path)
            return None
        flags = [sys.intern(FLAG(number)) for number in range(len(blocks))]
        # Functions from an earlier import of this file go on reporting.
        namespaces = _modules[key].namespaces if key in _modules else []
        _modules[key] = Module(path, code, blocks, flags, namespaces, self._recorder)
        return _modules[key]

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

    def catch_up(self, since: float) -> None:
        with _without_garbage_collection():
            self._swap.probe_loaded_functions(self, self._recorder, since)

    def collect(self, into: Lines) -> None:
        # Other threads go on appending, so only the hits that were seen are removed.
        sites = _hits[:]
        del _hits[: len(sites)]
        last = None
        for site in sites:
            number = site & _BLOCK_MASK
            if site - number != last:
                last = site - number
                path, _, blocks, flags, namespaces, _ = _modules[last]
                lines = into.setdefault(path, set())
            if number < len(blocks):
                lines.update(blocks[number])
                for namespace in namespaces:
                    namespace[flags[number]] = True

    def rest(self) -> None:
        """Probes that were there from the import report once more, and then stay quiet."""
        self._is_resting = True
        self._swap.undo()


@contextlib.contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """For bursts of small objects with no garbage among them."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def _compile(source: bytes, filename: str, key: int, config: Any) -> tuple[CodeType, list[Block]]:
    with _without_garbage_collection():
        tree = ast.parse(source, filename)
        if config is not None:
            sys.modules[_REWRITER].rewrite_asserts(tree, source, filename, config)
        blocks = add_probes(tree, key)
        return compile(tree, filename, "exec", dont_inherit=True), blocks
