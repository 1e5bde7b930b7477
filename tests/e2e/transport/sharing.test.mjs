// Runs: e2e, sanitizers
// No address, and no reader who does not read, can take a port from the others.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { succeeds } from "../support/calls.mjs";
import { createKey } from "../support/replicas.mjs";
import { base64, startServer } from "../support/server.mjs";
import { bearer, callGrpc, encode, eventually, frame, openGrpc, openSocket, post, reasonOf } from "../support/wire.mjs";

const LIST = "KeyService/ListKeys";
const HOG = "127.0.0.2";

async function serverWith(t, flags, options) {
  const server = await startServer({ flags: ["--limits-header-timeout=1h", ...flags], ...options });
  t.after(() => server.stop());
  return server;
}

async function hold(t, address, count, from) {
  const sockets = [];
  t.after(() => sockets.forEach((socket) => socket.destroy()));
  while (sockets.length < count) sockets.push((await openSocket(address, from)).socket);
  return sockets;
}

async function probe(address, from) {
  const { socket, closed } = await openSocket(address, from);
  socket.write("GET /healthz HTTP/1.0\r\n\r\n");
  return closed;
}

const requestOf = (server, method, body) =>
  `POST /curvet.v1.${method} HTTP/1.1\r\ncontent-type: application/json\r\n` +
  `authorization: Bearer ${server.adminToken}\r\ncontent-length: ${body.length}\r\n\r\n${body}`;

test("on a full port, the address that holds most gives way", async (t) => {
  const server = await serverWith(t, ["--limits-connections=8"]);
  const honest = {
    http: async () => assert.match(await probe(server.http), /200 OK/),
    metrics: async () => assert.match(await probe(server.metrics), /200 OK/),
    grpc: async () => assert.equal((await callGrpc(server, LIST, encode())).code, 0),
  };
  for (const [port, call] of Object.entries(honest)) {
    const modest = await hold(t, server[port], 2, "127.0.0.3");
    for (let i = 0; i < 20; i++) {
      const hogged = await hold(t, server[port], 8, HOG);
      await eventually(() => hogged.filter(({ closed }) => !closed).length <= 6);
      await call();
    }
    assert.ok(modest.every(({ closed }) => !closed));
  }
});

test("a call under way keeps its connection, though its address holds most", async (t) => {
  const server = await serverWith(t, ["--limits-connections=4"]);
  const call = openGrpc(server.grpc, `/curvet.v1.${LIST}`, bearer(server));
  await once(call.session, "remoteSettings");
  await new Promise((resolve) => call.session.ping(resolve));
  const idle = await hold(t, server.grpc, 10);
  await eventually(() => idle.filter(({ closed }) => !closed).length <= 3);
  call.stream.end(frame(encode()));
  assert.equal((await call.result).code, 0);
});

test("a token that keeps every connection busy, from several addresses, can be revoked", async (t) => {
  const server = await serverWith(t, ["--limits-connections=16", "--limits-stop-timeout=1s"]);
  const { secret, token } = await succeeds(server.call("AdminService/CreateToken", { actions: ["audit.read"] }));
  const head = requestOf({ adminToken: secret }, LIST, "{}").slice(0, -2).replace("\r\n", "\r\nexpect: 100-continue\r\n");
  for (let i = 0; i < 16; i++) {
    const { socket, received } = await openSocket(server.http, `127.0.0.${2 + (i % 8)}`);
    t.after(() => socket.destroy());
    socket.write(head);
    await eventually(() => received() || socket.closed);
  }
  const { socket, closed } = await openSocket(server.http);
  socket.write(requestOf(server, "AdminService/RevokeToken", JSON.stringify({ id: token.id })).replace("1.1", "1.0"));
  assert.match(await closed, /200 OK/);
});

test("a trusted proxy never gives way", async (t) => {
  const server = await serverWith(t, ["--limits-connections=3", "--trusted-proxies=127.0.0.2/31"]);
  const proxied = await hold(t, server.http, 3, HOG);
  assert.equal(await probe(server.http), "");
  assert.ok(proxied.every(({ closed }) => !closed));
  assert.match(server.log(), /limits\.connections/);
  proxied[0].destroy();
  await eventually(() => probe(server.http));
});

