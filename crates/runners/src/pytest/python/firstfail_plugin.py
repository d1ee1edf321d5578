"""The module that pytest loads. PYTEST_DONT_REWRITE

Old interpreters must be able to parse it, so that their tests still run.
"""

import os
import sys

import pytest

_OLDEST_PYTHON = (3, 10)
_OLDEST_PYTEST = 7

# A pytest that a test starts in this process finds no session, and is left alone.
if "FIRSTFAIL_SESSION" in os.environ:
    _major = pytest.__version__.split(".")[0]
    if sys.version_info < _OLDEST_PYTHON or (_major.isdigit() and 0 < int(_major) < _OLDEST_PYTEST):
        from _firstfail.decline import decline

        decline("firstfail needs Python 3.10 and pytest 7 or later")
    else:
        from _firstfail.startup import start

        pytest_load_initial_conftests = start()
