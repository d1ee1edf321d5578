"""The connection to firstfail: one JSON value a line, each way."""

from __future__ import annotations

import _socket
import json
import os
import select
from typing import Any


class Link:
    """Holds its own references to what it calls, since tests patch `os`, `select` and `json`.

    If firstfail goes away, the link reads as told to stop.
    """

    def __init__(self, address: str) -> None:
        self._write, self._read, self._close = os.write, os.read, os.close
        self._encode = json.JSONEncoder(separators=(",", ":")).encode
        self._decode = json.JSONDecoder().decode
        connection = _socket.socket(_socket.AF_UNIX)
        connection.connect(address)
        # A bare descriptor cannot raise a ResourceWarning in a suite that forbids warnings.
        self._descriptor: int | None = connection.detach()
        self._select = select.select
        self._unread = b""
        self._stopped = False
        os.register_at_fork(after_in_child=self._leave)

    def _leave(self) -> None:
        if self._descriptor is not None:
            self._close(self._descriptor)
            self._descriptor = None

    def send(self, kind: str, body: object) -> None:
        data = (self._encode({kind: body}) + "\n").encode()
        try:
            while data and self._descriptor is not None:
                data = data[self._write(self._descriptor, data) :]
        except OSError:
            self._descriptor, self._stopped = None, True

    def ask(self, kind: str, body: object) -> Any:
        """Send and wait for the answer; None if there will be none."""
        self.send(kind, body)
        while self._descriptor is not None:
            answer = self._receive(self._descriptor)
            if answer != "stop":
                return answer
        return None

    def told_to_stop(self) -> bool:
        descriptor = None if self._stopped else self._descriptor
        if descriptor is not None and (self._unread or self._select([descriptor], [], [], 0)[0]):
            self._receive(descriptor)
        return self._stopped

    def _receive(self, descriptor: int) -> Any:
        while b"\n" not in self._unread:
            try:
                data = self._read(descriptor, 1 << 20)
            except OSError:
                data = b""
            if not data:
                self._descriptor, self._stopped = None, True
                return None
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        answer = self._decode(line.decode())
        self._stopped |= answer == "stop"
        return answer
