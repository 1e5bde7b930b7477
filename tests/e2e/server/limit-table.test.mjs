// Runs: e2e, postgres, sanitizers
// Each limit of the services, at its value and just past it, under a cap on memory and time.
// transport/limits.test.mjs has the transports' limits. Guesses, quotas and counts for each user
// are tested with their features.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { client, server as peer } from "@serenity-kit/opaque";
import { decodeJwt } from "jose";
import { logIn, passwordCall, QUICK_SIGNUP, refused, signUp, startLogin, succeeds } from "../support/calls.mjs";
import { bytesOf, keyCalls } from "../support/key-calls.mjs";
import { newFile, newSite } from "../support/operations.mjs";
import { fromPeer } from "../support/peer-server.mjs";
import { succeeds as tool } from "../support/run.mjs";
import { base64, postgres, program, sanitized } from "../support/server.mjs";
import { reasonOf } from "../support/wire.mjs";

const [KiB, MiB] = [1 << 10, 1 << 20];
const MEMORY = 256 * MiB;
const BCRYPT_ROUNDS = 16; // The default's 1,000 take seconds.

const site = newSite();
const server = await site.start([...QUICK_SIGNUP, `--limits-bcrypt-rounds=${BCRYPT_ROUNDS}`]);
server.cap(MEMORY);
after(() => server.stop());
const { call, create, sign, tryImport } = keyCalls(server);

const text = (size) => randomBytes(size).toString("hex").slice(0, size);
const zeros = (size) => Buffer.alloc(size);
const many = (count, item) => Array(count).fill(item);

const BLS = "bls12-381-minpk-pop";
const SUITE = "P256_XMD:SHA-256_SSWU_RO_";
const passphrase = "correct horse battery";
const message = zeros(1);
const ed = await create("ed25519", { exportable: true });
const bls = await create(BLS, { exportable: true });
const oprf = await create("ristretto255-poprf");
const x25519 = await create("x25519");
const [aes, hmac] = [await create("aes256-gcm"), await create("hmac-sha256")];
const exported = async (method, request) => {
  const { privateKey, publicKey } = await succeeds(call(`KeyService/${method}`, request));
  return String(bytesOf(privateKey ?? publicKey));
};
const keystore = JSON.parse(await exported("ExportPrivateKey", { name: bls.name, passphrase }));
const publicPem = await exported("ExportPublicKey", { name: ed.name });
const peerPem = await exported("ExportPublicKey", { name: x25519.name });
const edClaim = { algorithm: "ed25519", publicKey: ed.publicKey, signature: await sign({ key: ed.name, message }) };
const blsClaim = { algorithm: BLS, publicKeys: [base64(bls.publicKey)], signature: await sign({ key: bls.name, message }) };
const ke1 = fromPeer(client.startLogin({ password: passphrase }).startLoginRequest);
const element = base64(bytesOf(ke1).subarray(0, 32));
const record = Buffer.concat([bytesOf(element), zeros(160)]);
const serverSetup = peer.createSetup();

const createKey = (more) => call("KeyService/CreateKey", { name: text(16), algorithm: "ed25519", ...more });
const createToken = (more) => call("AdminService/CreateToken", { actions: ["keys.sign"], keyPrefixes: ["a"], ...more });
const signJwt = (more) => call("SigningService/SignJwt", { key: ed.name, claims: "{}", ...more });
const hash = (more) => call("CurveService/HashToCurve", { suite: SUITE, dst: message, message, ...more });
const evaluate = (more) => call("OprfService/Evaluate", { key: oprf.name, inputs: ["AA=="], ...more });
const importUsers = (more) =>
  call("AdminService/ImportUsers", { serverSetup, users: [{ username: text(16), registrationRecord: base64(record) }], ...more });
const withKsf = (costs) => importUsers({ ksf: { memoryKib: 65536, passes: 3, lanes: 4, ...costs } });
const importWithKdf = (name, params) => {
  const kdf = { function: name, params: { ...keystore.crypto.kdf.params, ...params } };
  return tryImport(BLS, JSON.stringify({ ...keystore, crypto: { ...keystore.crypto, kdf } }), { passphrase });
};
async function importFromOpenSsh(rounds) {
  const path = newFile();
  await tool("ssh-keygen", ["-q", "-t", "ed25519", "-a", rounds, "-N", passphrase, "-f", path]);
  return tryImport("ed25519", readFileSync(path), { passphrase });
}
async function resetPassword(wrappedDataKey) {
  const username = text(16);
  await succeeds(importUsers({ users: [{ username, registrationRecord: base64(record) }] }));
  const { ticket } = await succeeds(call("AdminService/CreateResetTicket", { username }));
  const { flowId } = await succeeds(call("PasswordService/StartPasswordReset", { username, ticket, registrationRequest: element }));
  return call("PasswordService/FinishPasswordReset", { flowId, registrationRecord: record, wrappedDataKey });
}

