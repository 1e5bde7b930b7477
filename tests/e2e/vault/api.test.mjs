// Runs: quick, postgres, sanitizers
// What is our own in Vault's API: access, refusals and limits. tests/tools compares it with Vault.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { refused, succeeds } from "../support/calls.mjs";
import { addRole } from "../support/roles.mjs";
import { cliFor } from "../support/run.mjs";
import { base64, startServer } from "../support/server.mjs";
import { VAULT_API, vaultApi } from "../support/vault.mjs";
import { seeded } from "../support/vectors.mjs";

const server = await startServer({ flags: VAULT_API });
after(() => server.stop());
const api = vaultApi(server.url, server.adminToken);
const cli = cliFor(server);
const input = base64("hello");

async function ok(reply) {
  const { status, data, errors } = await reply;
  assert.ok(status < 300, `${status} ${errors}`);
  return data;
}
async function fails(reply, expected, cause) {
  const { status, errors } = await reply;
  assert.deepEqual([status, cause.test(errors)], [expected, true], String(errors));
}
async function apiWith(actions, keyPrefixes = [""], more = {}) {
  const { secret } = await succeeds(server.call("AdminService/CreateToken", { actions, keyPrefixes, ...more }));
  return vaultApi(server.url, secret);
}
await ok(api("PUT transit/keys/aes", { exportable: true }));
await ok(api("PUT transit/keys/ed", { type: "ed25519" }));

test("it is off by default", async (t) => {
  const plain = await startServer();
  t.after(() => plain.stop());
  for (const line of ["GET sys/health", "PUT transit/keys/a"]) {
    await fails(vaultApi(plain.url, plain.adminToken)(line), 404, /vault_api/);
  }
});

test("a key and what it makes pass between the two APIs", async () => {
  const { ciphertext } = await ok(api("POST transit/encrypt/aes", { plaintext: input }));
  assert.equal(await cli.output("decrypt -k aes", ciphertext), "hello");
  const { signature } = await ok(api("POST transit/sign/ed", { input }));
  assert.equal(signature, `vault:v1:${await cli.output("sign -k ed", "hello")}`);
  const { hmac } = await ok(api("POST transit/hmac/aes", { input }));
  assert.equal(hmac, `vault:v1:${await cli.output("mac compute -k aes", "hello")}`);

  await cli.output("key create team/fixed -a rsa-pkcs1-2048-sha256");
  await ok(api("POST transit/sign/team%2Ffixed", { input, signature_algorithm: "pkcs1v15" }));
  await fails(api("POST transit/sign/team%2Ffixed", { input }), 400, /padding/);
  await fails(api("POST transit/hmac/team%2Ffixed", { input }), 400, /not for HMAC/);
  await fails(api("POST transit/keys/team/new"), 404, /%2F/);
});

const KEY_CALLS = [
  ["keys.read", "GET transit/keys/NAME"],
  ["keys.read", "GET transit/export/public-key/NAME"],
  ["keys.create", "PUT transit/keys/NAME"],
  ["keys.rotate", "PUT transit/keys/NAME/rotate"],
  ["keys.rotate", "PUT transit/keys/NAME/config", { auto_rotate_period: "24h" }],
  ["keys.disable keys.enable", "PUT transit/keys/NAME/config", { min_decryption_version: 1 }],
  ["keys.delete", "PUT transit/keys/NAME/config", { deletion_allowed: false }],
  ["keys.read", "PUT transit/keys/NAME/config", { exportable: true }],
  ["keys.delete", "DELETE transit/keys/NAME"],
  ["keys.export", "GET transit/export/encryption-key/NAME"],
  ["keys.sign", "PUT transit/sign/NAME", { input }],
  ["keys.verify", "PUT transit/verify/NAME", { batch_input: [{ input, hmac: "vault:v1:AAAA" }] }],
  ["keys.mac", "PUT transit/hmac/NAME", { input }],
  ["keys.encrypt", "PUT transit/encrypt/NAME", { batch_input: [{ plaintext: input }] }],
  ["keys.decrypt", "PUT transit/decrypt/NAME", { ciphertext: "vault:v1:AAAA" }],
  ["keys.rewrap", "PUT transit/rewrap/NAME", { ciphertext: "vault:v1:AAAA" }],
  ["keys.encrypt", "PUT transit/datakey/plaintext/NAME"],
];

test("each path needs its own action, and no other will do", async () => {
  await ok(api("PUT transit/keys/scoped", { exportable: true }));
  const actions = [...new Set(KEY_CALLS.flatMap(([needed]) => needed.split(" ")))];
  for (const action of actions) {
    const own = await apiWith([action]);
    for (const [needed, line, body] of KEY_CALLS) {
      const { status, data } = await own(line.replace("NAME", "scoped"), body);
      assert.equal(status === 403, !needed.split(" ").includes(action), `${action} ${line}`);
      assert.ok(action === "keys.read" || !data?.latest_version);
    }
  }
});

