"""Stepping aside on an interpreter or a pytest that is too old for the rest of this package."""

import json
import os
import socket


def decline(reason):  # type: (str) -> None
    """Tell firstfail why, so that it can warn, and change nothing."""
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(json.loads(os.environ["FIRSTFAIL_SESSION"])["socket"])
    connection.sendall(json.dumps({"unsupported": reason}).encode() + b"\n")
    connection.close()
