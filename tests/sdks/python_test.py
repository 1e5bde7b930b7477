"""The Python SDK against a scripted server, and against the one that sdks.test.mjs starts."""

import os
import tempfile
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import grpc
from curvet import Connection, CurvetError, v1
from google.rpc import error_details_pb2, status_pb2

STOPPING = (grpc.StatusCode.UNAVAILABLE, "STOPPING", 0)
EXPIRED = (grpc.StatusCode.UNAUTHENTICATED, "TOKEN_EXPIRED", 0)
QUEUE_FULL = (grpc.StatusCode.RESOURCE_EXHAUSTED, "QUEUE_FULL", 0)


def sign(connection, **options):
    return v1.SigningService(connection).sign(v1.SignRequest(), **options)


def create_ticket(connection):
    return v1.AdminService(connection).create_ticket(v1.CreateTicketRequest())


def finish_login(connection):
    return v1.PasswordService(connection).finish_login(v1.FinishLoginRequest())


class Script(grpc.GenericRpcHandler):
    """Answers any method with each failure in turn, and then with an empty response."""

    def __init__(self, failures):
        self.failures = list(failures)
        self.seen = []

    def service(self, _):
        return grpc.unary_unary_rpc_method_handler(self.answer)

    def answer(self, body, context):
        token = dict(context.invocation_metadata()).get("authorization")
        self.seen.append(SimpleNamespace(body=body, token=token, left=context.time_remaining()))
        if self.failures:
            code, reason, seconds = self.failures.pop(0)
            status = status_pb2.Status(code=code.value[0])
            status.details.add().Pack(error_details_pb2.ErrorInfo(reason=reason))
            status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay={"seconds": seconds}))
            context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
            context.abort(code, "scripted")
        return b""


class Platform(Script):
    """Also trades each JWT for a token of the same text, by a clock that is decades behind."""

    def __init__(self, failures):
        super().__init__(failures)
        self.logins = []
        self.open = threading.Event()
        self.open.set()

    def service(self, call):
        if call.method.endswith("WorkloadService/Login"):
            return grpc.unary_unary_rpc_method_handler(self.log_in)
        return super().service(call)

    def log_in(self, body, context):
        request = v1.LoginRequest.FromString(body)
        self.logins.append(request.jwt)
        self.open.wait()
        if request.role != "shop" or request.jwt == "stale":
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "scripted")
        login = v1.LoginResponse(
            secret=request.jwt, expire_time={"seconds": 1}, lifetime={"seconds": 1000}
        )
        return login.SerializeToString()


class Case(unittest.TestCase):
    def reason_of(self, call, *args, **options):
        try:
            call(*args, **options)
        except CurvetError as error:
            return error.reason
        return None

    def serve(self, script, **options):
        server = grpc.server(ThreadPoolExecutor(2), [script])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        self.addCleanup(server.stop, None)
        return self.enterContext(Connection(f"127.0.0.1:{port}", **options))


