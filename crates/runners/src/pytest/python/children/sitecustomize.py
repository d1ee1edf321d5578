"""Records a Python process that a test started, then runs the `sitecustomize` that this one hides.

Any interpreter must be able to parse it.
"""

import os
import sys

_OLDEST_PYTHON = (3, 10)
_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [path for path in sys.path if path != _here]

if sys.version_info >= _OLDEST_PYTHON and "FIRSTFAIL_CHILD" in os.environ:
    sys.path.append(os.path.dirname(_here))
    try:
        from _firstfail.effects import record_as_child

        record_as_child()
    except (OSError, StopIteration):
        # With no report, the test that started this process counts as opaque.
        pass
    finally:
        sys.path.pop()

_ours = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = _ours