test("a token learns nothing of a key that it may not use", async () => {
  const outsider = await apiWith(["keys.*"], ["mine"]);
  for (const own of [outsider, vaultApi(server.url), vaultApi(server.url, "cvt_wrong")]) {
    for (const [, line, body] of KEY_CALLS) {
      const [there, absent] = [await own(line.replace("NAME", "aes"), body), await own(line.replace("NAME", "absent"), body)];
      assert.equal(there.status, 403, line);
      assert.deepEqual(there, absent);
    }
  }
  assert.deepEqual(await outsider("LIST transit/keys"), { status: 404, errors: [] });
  await refused(server.call("AdminService/CreateToken", { actions: ["token"] }), "invalid_argument", "UNKNOWN_ACTION");
});

test("what is not honoured is refused by its name, and changes nothing", async () => {
  for (const [line, body, name] of [
    ["PUT transit/keys/new", { derived: true }],
    ["PUT transit/keys/new", { convergent_encryption: "true" }],
    ["PUT transit/keys/new", { allow_plaintext_backup: true }],
    ["PUT transit/keys/new", { type: "chacha20-poly1305" }],
    ["PUT transit/keys/new", { key_size: 64, type: "hmac" }],
    ["PUT transit/keys/new", { auto_rotate_period: "1m" }, "period"],
    ["PUT transit/keys/ed", { type: "rsa-2048" }],
    ["PUT transit/keys/ed/config", { min_encryption_version: 1, deletion_allowed: true }],
    ["PUT transit/keys/ed/config", { exportable: true, deletion_allowed: true }],
    ["PUT transit/encrypt/new", { context: input, plaintext: input }],
    ["PUT transit/encrypt/new?nonce=AAAA", { plaintext: input }, "nonce"],
    ["PUT transit/encrypt/new", { associated_data: input, batch_input: [{ plaintext: input }] }],
    ["PUT transit/encrypt/new", { plaintxt: input }],
    ["PUT transit/sign/ed", { signature_context: input, input }],
    ["PUT transit/sign/ed", { prehashed: true, input }],
    ["PUT transit/hmac/ed/sha1", { input }, "hash_algorithm"],
    ["PUT transit/sign/ed", {}, "input"],
    ["PUT transit/hmac/ed/sha2-256", { algorithm: "sha2-512", input }],
    ["PUT transit/verify/ed", { prehashed: true, input, hmac: "vault:v1:AAAA" }],
    ["PUT transit/keys/ed", { auto_rotate_period: "24h" }],
  ]) {
    await fails(api(line, body), 400, new RegExp(name ?? Object.keys(body)[0]));
  }
  for (const header of ["X-Vault-Wrap-TTL", "X-Vault-Namespace"]) {
    await fails(api("PUT transit/keys/new", {}, { [header]: "60" }), 400, new RegExp(header));
  }
  for (const line of ["PUT transit/keys/ed/trim", "PUT transit/keys/new/import", "GET secret/data/a"]) {
    await fails(api(line), 404, /unsupported path/);
  }
  const { data } = await api("PUT transit/encrypt/aes", { batch_input: [{ plaintext: input, context: input }] });
  assert.match(data.batch_results[0].error, /context/);
  assert.equal((await api("GET transit/keys/new")).status, 404);
  assert.equal((await ok(api("GET transit/keys/ed"))).deletion_allowed, false);
  await ok(api("PUT transit/encrypt/aes", { plaintext: input, context: "", nonce: null, convergent_encryption: false, name: "aes" }));
});

test("a body that could be read in two ways, or is too large, is refused", async () => {
  for (const [body, cause] of [
    ['{"input":"","input":"AAAA"}', /twice/],
    ['{"input":""} {}', /not valid JSON/],
    ['{"input":""}\0', /not JSON/],
    ["[]", /JSON object/],
    ['{"input":["a"]}', /input may not be a list/],
    ['{"batch_input":"a"}', /list of objects/],
    [`{"batch_input":${"[".repeat(100_000)}`, /list of objects/],
    [{ input: "hello" }, /base64/],
    [{ input, key_version: -1 }, /key_version/],
    [{ batch_input: Array(4097).fill({}) }, /batch_items/],
    [{ input: base64(Buffer.alloc((4 << 20) + 1)) }, /message_bytes/],
  ]) {
    await fails(api("PUT transit/sign/ed", body), 400, cause);
  }
  await fails(api("PUT transit/sign/%ff", { input }), 400, /UTF-8/);
  assert.equal((await ok(api("PUT transit/sign/ed", { batch_input: Array(4096).fill({ input }) }))).batch_results.length, 4096);
});