@mock.patch.dict(os.environ, clear=True)
class Scripted(Case):
    def connect(self, *failures, **options):
        script = Script(failures)
        return self.serve(script, **options), script.seen

    def test_only_safe_calls_are_retried(self):
        for call, failures, reason, arrivals in [
            (sign, [STOPPING], None, 2),
            (sign, [STOPPING, STOPPING], "STOPPING", 2),
            (create_ticket, [STOPPING], "STOPPING", 1),
            (finish_login, [STOPPING], "STOPPING", 1),
            (create_ticket, [QUEUE_FULL], None, 2),
            (sign, [(QUEUE_FULL[0], "RATE_LIMITED", 3600)], "RATE_LIMITED", 1),
            (sign, [(grpc.StatusCode.DATA_LOSS, "", 0)], "DATA_LOSS", 1),
        ]:
            connection, seen = self.connect(*failures, attempts=2)
            self.assertEqual((self.reason_of(call, connection), len(seen)), (reason, arrivals))

    def test_retries_share_a_request_id_and_a_deadline(self):
        connection, seen = self.connect((*STOPPING[:2], 1))
        request = v1.CreateKeyRequest(name="a")
        for _ in range(2):
            v1.KeyService(connection).create_key(request)
        first, again, other = (v1.CreateKeyRequest.FromString(call.body) for call in seen)
        self.assertEqual(first, again)
        self.assertNotEqual(first.request_id, other.request_id)
        self.assertEqual((first.name, request.request_id), ("a", ""))
        self.assertLess(seen[1].left, 29.5)
        self.assertEqual(self.reason_of(sign, connection, timeout=0), "TIMEOUT")

    def test_tokens(self):
        file = Path(self.enterContext(tempfile.TemporaryDirectory()), "token")
        file.write_text('"a"\r\n', encoding="utf-8-sig")
        connection, seen = self.connect(token_file=file)
        sign(connection)
        file.write_text("b\r\n", encoding="utf-16")
        sign(connection)
        sign(connection, token="c")
        finish_login(connection)
        self.assertRaises(ValueError, sign, connection, token="")
        self.assertEqual([call.token for call in seen], ["Bearer a", "Bearer b", "Bearer c", None])

    def test_bad_arguments(self):
        for server, options in [
            (None, {}),
            ("http://127.0.0.1:1", {}),
            ("grpc://127.0.0.1:1", {"ca_file": "ca.pem"}),
            ("127.0.0.1:1", {"token": "two words"}),
            ("127.0.0.1:1", {"token": "a", "token_file": "b"}),
            ("127.0.0.1:1", {"client_cert_file": "cert.pem"}),
            ("127.0.0.1:1", {"attempts": 0}),
        ]:
            self.assertRaises(ValueError, Connection, server, **options)
        connection, _ = self.connect()
        self.assertRaises(TypeError, v1.SigningService(connection).sign, v1.VerifyRequest())


