"""The conditions that tests run under. Only a digest of them is stored."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

# Options that pick, spread or report tests, by how they start. Any other may change a verdict.
_NEUTRAL_SHORT = ("-k", "-l", "-m", "-n", "-p", "-q", "-r", "-s", "-v", "-x")
_NEUTRAL_LONG = """basetemp cache capture code-highlight color cov deselect disable-warnings dist
    durations exitfirst failed-first ff full-trace html ignore junit last-failed lf log maxfail
    maxprocesses new-first nf no-cov no-header no-summary numprocesses pdb quiet randomly rootdir
    show stepwise sw tb verbos"""
_NEUTRAL = _NEUTRAL_SHORT + tuple(f"--{name}" for name in _NEUTRAL_LONG.split())


def configuration() -> str:
    packages = []
    for folder in sys.path:
        if os.path.basename(folder) in ("site-packages", "dist-packages") and os.path.isdir(folder):
            packages += [name for name in os.listdir(folder) if name.endswith("-info")]
    interpreter = (sys.implementation.cache_tag, sys.platform, sys.flags.optimize, sys.warnoptions)
    words = os.environ.get("PYTEST_ADDOPTS", "").split() + sys.argv[1:]
    return repr((interpreter, sorted(packages), sorted(_options(words))))


def _options(words: list[str]) -> Iterator[str]:
    """Nothing tells yet which options take a value, so a path after one is taken for a test's."""
    for word, following in zip(words, [*words[1:], "-"], strict=True):
        if word.startswith("-") and not word.startswith(_NEUTRAL):
            is_value = not following.startswith("-") and not os.path.exists(
                following.split("::")[0]
            )
            yield f"{word} {following}" if word == "-c" or (is_value and "=" not in word) else word
