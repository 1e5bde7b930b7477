// The same calls to a real Vault and to us, and keys that move from it to us.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after, test } from "node:test";
import { recipe, shellFor } from "../e2e/support/recipes.mjs";
import { base64, startServer } from "../e2e/support/server.mjs";
import { startDevVault, VAULT_API, vaultApi } from "../e2e/support/vault.mjs";

const [server, vault] = [await startServer({ flags: VAULT_API }), await startDevVault()];
after(() => Promise.all([server.stop(), vault.stop()]));
const [ours, theirs] = [vaultApi(server.url, server.adminToken), vault.api];
const shell = shellFor(server, { env: { VAULT_ADDR: vault.url, VAULT_TOKEN: vault.token } });
const input = base64("hello");
const TYPES = ["aes256-gcm96", "hmac", "ed25519", "ecdsa-p256", "ecdsa-p384", "rsa-2048"];
const sized = (type) => ({ type, exportable: true, ...(type === "hmac" && { key_size: 32 }) });

// Where we differ on purpose: these tell of features that curvet lacks, and of where a key was made.
const OUR_OWN = ["supports_derivation", "hybrid_public_key", "key_size", "imported_key"];
// Random, or the time, or our own words. Only their form is compared.
const VARYING = ["ciphertext", "signature", "hmac", "plaintext", "public_key", "creation_time", "error"];

function comparable(value, varying, name) {
  if (value && typeof value === "object") {
    const skipped = [...OUR_OWN, ...(value.type?.startsWith("rsa") ? ["supports_encryption", "supports_decryption"] : [])];
    const entries = Object.entries(value).filter(([member]) => !skipped.includes(member));
    return Object.fromEntries(entries.map(([member, inner]) => [member, comparable(inner, varying, member)]));
  }
  if (typeof value === "number" && value > 1e9) return "a time";
  if (!varying.includes(name)) return typeof value === "string" ? value.trim() : value;
  return /^(vault:v\d+:|-----BEGIN [A-Z ]+|)/.exec(value)[0] + (value ? "…" : "");
}

/** Gives both replies' data. `body` may be a function of the side. */
async function same(line, body, varying = VARYING) {
  const replies = await Promise.all([ours, theirs].map((api, side) => api(line, typeof body === "function" ? body(side) : body)));
  const [a, b] = replies.map(({ status, data, errors }) => ({ status, data: comparable(data, varying), hasErrors: errors?.length > 0 }));
  assert.deepEqual(a, b, `${line} ${JSON.stringify(body)}: ${JSON.stringify(replies)}`);
  return replies.map(({ data }) => data);
}

test("a key's life is the same", async () => {
  await same("LIST transit/keys");
  for (const type of TYPES) {
    const path = `transit/keys/own-${type}`;
    for (const line of [`GET ${path}`, `PUT ${path}/rotate`, `PUT ${path}/config`, `DELETE ${path}`]) await same(line);
    await same(`POST ${path}`, sized(type));
    await same(`PUT ${path}`, sized(type));
    await same(`PUT ${path}/rotate`, "null");
    await same(`PUT ${path}/rotate`);
    for (const oldest of [3, "2", 9]) await same(`PUT ${path}/config`, { min_decryption_version: oldest });
    for (const period of ["48h", 7200, "1s", 0]) await same(`PUT ${path}/config`, { auto_rotate_period: period });
    await same(`GET ${path}`);
    await same("GET transit/keys/?list=true");
    await same(`DELETE ${path}`);
    await same(`PUT ${path}/config`, { deletion_allowed: "true" });
    await same(`DELETE ${path}`);
    await same(`GET ${path}`);
  }
  await same("PUT transit/keys/odd", { type: "odd" });
  await same("PUT transit/encrypt/upserted", { plaintext: input });
  await same("GET transit/keys/upserted");
  for (const line of ["GET transit/odd", "GET transit/sign/upserted", "PUT auth/token/renew-self", "GET transit/export/encryption-key/upserted"]) await same(line);
});

test("tokens and health have the fields that we give, with the same types", async () => {
  const kind = (value) => (value === null ? "null" : typeof value);
  for (const line of ["GET sys/health?activecode=299", "GET sys/seal-status", "GET sys/leader", "GET auth/token/lookup-self"]) {
    const [a, b] = [await ours(line), await theirs(line)];
    assert.equal(a.status, b.status);
    for (const [name, value] of Object.entries(a.data ?? a)) assert.equal(kind(value), kind((b.data ?? b)[name]), `${line} ${name}`);
  }
});