test("three full ports leave descriptors for the database", async (t) => {
  const server = await serverWith(t, [], { through: ["prlimit", "--nofile=300"] });
  assert.match(server.log(), /lowered limits.connections.*"50"/);
  for (const port of ["grpc", "http", "metrics"]) await hold(t, server[port], 150, HOG);
  await succeeds(createKey(server, "key"));
});

test("replies that nobody reads give way once they fill the budget", async (t) => {
  const server = await serverWith(t, ["--limits-request-bytes=1MiB", "--limits-buffered-bytes=1MiB", "--limits-body-timeout=1h"]);
  // Each item's error lists every algorithm, so the reply is far more than a socket holds.
  const items = Array(4096).fill({ algorithm: "none", publicKey: "AA==" });
  const request = requestOf(server, "SigningService/BatchVerify", JSON.stringify({ requests: items }));
  const [host, port] = server.http.split(":");
  const socket = connect(Number(port), host).on("error", () => {});
  t.after(() => socket.destroy());
  socket.write(request.repeat(8));
  await eventually(() => (socket.write(" "), socket.destroyed));
  assert.equal((await post(server, LIST, "{}".padEnd(900_000))).status, 200);

  const call = openGrpc(server.grpc, "/curvet.v1.SigningService/BatchVerify", bearer(server));
  call.stream.pause().end(frame(encode(...items.map(() => [1, encode([5, "none"], [6, "x"])]))));
  await eventually(() => call.stream.closed);
  call.session.destroy();
});

test("requests may be gzipped, and their limit holds after inflation", async (t) => {
  const server = await serverWith(t, []);
  await succeeds(createKey(server, "key"));
  server.cap(256 << 20);
  const message = Buffer.alloc(1 << 20);
  const { signature } = await succeeds(server.call("SigningService/Sign", { key: "key", message: base64(message) }));
  const binary = encode([1, "key"], [2, message]);
  const bomb = gzipSync(Buffer.alloc(400 << 20), { level: 1 });
  const compressedFrame = (bytes) => frame(bytes).fill(1, 0, 1);

  const byConnect = (body) => post(server, "SigningService/Sign", body, { "content-encoding": "gzip" });
  const json = gzipSync(JSON.stringify({ key: "key", message: base64(message) }));
  const reply = await byConnect(json);
  assert.equal((await reply.json()).signature, signature);
  assert.ok(Math.abs(Date.parse(reply.headers.get("date")) - Date.now()) < 60_000);
  assert.equal(reasonOf(await (await byConnect(bomb)).json()), "REQUEST_TOO_LARGE");
  for (const damaged of ["{}", json.subarray(0, -1), Buffer.concat([json, json])]) {
    assert.equal(reasonOf(await (await byConnect(damaged)).json()), "MALFORMED_REQUEST");
  }

  const encoding = { "grpc-encoding": "gzip" };
  const byWeb = await post(server, "SigningService/Sign", compressedFrame(gzipSync(binary)), { ...encoding, "content-type": "application/grpc-web" });
  assert.ok(Buffer.from(await byWeb.arrayBuffer()).includes(Buffer.from(signature, "base64")));

  const byGrpc = (bytes) => {
    const { stream, result } = openGrpc(server.grpc, "/curvet.v1.SigningService/Sign", { ...bearer(server), ...encoding });
    stream.end(compressedFrame(bytes));
    return result;
  };
  assert.ok((await byGrpc(gzipSync(binary))).body.includes(Buffer.from(signature, "base64")));
  assert.equal((await byGrpc(bomb)).reason, "REQUEST_TOO_LARGE");
});

test("an old connection is asked to leave, and its open stream is not cut", async (t) => {
  const server = await serverWith(t, ["--limits-connection-age=1s"]);
  const http = await openSocket(server.http);
  const call = openGrpc(server.grpc, "/curvet.v1.SigningService/SignStream", bearer(server));
  await once(call.session, "goaway");
  await eventually(() => (http.socket.write("GET /healthz HTTP/1.1\r\n\r\n"), http.received().includes("connection: close")));
  call.stream.end(frame(encode()));
  const { code, body } = await call.result;
  assert.deepEqual([code, body.length > 0], [0, true]);
});
