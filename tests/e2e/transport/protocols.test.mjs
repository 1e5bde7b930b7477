// Runs: e2e, postgres, sanitizers
// One method by gRPC, Connect and gRPC-Web, with clients that we did not write.
import assert from "node:assert/strict";
import { createPublicKey, verify } from "node:crypto";
import { once } from "node:events";
import { after, test } from "node:test";
import { run } from "../support/run.mjs";
import { base64, startServer } from "../support/server.mjs";
import * as wire from "../support/wire.mjs";

const { bearer, callGrpc, encode, frame, post, reasonOf } = wire;
const ORIGIN = "https://app.example.com";
const SIGN = "SigningService/Sign";

const server = await startServer({ flags: ["--cors-origins", `${ORIGIN}/`] });
after(() => server.stop());

const { key } = (await server.call("KeyService/CreateKey", { name: "k", algorithm: "ed25519" })).body;
const x = Buffer.from(key.publicKey, "base64").toString("base64url");
const publicKey = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
const json = JSON.stringify({ key: "k", message: base64("hello") });
const binary = encode([1, "k"], [2, "hello"]);
const signature = Buffer.from((await (await post(server, SIGN, json)).json()).signature, "base64");
const signed = encode([1, signature], [2, 1]);
const authorization = ["-H", `authorization: Bearer ${server.adminToken}`];
const bytesOf = async (response) => Buffer.from(await response.arrayBuffer());

function assertSigned({ code, stdout, stderr }) {
  assert.equal(code, 0, stderr);
  assert.ok(verify(null, "hello", publicKey, Buffer.from(JSON.parse(stdout).signature, "base64")));
}

test("curl signs, also in chunks and after 100 Continue", async () => {
  const url = `${server.url}/curvet.v1.${SIGN}`;
  for (const header of ["x-plain: 1", "transfer-encoding: chunked", "expect: 100-continue"]) {
    assertSigned(await run("curl", ["-sS", url, ...authorization, "-H", header, "--json", json]));
  }
});

test("grpcurl lists, describes and signs by reflection, and reads an error's reason", async () => {
  const grpcurl = (flags, ...args) => run("grpcurl", ["-plaintext", ...flags, server.grpc, ...args]);
  assert.match((await grpcurl([], "list")).stdout, /^curvet\.v1\.SigningService$/m);
  assert.match((await grpcurl([], "describe", "curvet.v1.SigningService.Sign")).stdout, /keys\.sign/);
  assert.match((await grpcurl([], "grpc.health.v1.Health/Check")).stdout, /"SERVING"/);
  assertSigned(await grpcurl([...authorization, "-d", json], `curvet.v1.${SIGN}`));
  const refused = await grpcurl(["-d", json], `curvet.v1.${SIGN}`);
  assert.match(refused.stderr, /Unauthenticated.*"reason": "TOKEN_MISSING"/s);
});

test("gRPC and Connect's binary form give the same bytes", async () => {
  assert.deepEqual((await callGrpc(server, SIGN, binary)).body, frame(signed));
  const response = await post(server, SIGN, binary, { "content-type": "application/proto" });
  assert.deepEqual(await bytesOf(response), signed);
});

test("gRPC-Web signs in binary and in text, with the status in a trailer frame", async () => {
  const trailer = frame(Buffer.from("grpc-status: 0\r\n"));
  trailer[0] = 0x80;
  const expected = Buffer.concat([frame(signed), trailer]);
  const send = (body, suffix) => post(server, SIGN, body, { "content-type": `application/grpc-web${suffix}` });
  assert.deepEqual(await bytesOf(await send(frame(binary), "+proto")), expected);
  assert.equal(await (await send(base64(frame(binary)), "-text")).text(), base64(expected));
  for (const body of ["", "\0\0", frame(binary).subarray(0, -1), Buffer.concat([frame(binary), frame(binary)])]) {
    assert.match(await (await send(body, "")).text(), /grpc-status: 3\r\n/);
  }
});

test("every protocol refuses a missing or wrong token for the same reason", async () => {
  for (const [value, reason] of [
    ["", "TOKEN_MISSING"],
    [`Basic ${server.adminToken}`, "TOKEN_MISSING"],
    ["Bearer wrong", "TOKEN_INVALID"],
  ]) {
    const headers = { authorization: value };
    const connect = await post(server, SIGN, json, headers);
    assert.deepEqual([connect.status, reasonOf(await connect.json())], [401, reason]);
    const grpc = await callGrpc(server, SIGN, binary, headers);
    assert.deepEqual([grpc.code, grpc.reason], [16, reason]);
    const web = await post(server, SIGN, frame(binary), { ...headers, "content-type": "application/grpc-web" });
    assert.equal(wire.grpcReason(/details-bin: (.*)\r/.exec(await web.text())[1]), reason);
  }
});