/** What the three versions of each type of key made in Vault, before they moved. */
const made = {};

test("keys with three versions move in", async () => {
  for (const type of TYPES) {
    await theirs(`PUT transit/keys/${type}`, { ...sized(type), ...(type === "hmac" && { key_size: 200 }) });
    made[type] = [];
    for (const version of [1, 2, 3]) {
      if (version > 1) await theirs(`PUT transit/keys/${type}/rotate`);
      const results = await Promise.all(["sign", "hmac", "encrypt"].map((verb) => theirs(`PUT transit/${verb}/${type}`, { input, plaintext: input })));
      made[type].push(Object.assign({}, ...results.map(({ data }) => data)));
    }
  }
  const command = `curvet key import-vault --exportable ${TYPES.join(" ")}`;
  const output = await shell.run(command);
  assert.equal(output.match(/versions 1 to 3/g).length, TYPES.length);
  assert.equal(await shell.run(command), output);

  for (const type of TYPES) {
    await same(`GET transit/keys/${type}`, undefined, ["creation_time"]);
    for (const kind of ["signing-key", "hmac-key", "public-key", ...(type.startsWith("rsa") ? [] : ["encryption-key"])]) {
      if (kind === "public-key" && !made[type][0].signature) continue; // Vault fails with 500.
      for (const version of ["", "/2", "/latest", "/9"]) await same(`GET transit/export/${kind}/${type}${version}`, undefined, []);
    }
    for (const { signature, hmac, ciphertext } of made[type]) {
      assert.equal((await same(`PUT transit/verify/${type}`, { input, hmac }))[0].valid, true);
      if (signature) assert.equal((await same(`PUT transit/verify/${type}`, { input, signature }))[0].valid, true);
      if (type.startsWith("aes")) assert.equal((await same(`PUT transit/decrypt/${type}`, { ciphertext }, []))[0].plaintext, input);
    }
  }
});

test("each side verifies the other's signatures, with each option", async () => {
  const hashes = [256, 384, 512].flatMap((bits) => [
    { hash_algorithm: `sha2-${bits}` },
    { hash_algorithm: `sha2-${bits}`, prehashed: true, input: createHash(`sha${bits}`).update("hello").digest("base64") },
  ]);
  const forms = [{}, { marshaling_algorithm: "jws" }, { signature_algorithm: "pkcs1v15" }];
  const salts = ["auto", "hash", 20, "-1"].map((salt) => ({ salt_length: salt }));
  for (const type of TYPES.slice(2)) {
    const options = type === "ed25519" ? forms : hashes.flatMap((hash) => [...forms, ...salts].map((form) => ({ ...hash, ...form })));
    for (const option of options) {
      const isFixed = type === "ed25519" || (type === "rsa-2048" && option.signature_algorithm);
      const signed = await same(`PUT transit/sign/${type}`, { input, key_version: "2", ...option }, isFixed ? [] : VARYING);
      const verdicts = await same(`PUT transit/verify/${type}`, (side) => ({ input, ...option, signature: signed[1 - side].signature }));
      assert.ok(verdicts[0].valid, JSON.stringify(option));
    }
    const { signature } = made[type][0];
    const claims = [signature, signature.replace("v1", "v2"), signature.replace("v1", "v9"), "vault:v1:AAAA", "odd"].map((text) => ({ input, signature: text }));
    for (const claim of [...claims, { input }, { input: "AAAA", signature }]) await same(`PUT transit/verify/${type}`, claim);
    await same(`PUT transit/verify/${type}`, { batch_input: claims.map((claim, i) => ({ ...claim, reference: `r${i}` })) });
    await same(`PUT transit/sign/${type}`, { input: null, batch_input: [{ input, reference: "a" }, { input: "!" }, {}] });
    await same(`PUT transit/sign/${type}`, { input: "!" });
  }
  for (const name of ["absent", "aes256-gcm96"]) await same(`PUT transit/sign/${name}`, { input });
});

