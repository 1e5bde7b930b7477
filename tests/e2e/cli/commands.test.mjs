// Runs: e2e, postgres, sanitizers
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { sign } from "node:crypto";
import { once } from "node:events";
import { linkSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http2";
import { join } from "node:path";
import { after, test } from "node:test";
import { createLocalJWKSet, jwtVerify } from "jose";
import { newKeyPair } from "../support/key-pairs.mjs";
import { peerLogin } from "../support/peer-server.mjs";
import { fileWith, run, savedForms } from "../support/run.mjs";
import { base64, cleanEnv, program, scratchDir, startServer } from "../support/server.mjs";
import { encode, eventually, frame } from "../support/wire.mjs";

const XDG_DATA_HOME = scratchDir();
const server = await startServer({
  dataDir: join(XDG_DATA_HOME, "curvet"),
  flags: ["--ksf-memory-kib=19456", "--ksf-passes=2", "--limits-page-items=2"],
});
after(() => server.stop());

/** `line` is split at spaces; `args` follow it. */
const curvet = (line, { args = [], input, env } = {}) =>
  run(program("curvet"), [...line.split(" "), ...args], { input, env: { XDG_DATA_HOME, ...env } });

async function output(line, options) {
  const { code, stdout, stderr } = await curvet(line, options);
  assert.equal(code, 0, stderr);
  return stdout;
}

async function assertFails(line, options, message, expectedCode = 2) {
  const { code, stderr } = await curvet(line, options);
  assert.match(stderr, message);
  assert.equal(code, expectedCode);
}

/** A gRPC server that gives every call the same answer, and keeps the headers that it was sent. */
async function falseServer(t, answer) {
  const calls = [];
  const mock = createServer().on("stream", (stream, headers) => {
    calls.push(headers);
    stream.on("error", () => {}).resume();
    stream.respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" })).end(frame(answer));
  });
  await once(mock.listen(0, "127.0.0.1"), "listening");
  t.after(() => mock.close());
  return { address: `127.0.0.1:${mock.address().port}`, calls };
}

test("it finds the local server, and manages keys across pages", async () => {
  for (const name of ["a", "b", "c"]) await output(`key create ${name} -a curve9767-schnorr`);
  await output("key rotate b");
  await output("key disable c");
  const list = "a  curve9767-schnorr  v1\nb  curve9767-schnorr  v2\nc  curve9767-schnorr  v1  disabled\n";
  assert.equal(await output("key list"), list);
  assert.match(await output("key enable c"), /state: +enabled/);
  const { body } = await server.call("KeyService/GetKey", { name: "b" });
  assert.deepEqual(JSON.parse(await output("key show b --json")), body);
});

test("verify exits 0, 1 or 2", async () => {
  const [message, signature] = [fileWith("line\r\n\0\xff"), fileWith("")];
  await output("key create exits -a curve9767-schnorr");
  await output(`sign -k exits ${message} -o ${signature}`);
  assert.equal(await output(`verify -k exits -s ${signature}`, { input: readFileSync(message) }), "valid\n");
  const changed = await curvet(`--json verify -k exits -s ${signature}`, { input: "line\n\0\xff" });
  assert.deepEqual([changed.code, JSON.parse(changed.stdout).valid], [1, false]);
  const missing = await curvet(`--json verify -k none -s ${signature} ${message}`);
  assert.deepEqual([missing.code, JSON.parse(missing.stdout).error.reason], [2, "KEY_NOT_FOUND"]);
});

test("a signature never replaces the file that it signs", async () => {
  const message = fileWith("the only copy");
  linkSync(message, `${message}.link`);
  await output("key create careful");
  for (const out of [message, `${message}.link`]) {
    await assertFails(`sign -k careful ${message} -o ${out}`, {}, /would be overwritten/);
  }
  assert.equal(readFileSync(message, "utf8"), "the only copy");
});

test("an imported key signs as OpenSSL does, and signatures are read in any form", async () => {
  const { privateKey } = newKeyPair("ed25519");
  const { d, x } = privateKey.export({ format: "jwk" });
  await output("key import mine -a ed25519", { input: Buffer.from(d, "base64url") });
  const signature = sign(null, Buffer.alloc(0), privateKey);
  const hex = signature.toString("hex");
  assert.equal(await output("sign -k mine --encoding hex"), `${hex}\n`);

  const verify = `verify -a ed25519 --public-key=${x}`;
  const wrapped = `${base64(signature).replace(/.{76}/, "$&\n")}\n`;
  for (const form of [signature, `0x${hex.toUpperCase()}`, signature.toString("base64url"), ...savedForms(wrapped)]) {
    await output(`${verify} -s ${fileWith(form)}`);
  }
  await output(`${verify} --signature ${hex}`);
});

test("hash gives the server's point", async () => {
  const request = { suite: "CURVE9767_XOF:SHAKE-256_ICART_RO_", dst: base64("tag"), message: base64("m") };
  const { body } = await server.call("CurveService/HashToCurve", request);
  assert.equal(await output("hash --dst tag --encoding base64", { input: "m" }), `${body.point}\n`);
});

test("a user signs up by ticket and logs in, in either Unicode form and from another client", async () => {
  const password = " the caf\u00e9 ";
  await assertFails("register alice", { input: password }, /ticket/);
  const ticket = fileWith(await output("user ticket alice"));
  await output(`register alice --ticket-file ${ticket}`, { input: `${password.normalize("NFD")}\n` });

  const jwks = createLocalJWKSet(await (await fetch(`${server.url}/.well-known/jwks.json`)).json());
  const known = join(scratchDir(), "known");
  for (const form of savedForms(`${password}\n`)) {
    const token = await output(`login alice --password-file ${fileWith(form)} --known-client-file ${known}`);
    assert.deepEqual((await jwtVerify(token.trim(), jwks)).payload.amr, ["pwd"]);
  }
  assert.equal(statSync(known).mode & 0o777, 0o600);
  const call = async (method, request) => (await server.call(`PasswordService/${method}`, request)).body;
  assert.ok((await peerLogin(call, "alice", password)).session.token);

  await assertFails("login alice", { input: password.trim() }, /INVALID_CREDENTIALS/, 1);
  await output("user disable alice");
  await assertFails("login alice", { input: password }, /INVALID_CREDENTIALS/, 1);
  await output("user enable alice");
  await output("user unlock alice");
  await output("login alice", { input: password });
});

test("a terminal is asked twice for a new password, and shows neither", async () => {
  const ticket = fileWith(await output("user ticket bob"));
  const command = `'${program("curvet")}' register bob --ticket-file ${ticket}`;
  const terminal = spawn("script", ["-qec", command, "/dev/null"], { env: { ...cleanEnv, XDG_DATA_HOME } });
  const closed = once(terminal, "close");
  let screen = "";
  terminal.stdout.on("data", (chunk) => (screen += chunk));
  for (const prompt of ["Enter the password", "Enter it again"]) {
    await eventually(() => screen.includes(prompt));
    terminal.stdin.write("hunter2000x\n");
  }
  assert.equal((await closed)[0], 0, screen);
  assert.doesNotMatch(screen, /hunter2000x/);
  await output("login bob", { input: "hunter2000x" });
});

test("Argon2id costs outside the limits are refused, and a login is sent no token", async (t) => {
  for (const [memory, passes] of [[19455, 2], [(1 << 20) + 1, 2], [19456, 1], [19456, 11]]) {
    const ksf = encode([1, memory], [2, passes], [3, 1]);
    const { address, calls } = await falseServer(t, encode([2, Buffer.alloc(320)], [3, ksf]));
    const options = { input: "password", env: { CURVET_TOKEN: "token" } };
    await assertFails(`login alice --server ${address}`, options, /KSF_OUT_OF_RANGE/);
    assert.deepEqual(calls.map((headers) => headers.authorization), [undefined]);
  }
});

test("the admin token goes to no other server, nor to a dead one's port", async (t) => {
  const { address, calls } = await falseServer(t, encode());
  await assertFails(`key list --server ${address}`, {}, /needs a token/);
  const dead = await startServer();
  await dead.stop("SIGKILL");
  writeFileSync(join(dead.dataDir, "address"), `grpc://${address}\n`);
  await assertFails(`key list --data-dir ${dead.dataDir}`, {}, /no server is running/);
  assert.deepEqual(calls, []);
});

test("a server whose admin token is elsewhere needs --token-file", async (t) => {
  const adminTokenFile = join(scratchDir(), "token");
  const replica = await startServer({ adminTokenFile, flags: ["--admin-token-file", adminTokenFile] });
  t.after(() => replica.stop());
  await assertFails(`key list --data-dir ${replica.dataDir}`, {}, /give --token-file/);
  await output(`key list --data-dir ${replica.dataDir} --token-file ${adminTokenFile}`);
});

test("a token file reads the same however it was saved", async () => {
  const env = { XDG_DATA_HOME: scratchDir(), CURVET_SERVER: server.grpc };
  for (const form of savedForms(`\n  ${server.adminToken} \n`)) {
    await output(`key list --token-file ${fileWith(form)}`, { env });
  }
  await output("key list", { env: { ...env, CURVET_TOKEN: server.adminToken } });
  await assertFails(`key list --token-file ${fileWith("one\ntwo")}`, { env }, /must hold one token/);
});

test("bad use exits 2 and says what is wrong", async () => {
  for (const [line, message, input] of [
    ["key", /name a command/],
    ["frobnicate", /not expected/],
    ["keys list", /keys was not expected; did you mean key\?/],
    ["key craete a", /did you mean create\?/],
    ["key create a --algoritm=ed25519", /did you mean --algorithm\?/],
    ["key list --token secret", /^error: --token was not expected; see `curvet key list --help`/],
    ["key create a -a Ed25519", /did you mean ed25519\?/],
    ["token create -a keys.sign", /--key-prefix or --all-keys/],
    ["sign", /--key is required/],
    ["sign -k a /nonexistent", /cannot read \/nonexistent/],
    ["sign -k a -o /dev/full", /cannot write/],
    ["verify -k a", /--signature/],
    ["verify -k a -s -", /only one input/],
    ["verify --signature 00", /either --key/],
    ["login alice", /password is empty/],
    ["login alice", /one line/, "one\ntwo\n"],
    ["login alice", /not UTF-8/, Buffer.from([0xe9])],
    ["login alice", /limit of 1024/, "a".repeat(1025)],
    [`key list --server ${server.url}`, /takes the gRPC port/],
  ]) {
    await assertFails(line, { input }, message);
  }
});