// [what, its limit, what the refusal must say, a call of size n, options]
// `step` leads from the limit to the first size that is refused. `then` is the error of a call that
// is within the limit, and fails for a later reason.
const LIMITS = [
  ["a message to sign", 4 * MiB, "message_bytes", (n) => call("SigningService/Sign", { key: ed.name, message: zeros(n) })],
  ["a message to verify", 4 * MiB, "message_bytes", (n) => call("SigningService/Verify", { ...edClaim, message: zeros(n) })],
  ["a message to explain", 4 * MiB, "message_bytes", (n) => call("SigningService/Explain", { request: { key: ed.name, signature: base64(edClaim.signature), message: base64(zeros(n)) } })],
  ["a plaintext", 4 * MiB, "message_bytes", (n) => call("EncryptionService/Encrypt", { key: aes.name, plaintext: zeros(n) })],
  ["associated data", 4 * MiB, "message_bytes", (n) => call("EncryptionService/Encrypt", { key: aes.name, plaintext: "", associatedData: zeros(n) })],
  ["a message for a MAC", 4 * MiB, "message_bytes", (n) => call("MacService/ComputeMac", { key: hmac.name, message: zeros(n) })],
  ["a message to hash", 4 * MiB, "message_bytes", (n) => hash({ message: zeros(n) })],
  ["an aggregate's message", 4 * MiB, "message_bytes", (n) => call("BlsService/AggregateVerify", { ...blsClaim, messages: [base64(zeros(n))] })],
  ["an aggregate's one message", 4 * MiB, "message_bytes", (n) => call("BlsService/FastAggregateVerify", { ...blsClaim, message: zeros(n) })],
  ["a JWT's claims, beside a header of 35 bytes", 3 * MiB - 36, "message_bytes", (n) => signJwt({ keyId: "k", type: "t", claims: "{}".padEnd(n) })],
  ["a JWT's nesting", 32, "json_depth", (n) => signJwt({ claims: `${'{"a":'.repeat(n)}1${"}".repeat(n)}` })],
  ["a domain separation tag", KiB, "dst_bytes", (n) => hash({ dst: zeros(n) })],

  ["a batch of signatures", 4096, "batch_items", (n) => call("SigningService/BatchSign", { requests: many(n, { key: ed.name, message: "" }) })],
  ["a batch of verdicts", 4096, "batch_items", (n) => call("SigningService/BatchVerify", { requests: many(n, {}) })],
  ["a batch of plaintexts", 4096, "batch_items", (n) => call("EncryptionService/BatchEncrypt", { requests: many(n, { key: aes.name, plaintext: "" }) })],
  ["a batch of hashes", 4096, "batch_items", (n) => call("CurveService/BatchHashToCurve", { requests: many(n, {}) })],
  ["a batch of reports", 4096, "batch_items", (n) => call("DeviceService/VerifyReports", { reports: many(n, "") })],
  ["a batch of users", 4096, "batch_items", (n) => importUsers({ users: many(n, {}) })],
  ["a batch of devices", 4096, "batch_items", (n) => call("DeviceService/EnrollDevices", { devices: many(n, {}) }), { then: "INVALID_FIELD" }],
  ["a batch of OPRF inputs", 4096, "batch_items", (n) => evaluate({ inputs: many(n, "AA==") }), { slow: true }],
  ["an aggregate", 4096, "batch_items", (n) => call("BlsService/AggregatePublicKeys", { algorithm: BLS, publicKeys: many(n, base64(bls.publicKey)) }), { slow: true }],
  ...[
    ["KeyService/ListKeys"],
    ["KeyService/ListKeyVersions", { name: ed.name }],
    ["AdminService/ListUsers"],
    ["AdminService/ListTokens"],
    ["AdminService/ListAuditEntries"],
    ["AuditService/ListRefusals"],
    ["DeviceService/ListDevices"],
    ["RestoreService/ListHeld", { kind: "HELD_KIND_KEY" }],
  ].map(([method, more]) => [`a page of ${method}`, 1000, "page_items", (pageSize) => call(method, { pageSize, ...more })]),

  ["a new key's name", 256, "name_bytes", (n) => createKey({ name: text(n) })],
  ["a signing key's name", 256, "name_bytes", (n) => call("SigningService/Sign", { key: text(n), message }), { then: "KEY_NOT_FOUND" }],
  ["a request ID", 256, "name_bytes", (n) => createKey({ requestId: text(n) })],
  ["a token's description", 256, "name_bytes", (n) => createToken({ description: text(n) })],
  ["a token's prefix", 256, "name_bytes", (n) => createToken({ keyPrefixes: [text(n)] })],
  ["a JWT's key ID", 256, "name_bytes", (n) => signJwt({ keyId: text(n) })],
  ["a JWT's type", 256, "name_bytes", (n) => signJwt({ type: text(n) })],
  ["a username at sign-up", 256, "name_bytes", (n) => call("PasswordService/StartRegistration", { username: text(n), registrationRequest: element })],
  ["a username at login", 256, "name_bytes", (n) => call("PasswordService/StartLogin", { username: text(n), ke1 })],
  ["a username in a ticket", 256, "name_bytes", (n) => call("AdminService/CreateTicket", { username: text(n) })],
  ["a user's ID at PIN login", 256, "name_bytes", (n) => call("PinService/StartLogin", { userId: text(n), credentialId: zeros(16), request: bls.publicKey })],
  ["a device's ID", 64, "1 to 64 bytes", (n) => call("DeviceService/CreatePairingCode", { id: text(n) })],

  ["an imported key", 64 * KiB, "imported_key_bytes", (n) => tryImport("ed25519", text(64).padEnd(n))],
  ["a certificate chain", 64 * KiB, "imported_key_bytes", (n) => call("KeyService/SetCertificateChain", { name: ed.name, certificateChain: zeros(n) }), { then: "INVALID_CERTIFICATE" }],
  ["a public key file", 64 * KiB, "imported_key_bytes", (n) => call("SigningService/Verify", { ...edClaim, message, publicKey: Buffer.from(publicPem.padEnd(n)) })],
  ["a peer's key file", 64 * KiB, "imported_key_bytes", (n) => call("AgreementService/DeriveSharedSecret", { key: x25519.name, peerPublicKey: Buffer.from(peerPem.padEnd(n)) })],
  ["PBKDF2", 10_000_000, "pbkdf2_rounds", (c) => importWithKdf("pbkdf2", { c }), { then: "WRONG_PASSPHRASE", slow: true }],
  ["scrypt", 1 << 23, "scrypt_cost", (n) => importWithKdf("scrypt", { n: MiB, r: n / MiB, p: 1 }), { step: MiB, then: "WRONG_PASSPHRASE", slow: true, memory: 1024 * MiB }],
  ["bcrypt", BCRYPT_ROUNDS, "bcrypt_rounds", importFromOpenSsh],
  ["an export's passphrase", 1023, "12 to 1,023", (n) => call("KeyService/ExportPrivateKey", { name: ed.name, passphrase: text(n) })],
  ["an export's passphrase", 12, "12 to 1,023", (n) => call("KeyService/ExportPrivateKey", { name: ed.name, passphrase: text(n) }), { step: -1 }],
  ["a rotation period", 3600, "shortest_rotation_period", (n) => call("KeyService/ScheduleRotation", { name: ed.name, period: `${n}s` }), { step: -1 }],

  ["an OPRF input", 65535, "over 65535", (n) => evaluate({ inputs: [base64(zeros(n))] })],
  ["an OPRF's info", 65535, "over 65535", (n) => evaluate({ info: zeros(n) })],
  ["a wrapped data key", 512, "at most 512", (n) => resetPassword(zeros(n))],
  ["Argon2id's memory", 1024 * KiB, "19 MiB to 1 GiB", (memoryKib) => withKsf({ memoryKib })],
  ["Argon2id's memory", 19 * KiB, "19 MiB to 1 GiB", (memoryKib) => withKsf({ memoryKib }), { step: -1 }],
  ["Argon2id's passes", 10, "2 to 10 passes", (passes) => withKsf({ passes })],
  ["Argon2id's passes", 2, "2 to 10 passes", (passes) => withKsf({ passes }), { step: -1 }],
  ["Argon2id's lanes", 16, "1 to 16 lanes", (lanes) => withKsf({ lanes })],
];