test("min_decryption_version does not bring back a version that was disabled by itself", async () => {
  await ok(api("PUT transit/keys/aged"));
  for (let i = 0; i < 3; i++) await ok(api("PUT transit/keys/aged/rotate"));
  await cli.output("key disable-version aged 3");
  const setTo = (oldest, own = api) => own("PUT transit/keys/aged/config", { min_decryption_version: oldest });
  assert.deepEqual(Object.keys((await ok(setTo(2))).keys), ["2", "4"]);
  await fails(setTo(1, await apiWith(["keys.disable"])), 403, /keys\.enable/);
  assert.deepEqual(Object.keys((await ok(setTo(1))).keys), ["1", "2", "4"]);
  await ok(setTo(4));
  await cli.output("key disable-version aged 1");
  assert.deepEqual(Object.keys((await ok(setTo(0))).keys), ["4"]);
  assert.deepEqual(Object.keys((await ok(setTo(1))).keys), ["2", "4"]);
  await fails(setTo(5), 400, /current version/);
});

test("a schedule's published version stays out of sight, and a deletion can be undone", async () => {
  const made = await ok(api("PUT transit/keys/brief", { auto_rotate_period: "1h30m", exportable: true }));
  assert.deepEqual([made.auto_rotate_period, made.latest_version, Object.keys(made.keys)], [5400, 1, ["1"]]);
  assert.deepEqual(Object.keys((await ok(api("GET transit/export/encryption-key/brief"))).keys), ["1"]);
  assert.match(await cli.output("audit"), /key\.export +brief/);
  await ok(api("PUT transit/keys/brief/config", { deletion_allowed: true }));
  await ok(api("DELETE transit/keys/brief"));
  assert.ok(!(await ok(api("LIST transit/keys"))).keys.includes("brief"));
  await fails(api("PUT transit/encrypt/brief", { plaintext: input }), 400, /deleted/);
  await cli.output("key undelete brief");
  await ok(api("GET transit/keys/brief"));
});

test("renewing a token does not extend it", async () => {
  const own = await apiWith(["audit.read"], [], { lifetime: "600s" });
  const before = await ok(own("GET auth/token/lookup-self"));
  const { auth } = await own("PUT auth/token/renew-self", { increment: "24h" });
  assert.ok(auth.lease_duration > 500 && auth.lease_duration <= before.ttl);
  assert.equal((await ok(own("GET auth/token/lookup-self"))).expire_time, before.expire_time);
  await succeeds(server.call("AdminService/RevokeToken", { id: before.accessor }));
  await fails(own("PUT auth/token/renew-self"), 403, /permission denied/);
});

test("versions are imported under their numbers, all or none", async () => {
  const version = (number, more) => ({ version: number, privateKey: base64(seeded(`v${number}`, 32)), ...more });
  const send = (versions, requestId) => server.call("KeyService/ImportKeyVersions", { name: "moved", algorithm: "aes256-gcm", versions, requestId });
  for (const versions of [[], [version(0)], [version(2), version(2)], [version(2 ** 30)], [version(1), version(2, { macKey: input })], [version(1), version(2, { privateKey: input })]]) {
    assert.equal((await send(versions)).body.code, "invalid_argument");
  }
  const withMac = (label) => send([version(3), version(7, { macKey: base64(seeded(label, 32)) })], "once");
  for (let i = 0; i < 2; i++) await succeeds(withMac("mac"));
  await refused(withMac("other"), "invalid_argument", "REQUEST_ID_REUSED");
  await ok(api("PUT transit/hmac/moved", { input, key_version: 3 }));
  assert.deepEqual(Object.keys((await ok(api("PUT transit/keys/moved/rotate"))).keys), ["3", "7", "8"]);
  await refused(send([version(1)]), "already_exists", "KEY_EXISTS");
});

test("a workload logs in at either path, and renewing does not extend its token", async () => {
  const { jwt, strangersJwt, endTokens } = await addRole(server, "shop", { actions: ["keys.encrypt"], keyPrefixes: ["aes"] });
  const anyone = vaultApi(server.url, "an ended token, which clients send along");
  for (const path of ["auth/jwt/login", "auth/kubernetes/login"]) {
    const { auth } = await anyone(`PUT ${path}`, { role: "shop", jwt });
    const own = vaultApi(server.url, auth.client_token);
    await ok(own("PUT transit/encrypt/aes", { plaintext: input }));
    await fails(own("GET transit/keys/aes"), 403, /permission denied/);
    const before = await ok(own("GET auth/token/lookup-self"));
    const renewed = (await own("PUT auth/token/renew-self", { increment: "24h" })).auth;
    assert.ok(renewed.lease_duration <= auth.lease_duration && auth.lease_duration <= 900);
    assert.deepEqual([before.accessor, before.policies], [auth.accessor, ["keys.encrypt"]]);
    assert.equal((await ok(own("GET auth/token/lookup-self"))).expire_time, before.expire_time);
    await endTokens();
    await fails(own("PUT auth/token/renew-self"), 403, /TOKEN_INVALID/);

    await fails(anyone(`PUT ${path}`, { role: "shop", jwt: strangersJwt }), 403, /JWT_REFUSED/);
    await fails(anyone(`PUT ${path}`, { jwt }), 400, /role/);
    await fails(anyone(`PUT ${path}?jwt=${jwt}`, { role: "shop" }), 400, /in the body/);
  }
  assert.doesNotMatch(server.log(), /eyJ/);
});