test("HMACs are equal, and each side opens the other's ciphertexts", async () => {
  for (const path of ["hmac", "hmac/sha2-384", "ed25519/sha2-512", "aes256-gcm96", "absent"]) {
    await same(`PUT transit/hmac/${path}`, { input, key_version: 2 }, []);
    await same(`PUT transit/hmac/${path}`, { batch_input: [{ input }, { input: "!" }] }, ["error"]);
  }
  const key = "aes256-gcm96";
  for (const request of [{ plaintext: "" }, { plaintext: input, key_version: 1 }, { plaintext: input, associated_data: input }]) {
    const sealed = await same(`PUT transit/encrypt/${key}`, request);
    const opened = await same(`PUT transit/decrypt/${key}`, (side) => ({ ciphertext: sealed[1 - side].ciphertext, associated_data: request.associated_data }), []);
    assert.equal(opened[0].plaintext, request.plaintext);
  }
  for (const [path, body] of [["plaintext", undefined], ["plaintext", { bits: "512" }], ["wrapped", { bits: 128 }]]) {
    const keys = await same(`PUT transit/datakey/${path}/${key}`, body);
    const opened = await same(`PUT transit/decrypt/${key}`, { ciphertext: keys[0].ciphertext }, []);
    assert.equal(keys[0].plaintext ?? opened[1].plaintext, opened[1].plaintext);
  }
  const { ciphertext } = made[key][0];
  const wrong = [ciphertext.replace("v1", "v2"), ciphertext.replace("v1", "v9"), "odd"];
  for (const verb of ["decrypt", "rewrap"]) {
    for (const text of [ciphertext, ...wrong]) await same(`PUT transit/${verb}/${key}`, { ciphertext: text });
    await same(`PUT transit/${verb}/${key}`, { batch_input: [{ ciphertext, reference: "a" }, { ciphertext: "odd" }] });
    await same(`PUT transit/${verb}/absent`, { ciphertext });
  }
  for (const body of [
    {},
    { plaintext: "!" },
    { batch_input: [] },
    { batch_input: [{ plaintext: input, key_version: 2, reference: "a" }] },
    { batch_input: [{ plaintext: input }, { plaintext: "!" }] },
    { batch_input: [{ plaintext: input }, { plaintext: "!" }], partial_failure_response_code: 207 },
    { batch_input: [{ plaintext: "!" }], partial_failure_response_code: 207 },
  ]) {
    await same(`PUT transit/encrypt/${key}`, body);
  }
  await same("PUT transit/encrypt/ed25519", { plaintext: input });
  await same(`PUT transit/datakey/wrapped/${key}`, { bits: 7 });
});

test("the recipe moves a key, and a move names all that stays behind", async () => {
  await theirs("PUT transit/keys/payments", { auto_rotate_period: "24h" });
  await theirs("PUT transit/keys/payments/rotate");
  const { ciphertext } = (await theirs("PUT transit/encrypt/payments", { plaintext: input })).data;
  await theirs("PUT transit/keys/payments/config", { min_decryption_version: 2 });
  const move = recipe("vault.md", "Moving keys in");
  assert.match((await shell.attempt(move)).stderr, /min_decryption_version/);
  assert.match(await shell.run("curvet key import-vault payments --without-old-versions --prefix part-"), /versions 2 to 2/);
  await theirs("PUT transit/keys/payments/config", { min_decryption_version: 1 });
  assert.match(await shell.run(move), /versions 1 to 2\n.*86400s/);
  assert.equal((await ours("PUT transit/decrypt/payments", { ciphertext })).data.plaintext, input);
  assert.equal((await ours("GET transit/keys/payments")).data.exportable, false);

  await theirs("PUT transit/keys/derived", { derived: true, exportable: true });
  await theirs("PUT transit/keys/chacha", { type: "chacha20-poly1305", exportable: true });
  const { code, stdout, stderr } = await shell.attempt("curvet key import-vault --prefix old-");
  assert.deepEqual([code, stdout.match(/^old-/gm).length], [2, TYPES.length + 1]);
  assert.match(stderr, /3 of 10 .*\n +chacha: .*type.*\n +derived: .*derived.*\n +upserted: .*not exportable/);
  assert.match((await shell.attempt("VAULT_TOKEN=wrong curvet key import-vault")).stderr, /status 403/);
});