for (const [what, limit, named, send, { step = 1, then, slow, memory = 0 } = {}] of LIMITS) {
  if (slow && (postgres || sanitized)) continue; // The plain run on SQLite has them.
  test(`${what}: ${limit} is within the limit, and ${limit + step} is not`, async () => {
    server.cap(MEMORY + memory);
    const within = await send(limit);
    assert.equal(within.status === 200 ? undefined : reasonOf(within.body), then, within.body.message);
    const { body } = await send(limit + step);
    assert.equal(body.code, "invalid_argument");
    assert.ok(body.message.includes(named), body.message);
  });
}

test("scrypt within its limit, but not within the memory that is left, says so", { skip: sanitized && "ASan's memory cannot be capped" }, async () => {
  server.cap(MEMORY);
  await refused(importWithKdf("scrypt", { n: MiB, r: 8, p: 1 }), "resource_exhausted", "OUT_OF_MEMORY");
});

test("the limits that tests scale down have their stated defaults", async () => {
  const help = await tool(program("curvetd"), ["--help"]);
  for (const [name, value] of Object.entries({
    "bcrypt-rounds": 1000,
    connections: 10_000,
    "queued-calls": 4096,
    "buffered-bytes": 256 * MiB,
    "header-timeout": "10s",
    "body-timeout": "30s",
    "idle-timeout": "120s",
    "stop-timeout": "10s",
    "database-grace": "10s",
    "sessions-per-user": 100,
    "fresh-login-age": "300s",
    "browsers-per-user": 20,
    "pin-enrollment-lifetime": "600s",
    "password-guesses": 10,
    "password-failures-in-a-row": 100,
    "known-clients-per-user": 20,
    "oprf-evaluations": 100_000,
    "key-recovery-period": "604800s",
    "cached-keys": 100_000,
    "key-encryptions": 2 ** 30,
  })) {
    assert.match(help, new RegExp(`--limits-${name} .*\\n.*\\[${value}\\]`));
  }
});

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
await succeeds(signUp(server, "ada", passphrase));

