import grpc
from google.protobuf.message import DecodeError
from google.rpc import error_details_pb2, status_pb2  # type: ignore[import-untyped]

# The reasons of failures that the server did not explain. Any other is named after its code.
_LOCAL_REASONS = {
    grpc.StatusCode.UNAVAILABLE: "NETWORK_ERROR",
    grpc.StatusCode.DEADLINE_EXCEEDED: "TIMEOUT",
}


class CurvetError(Exception):
    """A failed call. Branch on `reason`, which is stable; `message` is for people."""

    def __init__(
        self,
        code: grpc.StatusCode,
        reason: str,
        message: str,
        field: str = "",
        retry_after: float = 0,
    ) -> None:
        super().__init__(code, reason, message, field, retry_after)
        self.code = code
        self.reason = reason
        self.message = message
        self.field = field
        """The request's field that is at fault, if one is."""
        self.retry_after = retry_after
        """Seconds that the server asks the caller to wait, or 0."""

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


def timed_out() -> CurvetError:
    return CurvetError(grpc.StatusCode.DEADLINE_EXCEEDED, "TIMEOUT", "the deadline has passed")


def explain(failure: grpc.RpcError) -> CurvetError:
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    trailers: dict[str, str | bytes] = dict(failure.trailing_metadata() or ())  # type: ignore[arg-type]
    status = trailers.get("grpc-status-details-bin")
    if isinstance(status, bytes):
        try:
            for detail in status_pb2.Status.FromString(status).details:
                detail.Unpack(info)
                detail.Unpack(retry)
        except DecodeError:
            info.Clear()
    code = failure.code()
    return CurvetError(
        code,
        info.reason or _LOCAL_REASONS.get(code, code.name),
        failure.details() or "",
        info.metadata.get("field", ""),
        retry.retry_delay.ToNanoseconds() / 1e9,
    )
