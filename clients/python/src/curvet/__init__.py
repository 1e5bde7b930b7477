"""A client of curvet. Open a Connection, and hand it to the services of curvet.v1."""

from curvet import v1
from curvet._connection import Connection
from curvet._errors import CurvetError

__all__ = ["Connection", "CurvetError", "v1"]
