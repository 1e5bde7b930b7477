// Runs: e2e, postgres, sanitizers
// Each limit of the transports, at its value and just past it, under a cap on memory and time.
import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer } from "../support/server.mjs";
import * as wire from "../support/wire.mjs";

const { bearer, callGrpc, encode, eventually, openSocket, post, reasonOf } = wire;
const LIST = "KeyService/ListKeys";
const START = "PasswordService/StartLogin";

const MEMORY = 256 << 20;

const server = await startServer();
server.cap(MEMORY);
after(() => server.stop());

async function serverWith(t, ...flags) {
  const own = await startServer({ flags });
  own.cap(MEMORY);
  t.after(() => own.stop());
  return own;
}

const padded = (size) => "{}".padEnd(size);
const headOf = (target, headers) =>
  `POST /curvet.v1.${LIST} HTTP/1.1\r\ncontent-type: application/json\r\n` +
  `authorization: Bearer ${target.adminToken}\r\n${headers}\r\n\r\n`;

async function assertRefused(request, status, setting) {
  const response = await request;
  assert.match((await response.json()).message, new RegExp(`limits\\.${setting}`));
  assert.equal(response.status, status);
  return response;
}

test("a request may have 8 MiB", async () => {
  assert.equal((await post(server, LIST, padded(8 << 20))).status, 200);
  await assertRefused(post(server, LIST, padded((8 << 20) + 1)), 429, "request_bytes");
  const sized = (size) => encode([2, Buffer.alloc(size - 5)]);
  assert.equal((await callGrpc(server, "SigningService/Sign", sized(8 << 20))).code, 3);
  const over = await callGrpc(server, "SigningService/Sign", sized((8 << 20) + 1));
  assert.deepEqual([over.code, /8388608/.test(over.message)], [8, true]);
});

test("a size is refused before its body is sent, or as its chunks add up", async () => {
  const chunk = `100000\r\n${" ".repeat(1 << 20)}\r\n`;
  for (const request of [
    headOf(server, "content-length: 99999999999999"),
    headOf(server, "transfer-encoding: chunked") + chunk.repeat(9),
    `${headOf(server, "transfer-encoding: chunked")}fffffffffffffff\r\n${chunk.repeat(9)}`,
  ]) {
    const { socket, closed } = await openSocket(server.http);
    socket.write(request);
    assert.match(await closed, /limits\.request_bytes/);
  }
});

test("an anonymous request may have 16 KiB", async () => {
  assert.equal((await post(server, START, padded(16 << 10))).status, 400);
  await assertRefused(post(server, START, padded((16 << 10) + 1)), 429, "anonymous_request_bytes");
  const sized = (size) => encode([2, Buffer.alloc(size - 3)]);
  assert.equal((await callGrpc(server, START, sized(16 << 10))).code, 3);
  assert.equal((await callGrpc(server, START, sized((16 << 10) + 1))).reason, "REQUEST_TOO_LARGE");
});

test("a batch may have 4,096 items", async () => {
  const batch = (size) => post(server, "SigningService/BatchSign", JSON.stringify({ requests: Array(size).fill({}) }));
  assert.equal((await (await batch(4096)).json()).results.length, 4096);
  await assertRefused(batch(4097), 400, "batch_items");
});

