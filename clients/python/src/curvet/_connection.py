import functools
import os
import random
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

import grpc
from google.protobuf.message import Message

from curvet._channel import File, open_channel
from curvet._errors import CurvetError, explain, timed_out
from curvet._methods import WORKLOAD_LOGIN, Method, find_method
from curvet._tokens import Workload, checked, read_token

Response = TypeVar("Response", bound=Message)

_FIRST_BACKOFF = 0.1
_LONGEST_BACKOFF = 5.0


def _jwt_path(file: File) -> Path:
    if str(file).startswith("eyJ"):  # A JWT starts so, and the error of a missing file shows it.
        raise ValueError("jwt_file, or CURVET_JWT_FILE, takes a path, not the JWT itself")
    path = Path(file).absolute()
    read_token(path)
    return path


def _metadata(token: str | None) -> tuple[tuple[str, str], ...]:
    return (("authorization", f"Bearer {token}"),) if token else ()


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

    With a `role` in place of a token, it logs in with the platform's JWT in `jwt_file`, and again
    before each token ends.

    CURVET_SERVER, CURVET_TOKEN, CURVET_TOKEN_FILE, CURVET_ROLE, CURVET_JWT_FILE and CURVET_CA_FILE
    give defaults.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        token_file: File | None = None,
        role: str | None = None,
        jwt_file: File | None = None,
        timeout: float = 30,
        attempts: int = 5,
        ca_file: File | None = None,
        client_cert_file: File | None = None,
        client_key_file: File | None = None,
        server_name: str | None = None,
    ) -> None:
        gives_token = token is not None or token_file is not None
        if not gives_token and role is None and jwt_file is None:
            token = os.environ.get("CURVET_TOKEN") or None
            token_file = os.environ.get("CURVET_TOKEN_FILE") or None
        if not gives_token:
            role = (os.environ.get("CURVET_ROLE") or None) if role is None else role
            jwt_file = (os.environ.get("CURVET_JWT_FILE") or None) if jwt_file is None else jwt_file
        if token is not None and token_file is not None:
            raise ValueError("give a token or a token file, not both")
        if role is not None and (token is not None or token_file is not None):
            raise ValueError("give a role or a token, not both")
        if (role is not None or jwt_file is not None) and not (role and jwt_file):
            raise ValueError("role and jwt_file, or CURVET_ROLE and CURVET_JWT_FILE, go together")
        if not timeout > 0 or attempts < 1:
            raise ValueError("timeout and attempts must be positive")
        self._token = None if token is None else checked(token)
        self._token_file = None if token_file is None else Path(token_file).absolute()
        if self._token_file:
            read_token(self._token_file)
        self._workload: Workload | None = None
        if role and jwt_file:
            self._workload = Workload(functools.partial(self._log_in, role, _jwt_path(jwt_file)))
        self._timeout = timeout
        self._attempts = attempts
        self._channel = open_channel(
            server or os.environ.get("CURVET_SERVER", ""),
            ca_file or os.environ.get("CURVET_CA_FILE"),
            client_cert_file,
            client_key_file,
            server_name,
            sends_jwt=self._workload is not None,
        )

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _log_in(self, role: str, jwt_file: Path) -> tuple[str, float]:
        from curvet import v1  # It imports this module.

        request = v1.LoginRequest(role=role, jwt=read_token(jwt_file))
        login = self._call(WORKLOAD_LOGIN, request, v1.LoginResponse, None, None)
        return login.secret, login.lifetime.ToNanoseconds() / 1e9

    def _credential(self, method: Method, token: str | None) -> tuple[str | None, Workload | None]:
        """A token, or else where to get one, or neither."""
        if method.anonymous:
            return None, None
        if token is not None:
            return checked(token), None
        return read_token(self._token_file) if self._token_file else self._token, self._workload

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
        deadline = time.monotonic() + (self._timeout if timeout is None else timeout)
        token, workload = self._credential(method, token)
        if workload:
            token = workload.token(deadline - time.monotonic())
        attempts, backoff, may_log_in = self._attempts, _FIRST_BACKOFF, True
        while (left := deadline - time.monotonic()) > 0:
            try:
                return send(body, timeout=left, metadata=_metadata(token))
            except grpc.RpcError as failure:
                error = explain(failure)
            if workload and error.code == grpc.StatusCode.UNAUTHENTICATED:
                workload.forget(token)
                if may_log_in:  # The server did nothing.
                    token, may_log_in = workload.token(deadline - time.monotonic()), False
                    continue
            attempts -= 1
            wait = error.retry_after + backoff * random.uniform(0.5, 1.5)
            if not attempts or not _may_retry(method, error) or time.monotonic() + wait >= deadline:
                raise error
            time.sleep(wait)
            backoff = min(2 * backoff, _LONGEST_BACKOFF)
        raise timed_out()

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
        token, workload = self._credential(method, token)
        if workload:
            start = time.monotonic()
            token = workload.token(timeout, fresh=True)
            timeout = None if timeout is None else timeout - (time.monotonic() - start)
        call = send(bodies(), timeout=timeout, metadata=_metadata(token))
        try:
            yield from call
        except grpc.RpcError as failure:
            error = explain(failure)
            if workload and error.code == grpc.StatusCode.UNAUTHENTICATED:
                workload.forget(token)
                # As after a lost connection, the caller need only open the stream again.
                error = CurvetError(grpc.StatusCode.UNAVAILABLE, error.reason, error.message)
            raise error from None
        finally:
            call.cancel()
        if raised:
            raise raised[0]
