"""What the .proto files say about a method, and what follows for tokens and retries."""

import functools
from dataclasses import dataclass
from typing import Any

from google.protobuf import descriptor_pool
from google.protobuf.message import Message

# Besides reads, the actions that change nothing. clients/go/retry.go has the same list.
_PURE_ACTIONS = (
    "keys.sign",
    "keys.verify",
    "keys.agree",
    "keys.encrypt",
    "keys.decrypt",
    "keys.rewrap",
    "keys.mac",
    "curves.",
    "sessions.introspect",
)

# A login whose reply is lost only leaves a token that nobody has.
WORKLOAD_LOGIN = "curvet.v1.WorkloadService.Login"


@dataclass(frozen=True)
class Method:
    path: str
    request_type: str
    anonymous: bool
    takes_request_id: bool
    repeatable: bool
    """Whether it may be sent again when the first try might have arrived."""

    def check(self, request: Message) -> None:
        """The bytes of one message often parse as another, so the server may not notice."""
        if not isinstance(request, Message) or request.DESCRIPTOR.full_name != self.request_type:
            raise TypeError(f"{self.path} takes {self.request_type}, not {type(request).__name__}")


@functools.cache
def find_method(full_name: str) -> Method:
    pool = descriptor_pool.Default()
    method = pool.FindMethodByName(full_name)
    permission: Any = pool.FindExtensionByName("curvet.v1.permission")
    action: str = method.GetOptions().Extensions[permission]
    takes_request_id = "request_id" in method.input_type.fields_by_name
    pure = action.endswith(".read") or action.startswith(_PURE_ACTIONS)
    return Method(
        path=f"/{method.containing_service.full_name}/{method.name}",
        request_type=method.input_type.full_name,
        anonymous=action == "anonymous",
        takes_request_id=takes_request_id,
        repeatable=takes_request_id or pure or full_name == WORKLOAD_LOGIN,
    )