// [what, its table, its lifetime in seconds, a call that makes one]
const LIFETIMES = [
  ["a flow", "flows", 120, () => call("PasswordService/StartLogin", { username: text(16), ke1 })],
  ["a sign-up ticket", "tickets", 7 * DAY, () => call("AdminService/CreateTicket", { username: text(16) })],
  ["a reset ticket", "tickets", HOUR, () => call("AdminService/CreateResetTicket", { username: "ada" })],
  ["a pairing code", "pairing_slots", 10 * MINUTE, () => call("DeviceService/CreatePairingCode", { id: text(16) })],
  ["a request ID", "requests", DAY, () => createKey({ requestId: text(16) })],
  ["a session", "sessions", 30 * DAY, () => logIn(server, "ada", passphrase)],
  ["a known client", "known_clients", 180 * DAY, () => logIn(server, "ada", passphrase)],
  ["an OPRF quota", "oprf_usage", HOUR, () => evaluate()],
  ["a guess at an unknown name", "guess_buckets", 15 * MINUTE, () => call("PasswordService/StartLogin", { username: text(16), ke1 })],
];

for (const [what, table, seconds, make] of LIFETIMES) {
  test(`${what} lasts ${seconds} s`, async () => {
    site.edit(`DELETE FROM ${table}`);
    const start = Date.now();
    await make();
    const end = Date.now();
    const made = site.select(`SELECT expire_time - ${seconds}000 FROM ${table}`);
    assert.ok(made.length === 1 && made[0] >= start && made[0] <= end, `${made} is not in ${start}..${end}`);
  });
}

test("a login token lasts 15 minutes", async () => {
  const { iat, exp } = decodeJwt((await logIn(server, "ada", passphrase)).session.token);
  assert.equal(exp - iat, 15 * MINUTE);
});

test("past their lifetimes, a flow and a request ID are forgotten", async (t) => {
  const own = await newSite().start([...QUICK_SIGNUP, "--limits-flow-lifetime=1s", "--limits-request-id-lifetime=1s"]);
  t.after(() => own.stop());
  const request = { name: "key", algorithm: "ed25519", requestId: "once" };
  await succeeds(own.call("KeyService/CreateKey", request));
  const { flowId } = await startLogin(own, "nobody", passphrase);
  await sleep(1050);
  await refused(passwordCall(own, "FinishLogin", { flowId, ke3: base64(zeros(64)) }), "not_found", "FLOW_NOT_FOUND");
  await refused(own.call("KeyService/CreateKey", request), "already_exists", "KEY_EXISTS");
});