test("JSON prints default values", async () => {
  const request = { key: "k", message: "", signature: base64(signature) };
  const { body } = await server.call("SigningService/Verify", request);
  assert.deepEqual([body.valid, body.keyVersion], [false, 0]);
});

test("bad JSON gets an error that names the field and never holds the value", async () => {
  for (const [body, reason, field, method = SIGN] of [
    ['{"key":"k","mesage":"SECRET"}', "UNKNOWN_FIELD", "mesage"],
    ['{"key":"k","message":"","extra":null}', "UNKNOWN_FIELD", "extra"],
    ['{"key":"k","message":"","extra":[]}', "UNKNOWN_FIELD", "extra"],
    ['{"key":"k","SECRET value":1}', "UNKNOWN_FIELD", "?"],
    ['{"requests":[{"key":"k","extra":"SECRET"}]}', "UNKNOWN_FIELD", "extra", "SigningService/BatchSign"],
    ['{"key":"k","message":"SECRET!"}', "INVALID_FIELD", "message"],
    ['{"key":"k","message":["AA==","AQ=="]}', "INVALID_FIELD", "message"],
    ['{"key":"k","message":"","keyVersion":"SECRET"}', "INVALID_FIELD", "key_version"],
    ['{"key":"k","message":"","keyVersion":-1}', "INVALID_FIELD", "key_version"],
    ['{"key":"k","message":"","digest":""}', "INVALID_FIELD", "message"],
    ['{"key":"SECRET","key":"k","message":""}', "INVALID_FIELD", "key"],
    ['{"key":"SECRET', "MALFORMED_REQUEST"],
    ['{"key":"k","message":""} SECRET', "MALFORMED_REQUEST"],
    ['["SECRET"]', "MALFORMED_REQUEST"],
    [Buffer.from('{"key":"SECRET\xff"}', "latin1"), "MALFORMED_REQUEST"],
  ]) {
    const response = await post(server, method, body);
    const error = await response.json();
    const actual = [response.status, error.details?.[0].debug.reason, error.details?.[0].debug.metadata.field];
    assert.deepEqual(actual, [400, reason, field], String(body));
    assert.doesNotMatch(JSON.stringify(error), /SECRET/);
  }
  assert.doesNotMatch(server.log(), /SECRET/);
});

test("binary that a lenient parser would half understand is refused", async () => {
  for (const [message, reason, method = SIGN] of [
    [encode([1, "k"], [2, "m"], [15, 1]), "UNKNOWN_FIELD"],
    [encode([1, encode([1, "k"], [2, "m"], [15, "x"])]), "UNKNOWN_FIELD", "SigningService/BatchSign"],
    [encode([1, "k"], [2, "m"], [3, "x"]), "INVALID_FIELD"],
    [encode([1, "k"], [4, "d"], [2, "m"]), "INVALID_FIELD"],
    [encode([1, Buffer.from([0xff])], [2, "m"]), "INVALID_FIELD"],
    [binary.subarray(0, -1), "MALFORMED_REQUEST"],
  ]) {
    const result = await callGrpc(server, method, message);
    assert.deepEqual([result.code, result.reason], [3, reason], message.toString("hex"));
  }
});

test("the wrong method, path, verb or encoding is named", async () => {
  for (const [request, status, reason] of [
    [post(server, "SigningService/Nothing", "{}"), 404, "UNKNOWN_METHOD"],
    [fetch(`${server.url}/metrics`), 404, "UNKNOWN_PATH"],
    [fetch(`${server.url}/curvet.v1.${SIGN}`), 405, "METHOD_NOT_ALLOWED"],
    [post(server, SIGN, json, { "content-type": "text/plain" }), 415, "UNSUPPORTED_ENCODING"],
    [post(server, SIGN, json, { "content-encoding": "br" }), 501, "UNSUPPORTED_ENCODING"],
  ]) {
    const response = await request;
    assert.deepEqual([response.status, reasonOf(await response.json())], [status, reason]);
  }
  assert.equal((await callGrpc(server, "SigningService/Nothing", binary)).code, 12);
});