test("JSON may nest 32 deep", async () => {
  const nested = (depth) => `{"pageToken":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;
  assert.equal(reasonOf(await (await post(server, LIST, nested(32))).json()), "INVALID_FIELD");
  await assertRefused(post(server, LIST, nested(33)), 400, "json_depth");
  await assertRefused(post(server, LIST, nested(1_000_000)), 400, "json_depth");
});

test("headers may have 16 KiB", async () => {
  for (const [size, expected] of [
    [16 << 10, /^HTTP\/1.1 200/],
    [(16 << 10) + 1, /^HTTP\/1.1 431.*limits\.header_bytes/s],
  ]) {
    const { socket, closed } = await openSocket(server.http);
    const lines = `GET /healthz HTTP/1.0\r\n${"a: b\r\n".repeat(1000)}c: `;
    socket.write(`${lines.padEnd(size - 4, "d")}\r\n\r\n`);
    assert.match(await closed, expected);
  }
  const withPadding = (size) => callGrpc(server, LIST, encode(), { ...bearer(server), padding: "a".repeat(size) });
  assert.equal((await withPadding(15 << 10)).code, 0);
  assert.notEqual((await withPadding(17 << 10)).code, 0);
});

test("a gRPC connection is offered 256 streams", async () => {
  const { session, stream, result } = wire.openGrpc(server.grpc, "/none");
  assert.equal((await once(session, "remoteSettings"))[0].maxConcurrentStreams, 256);
  stream.end();
  await result;
});

test("a gRPC connection may have 256 calls at once", async () => {
  const { http2Frame, grpcHead } = wire;
  const { socket, received } = await openSocket(server.grpc);
  const open = (index) => grpcHead(2 * index + 1, `/curvet.v1.${LIST}`, server.adminToken);
  const ping = (text) => http2Frame(6, 0, 0, Buffer.from(text));
  const isRefused = () => socket.closed || received().includes("\0\0\x04\x03\0"); // RST_STREAM
  socket.write(wire.HTTP2_GREETING);
  await eventually(received);
  const acknowledgement = http2Frame(4, 1, 0);
  socket.write(Buffer.concat([acknowledgement, ...Array.from({ length: 256 }, (_, i) => open(i)), ping("all open")]));
  await eventually(() => received().includes("all open"));
  assert.ok(!isRefused());
  socket.write(open(256));
  await eventually(isRefused);
  socket.destroy();
});

test("slow and idle peers are dropped, and told which limit they met", async (t) => {
  const flags = ["header", "body", "idle"].map((name) => `--limits-${name}-timeout=1s`);
  const own = await serverWith(t, ...flags);
  const send = async (text, address = own.http) => {
    const start = performance.now();
    const { socket, closed } = await openSocket(address);
    socket.write(text);
    await closed;
    assert.ok(performance.now() - start >= 990, "not before the limit");
    return closed;
  };
  const [head, body, idle, silent, grpc] = await Promise.all([
    send("GET /healthz HT"),
    send(`${headOf(own, "content-length: 2")}{`),
    send("GET /healthz HTTP/1.1\r\n\r\n"),
    send(""),
    wire.openGrpc(own.grpc, `/curvet.v1.${LIST}`, bearer(own)).result,
    send("", own.grpc),
  ]);
  assert.match(head, /^HTTP\/1.1 408.*limits\.header_timeout/s);
  assert.match(body, /^HTTP\/1.1 408.*limits\.body_timeout/s);
  assert.match(idle, /^HTTP\/1.1 200.*ok\n$/s);
  assert.equal(silent, "");
  assert.match(grpc.message, /limits\.body_timeout/);
});

test("unfinished bodies share one budget, which small requests do not need", async (t) => {
  const own = await serverWith(t, "--limits-request-bytes=1MiB", "--limits-buffered-bytes=1MiB");
  const holder = await openSocket(own.http);
  holder.socket.write(headOf(own, "content-length: 1000000") + padded(999_999));
  await eventually(async () => (await post(own, LIST, padded(100_000))).status === 429 || holder.received());
  assert.equal((await post(own, LIST, "{}")).status, 200);
  holder.socket.destroy();
  await eventually(async () => (await post(own, LIST, padded(900_000))).status === 200);
});

test("strangers' unfinished bodies take no room from a known token", async (t) => {
  const own = await serverWith(t, "--limits-request-bytes=1MiB", "--limits-buffered-bytes=1MiB");
  const holders = [await openSocket(own.http), await openSocket(own.http)];
  for (const { socket } of holders) {
    socket.write(headOf({ adminToken: "made-up" }, "content-length: 1000000") + padded(999_999));
  }
  await eventually(() => holders.some(({ received }) => /limits\.buffered_bytes/.test(received())));
  assert.equal((await post(own, LIST, padded(1 << 20))).status, 200);
  for (const { socket } of holders) socket.destroy();
});

test("a stop waits for unfinished calls only until its limit", async () => {
  const own = await startServer({ flags: ["--limits-stop-timeout=1s", "--limits-body-timeout=1h"] });
  const http = await openSocket(own.http);
  http.socket.write(headOf(own, "expect: 100-continue\r\ncontent-length: 2"));
  const grpc = wire.openGrpc(own.grpc, `/curvet.v1.${LIST}`, bearer(own));
  await once(grpc.session, "remoteSettings");
  await new Promise((resolve) => grpc.session.ping(resolve));
  await eventually(http.received);
  const start = performance.now();
  await own.stop();
  assert.ok(performance.now() - start >= 990);
  assert.notEqual((await grpc.result).code, 0);
});

// An idle bridge is such a client for 5 s at a time. gRPC by itself would wait 20 s for this one.
test("a stop does not wait for a client that has no call and answers no ping", async () => {
  const own = await startServer({ flags: ["--limits-stop-timeout=1h"] });
  const { socket, received } = await openSocket(own.grpc);
  socket.write(wire.HTTP2_GREETING);
  await eventually(received);
  await Promise.race([own.stop(), sleep(18_000, null, { ref: false }).then(() => assert.fail("it waits"))]);
});

const SLOW_LOGINS = ["--limits-address-logins-per-second=1", "--limits-address-login-burst=2"];
const startsFrom = async (target, addresses) => {
  const starts = addresses.map((from) => post(target, START, "{}", { "x-forwarded-for": from }));
  return (await Promise.all(starts)).map(({ status }) => status);
};
const TEN_CLIENTS = Array.from({ length: 10 }, (_, i) => `198.51.100.${i}`);

test("login starts are limited by address, whatever a stranger claims to forward", async (t) => {
  const own = await serverWith(t, ...SLOW_LOGINS);
  assert.ok((await startsFrom(own, TEN_CLIENTS)).includes(429));
  let refused;
  await eventually(async () => (refused = await post(own, START, "{}")).status === 429);
  await assertRefused(refused, 429, "address_logins_per_second");
  assert.equal(refused.headers.get("retry-after"), "1");
  await eventually(async () => (await callGrpc(own, START, encode())).reason === "RATE_LIMITED");
  assert.notEqual((await post(own, "PasswordService/FinishLogin", "{}")).status, 429);
  assert.equal((await own.call(LIST, {})).status, 200);
});

test("behind a trusted proxy, each forwarded address has its own limit", async (t) => {
  const own = await serverWith(t, ...SLOW_LOGINS, "--trusted-proxies=127.0.0.1");
  assert.ok(!(await startsFrom(own, TEN_CLIENTS)).includes(429));
  assert.ok((await startsFrom(own, Array(10).fill("203.0.113.1"))).includes(429));
  for (const from of TEN_CLIENTS) {
    assert.equal((await callGrpc(own, START, encode(), { "x-forwarded-for": from })).code, 3);
  }
});