@mock.patch.dict(os.environ, clear=True)
class Workloads(Case):
    def setUp(self):
        self.file = Path(self.enterContext(tempfile.TemporaryDirectory()), "jwt")
        self.file.write_text("a\r\n", encoding="utf-16")
        self.clock = self.enterContext(mock.patch("curvet._tokens.time")).monotonic
        self.clock.return_value = 0

    def connect(self, *failures):
        self.platform = Platform(failures)
        self.addCleanup(self.platform.open.set)
        return self.serve(self.platform, role="shop", jwt_file=self.file, attempts=1)

    def token_at(self, connection, seconds):
        self.clock.return_value = seconds
        sign(connection)
        return self.platform.seen[-1].token.removeprefix("Bearer ")

    def until(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def test_threads_share_a_login_that_outlasts_its_first_caller(self):
        connection = self.connect()
        self.platform.open.clear()
        self.assertEqual(self.reason_of(sign, connection, timeout=0.05), "TIMEOUT")
        with ThreadPoolExecutor(8) as pool:
            calls = pool.map(sign, [connection] * 8)
            self.platform.open.set()
            self.assertEqual(len(list(calls)), 8)
        self.assertEqual(self.platform.logins, ["a"])

    def test_a_renewal_reads_the_file_and_delays_no_call(self):
        connection = self.connect()
        sign(connection)
        self.file.write_text("b")
        self.assertEqual((self.token_at(connection, 499), self.platform.logins), ("a", ["a"]))
        self.platform.open.clear()
        self.assertEqual(self.token_at(connection, 501), "a")
        self.platform.open.set()
        self.until(lambda: self.token_at(connection, 501) == "b")
        self.assertEqual(self.platform.logins, ["a", "b"])

    def test_a_token_outlives_a_failed_renewal(self):
        connection = self.connect()
        sign(connection)
        self.file.write_text("stale")
        self.until(lambda: self.token_at(connection, 600) and len(self.platform.logins) == 2)
        self.assertEqual({self.token_at(connection, 700) for _ in range(20)}, {"a"})
        self.assertEqual(self.platform.logins, ["a", "stale"])
        self.clock.return_value = 1001
        self.assertEqual(self.reason_of(sign, connection), "UNAUTHENTICATED")
        self.file.write_text("c")
        self.assertEqual(self.token_at(connection, 1001), "c")

    def test_a_refused_token_is_replaced_once(self):
        for failures, reason in [([EXPIRED], None), ([EXPIRED] * 3, "TOKEN_EXPIRED")]:
            self.assertEqual(self.reason_of(create_ticket, self.connect(*failures)), reason)
            self.assertEqual((len(self.platform.logins), len(self.platform.seen)), (2, 2))
        self.assertEqual(self.reason_of(sign, self.connect(EXPIRED), token="t"), "TOKEN_EXPIRED")
        self.assertEqual(self.platform.logins, [])

    def test_bad_arguments(self):
        role = {"role": "shop", "jwt_file": self.file}
        for server, options, cause in [
            ("127.0.0.1:1", {**role, "token": "t"}, "not both"),
            ("127.0.0.1:1", {"role": "shop"}, "go together"),
            ("127.0.0.1:1", {"jwt_file": self.file}, "go together"),
            ("127.0.0.1:1", {**role, "jwt_file": "eyJhbGci.e30.c2ln"}, "^[^.]*not the JWT itself$"),
            ("grpc://curvet.invalid:1", role, "only with TLS"),
        ]:
            self.assertRaisesRegex(ValueError, cause, Connection, server, **options)
        os.environ.update(CURVET_ROLE="shop", CURVET_JWT_FILE=str(self.file), CURVET_TOKEN="t")
        self.assertRaisesRegex(ValueError, "not both", Connection, "127.0.0.1:1")
        for options, token in [({"role": "shop"}, "Bearer a"), ({"token": "u"}, "Bearer u")]:
            sign(self.serve(platform := Platform([]), **options))
            self.assertEqual(platform.seen[0].token, token)


class RealServer(Case):
    def setUp(self):
        self.server = os.environ["CURVET_TEST_SERVER"]
        self.connection = self.enterContext(Connection(self.server))

    def test_an_error_names_its_field(self):
        with self.assertRaises(CurvetError) as caught:
            v1.SigningService(self.connection).sign(v1.SignRequest(key="python"))
        error = caught.exception
        self.assertEqual(
            (error.code, error.reason, error.field),
            (grpc.StatusCode.INVALID_ARGUMENT, "INVALID_FIELD", "message"),
        )

    def test_streams(self):
        key = v1.CreateKeyRequest(name="python", algorithm="ed25519")
        v1.KeyService(self.connection).create_key(key)
        stream = v1.SigningService(self.connection).sign_stream
        request = v1.SignStreamRequest(request=v1.SignRequest(key="python", message=b""))
        sizes = [len(each.result.response.signature) for each in stream([request] * 2)]
        self.assertEqual(sizes, [64, 64])
        self.assertEqual(self.reason_of(list, stream([request], token="wrong")), "TOKEN_INVALID")
        self.assertRaises(TypeError, list, stream([request, request.request]))

    def test_a_stream_that_outlives_its_token_can_be_opened_again(self):
        jwt_file = os.environ["CURVET_TEST_JWT_FILE"]
        connection = self.enterContext(Connection(self.server, role="backend", jwt_file=jwt_file))
        watch = v1.MessageService(connection).watch_messages
        next(stream := watch(v1.WatchMessagesRequest(), timeout=30))
        roles = v1.WorkloadService(self.connection)
        spec = roles.get_role(v1.GetRoleRequest(name="backend")).role.spec
        roles.delete_role(v1.DeleteRoleRequest(name="backend"))
        roles.create_role(v1.CreateRoleRequest(name="backend", spec=spec))
        with self.assertRaises(CurvetError) as caught:
            list(stream)
        ending = (caught.exception.code, caught.exception.reason)
        self.assertEqual(ending, (grpc.StatusCode.UNAVAILABLE, "TOKEN_INVALID"))
        self.assertEqual(next(watch(v1.WatchMessagesRequest())).messages[0].payload, b"a reading")

    def test_the_certificate_is_checked(self):
        with Connection(self.server, server_name="other.test", attempts=1) as connection:
            self.assertEqual(self.reason_of(sign, connection), "NETWORK_ERROR")


if __name__ == "__main__":
    unittest.main()