test("pipelined requests are answered in order, and a refused body is never a request", async () => {
  const smuggled = "GET /readyz HTTP/1.1\r\n\r\n";
  const start = `POST /curvet.v1.${SIGN} HTTP/1.1\r\ncontent-type: application/json\r\n`;
  const { socket, closed } = await wire.openSocket(server.http);
  socket.write(
    `${start}content-length: ${smuggled.length}\r\n\r\n${smuggled}` +
      `${start}${authorization[1]}\r\ncontent-length: ${json.length}\r\n\r\n${json}` +
      "HEAD /nothing HTTP/1.0\r\n\r\n",
  );
  const received = await closed;
  assert.deepEqual(received.match(/(?<=HTTP\/1.1 )\d+/g), ["401", "200", "404"]);
  assert.ok(received.endsWith("\r\n\r\n"));
});

test("ambiguous framing is refused", async () => {
  for (const headers of [
    "content-length: 5\r\ntransfer-encoding: chunked",
    "transfer-encoding: chunked\r\ncontent-length: 5",
    "content-length: 5\r\ncontent-length: 6",
    "content-length: -5",
    "transfer-encoding: gzip",
  ]) {
    const { socket, closed } = await wire.openSocket(server.http);
    socket.write(`GET /healthz HTTP/1.1\r\n${headers}\r\nconnection: close\r\n\r\n0\r\n\r\n`);
    assert.match(await closed, /^HTTP\/1.1 400 /, headers);
  }
});

test("CORS admits exactly the listed origins, errors included", async () => {
  const allowed = (response) => response.headers.get("access-control-allow-origin");
  const asked = { "access-control-request-headers": "authorization,traceparent" };
  const preflight = (origin) => fetch(`${server.url}/curvet.v1.${SIGN}`, { method: "OPTIONS", headers: { origin, ...asked } });
  assert.equal((await preflight(ORIGIN)).headers.get("access-control-allow-headers"), "authorization,traceparent");
  assert.equal(allowed(await preflight(ORIGIN)), ORIGIN);
  assert.equal(allowed(await post(server, SIGN, "{", { origin: ORIGIN })), ORIGIN);
  for (const origin of [`${ORIGIN}.evil.example`, "http://app.example.com", "null"]) {
    assert.equal(allowed(await preflight(origin)), null);
    assert.equal(allowed(await post(server, SIGN, json, { origin })), null);
  }
});

test("the probes, the JWKS and the metrics need no token", async () => {
  for (const base of [server.url, `http://${server.metrics}`]) {
    for (const path of ["/healthz", "/readyz"]) assert.equal((await fetch(base + path)).status, 200);
  }
  const jwks = await (await fetch(`${server.url}/.well-known/jwks.json`)).json();
  assert.equal(jwks.keys[0].crv, "Ed25519");
  const metrics = await (await fetch(`http://${server.metrics}/metrics`)).text();
  assert.match(metrics, /^curvet_calls_total\{code="OK",method="SigningService\/Sign"\} [1-9]/m);
  assert.doesNotMatch(metrics, /Nothing/);
});

test("a stop finishes the requests in hand on both ports, and exits 0", async () => {
  const own = await startServer();
  const idle = await wire.openSocket(own.http);
  const http = await wire.openSocket(own.http);
  http.socket.write(
    "POST /curvet.v1.KeyService/ListKeys HTTP/1.1\r\ncontent-type: application/json\r\n" +
      `authorization: Bearer ${own.adminToken}\r\nexpect: 100-continue\r\ncontent-length: 2\r\n\r\n`,
  );
  await wire.eventually(() => http.received().includes("100 Continue"));
  const grpc = wire.openGrpc(own.grpc, "/curvet.v1.KeyService/ListKeys", bearer(own));
  await once(grpc.session, "remoteSettings");
  const watch = wire.openGrpc(own.grpc, "/grpc.health.v1.Health/Watch");
  watch.stream.end(frame(encode()));
  assert.deepEqual((await once(watch.stream, "data"))[0], frame(encode([1, 1])));

  const stopped = own.stop();
  await idle.closed;
  assert.equal((await watch.result).reason, "STOPPING");
  http.socket.write("{}");
  grpc.stream.end(frame(encode()));
  assert.match(await http.closed, /200 OK.*connection: close/s);
  assert.equal((await grpc.result).code, 0);
  await stopped;
  for (const line of own.log().trim().split("\n")) assert.ok(JSON.parse(line).message);
});
