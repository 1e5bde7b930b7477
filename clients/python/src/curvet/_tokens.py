"""Tokens from files, and from a workload login."""

import codecs
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path

from curvet._channel import File
from curvet._errors import timed_out


def checked(token: str) -> str:
    if not re.fullmatch(r"[!-~]+", token := token.strip().strip("\"'")):
        raise ValueError("a token must be one word of ASCII characters")
    return token


def read_token(file: File) -> str:
    data = Path(file).read_bytes()
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return checked(data.decode("utf-16" if utf16 else "utf-8-sig", "replace"))


class Workload:
    """The token of a role, which threads share. `log_in` gives one, and its seconds to live."""

    def __init__(self, log_in: Callable[[], tuple[str, float]]) -> None:
        self._log_in = log_in
        self._lock = threading.Lock()
        self._secret = ""
        self._renewal = self._end = time.monotonic()
        self._login: Future[str] | None = None

    def token(self, timeout: float | None, *, fresh: bool = False) -> str:
        """Waits for a renewal only if the token has ended, or a `fresh` one is preferred."""
        with self._lock:
            now = time.monotonic()
            if now < self._renewal:
                return self._secret
            if self._login is None:
                login: Future[str] = Future()
                # On a thread of its own, so that it outlasts a caller with a short deadline.
                threading.Thread(target=self._renew, args=[login], daemon=True).start()
                self._login = login
            if now < self._end and not fresh:
                return self._secret
            login = self._login
        wait([login], timeout)
        with self._lock:
            if time.monotonic() < self._end:
                return self._secret
        if not login.done():
            raise timed_out()
        return login.result()

    def forget(self, secret: str | None) -> None:
        """For a token that the server has refused."""
        with self._lock:
            if secret == self._secret:
                self._renewal = self._end = time.monotonic()

    def _renew(self, login: Future[str]) -> None:
        start, failure = time.monotonic(), None
        try:
            secret, lifetime = self._log_in()
        except Exception as error:
            failure = error
        with self._lock:
            if failure is None:
                self._secret, self._end = secret, start + lifetime
                login.set_result(secret)
            else:
                login.set_exception(failure)
            # After a failure too, so that the tries come closer together as the end nears.
            self._renewal = (time.monotonic() + self._end) / 2
            self._login = None
