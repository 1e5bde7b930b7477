import codecs
import os
import random
import re
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

import grpc
from google.protobuf.message import Message

from curvet._channel import File, open_channel
from curvet._errors import CurvetError, explain
from curvet._methods import Method, find_method

Response = TypeVar("Response", bound=Message)

_FIRST_BACKOFF = 0.1
_LONGEST_BACKOFF = 5.0


def _checked(token: str) -> str:
    if not re.fullmatch(r"[!-~]+", token := token.strip().strip("\"'")):
        raise ValueError("a token must be one word of ASCII characters")
    return token


def _read_token(file: File) -> str:
    data = Path(file).read_bytes()
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return _checked(data.decode("utf-16" if utf16 else "utf-8-sig", "replace"))


def _with_request_id(request: Any) -> Any:
    if request.request_id:
        return request
    copy = type(request)(request_id=str(uuid.uuid4()))
    copy.MergeFrom(request)
    return copy


def _may_retry(method: Method, error: CurvetError) -> bool:
    if error.reason in ("RATE_LIMITED", "QUEUE_FULL"):  # The server did nothing.
        return True
    # gRPC cancels a call that reaches a server just as it stops.
    lost = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
    return method.repeatable and error.code in lost


class Connection:
    """A channel to a server, with a token. It connects on first use, and threads may share it.

    `server` is HOST:PORT, and uses TLS unless the host is loopback and no TLS option is given;
    grpcs:// or grpc:// before it chooses. `token_file` is read for each call, so it may be
    replaced. `timeout` is the seconds that a call may take, in all of its `attempts`.

    CURVET_SERVER, CURVET_TOKEN, CURVET_TOKEN_FILE and CURVET_CA_FILE give defaults.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        token_file: File | None = None,
        timeout: float = 30,
        attempts: int = 5,
        ca_file: File | None = None,
        client_cert_file: File | None = None,
        client_key_file: File | None = None,
        server_name: str | None = None,
    ) -> None:
        if token is None and token_file is None:
            token = os.environ.get("CURVET_TOKEN") or None
            token_file = os.environ.get("CURVET_TOKEN_FILE") or None
        if token is not None and token_file is not None:
            raise ValueError("give a token or a token file, not both")
        if not timeout > 0 or attempts < 1:
            raise ValueError("timeout and attempts must be positive")
        self._token = None if token is None else _checked(token)
        self._token_file = None if token_file is None else Path(token_file).absolute()
        if self._token_file:
            _read_token(self._token_file)
        self._timeout = timeout
        self._attempts = attempts
        self._channel = open_channel(
            server or os.environ.get("CURVET_SERVER", ""),
            ca_file or os.environ.get("CURVET_CA_FILE"),
            client_cert_file,
            client_key_file,
            server_name,
        )

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _metadata(self, method: Method, token: str | None) -> tuple[tuple[str, str], ...]:
        if method.anonymous:
            return ()
        if token is not None:
            token = _checked(token)
        else:
            token = _read_token(self._token_file) if self._token_file else self._token
        return (("authorization", f"Bearer {token}"),) if token else ()

    def _call(
        self,
        name: str,
        request: Message,
        response: type[Response],
        timeout: float | None,
        token: str | None,
    ) -> Response:
        method = find_method(name)
        method.check(request)
        body = (
            _with_request_id(request) if method.takes_request_id else request
        ).SerializeToString()
        send = self._channel.unary_unary(method.path, bytes, response.FromString)
        metadata = self._metadata(method, token)
        deadline = time.monotonic() + (self._timeout if timeout is None else timeout)
        attempts, backoff = self._attempts, _FIRST_BACKOFF
        while (left := deadline - time.monotonic()) > 0:
            try:
                return send(body, timeout=left, metadata=metadata)
            except grpc.RpcError as failure:
                error = explain(failure)
            attempts -= 1
            wait = error.retry_after + backoff * random.uniform(0.5, 1.5)
            if not attempts or not _may_retry(method, error) or time.monotonic() + wait >= deadline:
                raise error
            time.sleep(wait)
            backoff = min(2 * backoff, _LONGEST_BACKOFF)
        raise CurvetError(grpc.StatusCode.DEADLINE_EXCEEDED, "TIMEOUT", "the deadline has passed")

    def _stream(
        self,
        name: str,
        requests: Iterable[Message],
        response: type[Response],
        timeout: float | None,
        token: str | None,
    ) -> Iterator[Response]:
        method = find_method(name)
        # gRPC draws requests on a thread of its own, and would only log what they raise.
        raised: list[Exception] = []

        def bodies() -> Iterator[bytes]:
            try:
                for request in requests:
                    method.check(request)
                    yield request.SerializeToString()
            except Exception as error:
                raised.append(error)

        send = self._channel.stream_stream(method.path, bytes, response.FromString)
        call = send(bodies(), timeout=timeout, metadata=self._metadata(method, token))
        try:
            yield from call
        except grpc.RpcError as failure:
            raise explain(failure) from None
        finally:
            call.cancel()
        if raised:
            raise raised[0]
