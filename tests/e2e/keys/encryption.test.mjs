// Runs: quick, postgres, sanitizers
// AES-GCM and HMAC keys, against @noble's and Node's own implementations.
import assert from "node:assert/strict";
import { createCipheriv, createDecipheriv, createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import { refused, succeeds } from "../support/calls.mjs";
import { bytesOf, keyCalls } from "../support/key-calls.mjs";
import { recipe, shellFor } from "../support/recipes.mjs";
import { cliFor, fileWith, savedForms } from "../support/run.mjs";
import { base64, startServer } from "../support/server.mjs";
import { seeded } from "../support/vectors.mjs";

const server = await startServer();
after(() => server.stop());
const { call, create, importKey, tryImport } = keyCalls(server);
const cli = cliFor(server);
const use = (method, request, options) => call(`EncryptionService/${method}`, request, options);
const plaintext = Buffer.from("a secret");
const encrypt = async (key, more) => (await succeeds(use("Encrypt", { key, plaintext, ...more }))).ciphertext;

test("the recipes work", async () => {
  const secret = seeded("partner", 32).toString("hex");
  const shell = shellFor(server, { env: { SECRET: secret } });
  const output = await shell.run(...["Encrypting", "Large files", "HMAC"].map((name) => recipe("encryption.md", name)));
  assert.match(output, /^4111111111111111$[^]*^valid$/m);
  assert.match(readFileSync(shell.path("card.new"), "utf8"), /^vault:v2:/);
  const expected = hmac(sha256, Buffer.from(secret), Buffer.from("a"));
  assert.equal(await cli.output("mac compute -k partner", "a"), base64(expected));
  await cli.fails(`mac verify -k partner --mac-file ${fileWith(`vault:v1:${base64(expected)}`)}`, "a", /vault:vN:/, 1);

  const kept = readFileSync(shell.path("archive.key.enc"));
  assert.match((await shell.attempt(recipe("encryption.md", "Large files"))).stderr, /exists/);
  assert.deepEqual(readFileSync(shell.path("archive.key.enc")), kept);
  assert.match((await shell.attempt("curvet data-key -k cards -o new --plaintext-out ./new")).stderr, /must differ/);
  assert.equal(await shell.run("touch open; chmod 644 open; curvet decrypt archive.key.enc -k cards -o open; stat -c %a open"), "600\n");
});

test("a ciphertext is the nonce, the bytes and the tag, in both directions", async () => {
  const secret = seeded("aes", 32);
  const { name: key, publicKey } = await importKey("aes256-gcm", secret.toString("hex"));
  assert.equal(publicKey.length, 0);
  for (const size of [0, 1, 15, 16, 17, 1000, 70_000]) {
    const [message, associatedData] = [seeded("message", size), seeded("associated", size % 7)];
    const ours = bytesOf((await encrypt(key, { plaintext: message, associatedData })).replace("vault:v1:", ""));
    const decipher = createDecipheriv("aes-256-gcm", secret, ours.subarray(0, 12));
    decipher.setAAD(associatedData).setAuthTag(ours.subarray(-16));
    assert.deepEqual(Buffer.concat([decipher.update(ours.subarray(12, -16)), decipher.final()]), message);

    const nonce = seeded(`nonce ${size}`, 12);
    const cipher = createCipheriv("aes-256-gcm", secret, nonce).setAAD(associatedData);
    const ciphertext = `vault:v1:${base64(Buffer.concat([nonce, cipher.update(message), cipher.final(), cipher.getAuthTag()]))}`;
    assert.equal((await succeeds(use("Decrypt", { key, ciphertext, associatedData }))).plaintext, base64(message));
  }
});

test("a wrong tag, version, key or associated data gives one and the same error", async () => {
  const [{ name: key }, other] = [await create("aes256-gcm"), await create("aes256-gcm")];
  const disabled = await encrypt(key);
  await succeeds(call("KeyService/RotateKey", { name: key }));
  await succeeds(call("KeyService/DisableKeyVersion", { name: key, version: 1 }));
  const ciphertext = await encrypt(key);
  const bytes = bytesOf(ciphertext.slice(9));
  const flipped = (at) => `vault:v2:${base64(bytes.map((byte, i) => byte ^ (i === at)))}`;
  const wrong = [
    ...[...bytes.keys()].map((at) => ({ ciphertext: flipped(at) })),
    { ciphertext: disabled },
    { ciphertext: ciphertext.replace("v2", "v9") },
    { ciphertext: "vault:v2:" },
    { ciphertext: disabled, key: other.name },
    { ciphertext, associatedData: plaintext },
  ];
  const replies = new Set();
  for (const request of wrong) {
    replies.add(JSON.stringify(await refused(use("Decrypt", { key, ...request }), "invalid_argument", "DECRYPTION_FAILED")));
  }
  assert.equal(replies.size, 1);
  for (const text of ["", ciphertext.slice(9), ciphertext.replace("v2", "v0"), "vault:v2:!"]) {
    await refused(use("Decrypt", { key, ciphertext: text }), "invalid_argument", "INVALID_FIELD", "ciphertext");
  }
});

test("each action and purpose stands alone", async () => {
  const { name: key } = await create("aes256-gcm");
  const ciphertext = await encrypt(key);
  const requests = { Encrypt: { plaintext }, Decrypt: { ciphertext }, Rewrap: { ciphertext } };
  for (const allowed of Object.keys(requests)) {
    const scope = { actions: [`keys.${allowed.toLowerCase()}`], keyPrefixes: [key] };
    const { secret: token } = await succeeds(call("AdminService/CreateToken", scope));
    for (const [method, request] of Object.entries(requests)) {
      const reply = use(method, { key, ...request }, { token });
      await (method === allowed ? succeeds(reply) : refused(reply, "permission_denied", "ACTION_NOT_ALLOWED"));
    }
    await refused(use(allowed, { key: "other", ...requests[allowed] }, { token }), "permission_denied", "KEY_NOT_ALLOWED");
  }
  for (const reply of [
    use("Encrypt", { key: (await create("hmac-sha256")).name, plaintext }),
    call("MacService/ComputeMac", { key, message: plaintext }),
    call("SigningService/Sign", { key, message: plaintext }),
    call("KeyService/ExportPublicKey", { name: key }),
  ]) {
    await refused(reply, "failed_precondition", "WRONG_KEY_PURPOSE");
  }
  await refused(use("Encrypt", { key }), "invalid_argument", "INVALID_FIELD", "plaintext");
  await succeeds(call("KeyService/RotateKey", { name: key, publishOnly: true }));
  await refused(use("Encrypt", { key, plaintext, keyVersion: 2 }), "failed_precondition", "KEY_VERSION_NOT_ACTIVE");
  await succeeds(call("KeyService/DisableKey", { name: key }));
  await refused(use("Decrypt", { key, ciphertext }), "failed_precondition", "KEY_DISABLED");
});

test("batches answer each item, and the log has each use once", async () => {
  const { name: key } = await create("aes256-gcm");
  const batch = async (method, requests) => (await succeeds(use(`Batch${method}`, { requests }))).results;
  const [made, missing] = await batch("Encrypt", [key, "absent"].map((name) => ({ key: name, plaintext: base64(plaintext) })));
  assert.equal(missing.error.reason, "KEY_NOT_FOUND");
  await succeeds(call("KeyService/RotateKey", { name: key }));
  const first = made.response.ciphertext;
  const second = (await succeeds(use("Rewrap", { key, ciphertext: first }))).ciphertext;
  const [opened, bad] = await batch("Decrypt", [second, "vault:v1:AAAA"].map((ciphertext) => ({ key, ciphertext })));
  assert.deepEqual([opened.response, bad.error.reason], [{ plaintext: base64(plaintext), keyVersion: 2 }, "DECRYPTION_FAILED"]);

  const hash = (text) => createHash("sha256").update(text).digest("hex");
  const lines = readFileSync(join(server.dataDir, "signing.log"), "utf8").trim().split("\n").map(JSON.parse);
  assert.deepEqual(
    lines.filter((line) => line.key === key).map((line) => Object.entries(line).at(-2)),
    [
      ["encrypted_sha256", hash(first)],
      ["decrypted_sha256", hash(first)],
      ["encrypted_sha256", hash(second)],
      ["decrypted_sha256", hash(second)],
    ],
  );
  assert.equal((await batch("Rewrap", [{ key, ciphertext: first }]))[0].response.keyVersion, 2);
});

test("nothing is encrypted that would be too large to decrypt", async () => {
  const { name: key } = await create("aes256-gcm");
  const [large, fitting, over] = [4 << 20, (2 << 20) - 300, (2 << 20) - 100].map((size) => Buffer.alloc(size));
  const ciphertext = await encrypt(key, { plaintext: large, associatedData: fitting });
  await succeeds(use("Decrypt", { key, ciphertext, associatedData: fitting }));
  await refused(use("Encrypt", { key, plaintext: large, associatedData: over }), "invalid_argument", "LIMIT_EXCEEDED");
});

test("a data key has the size asked for, and its ciphertext opens to it", async () => {
  const { name: key } = await create("aes256-gcm");
  for (const [bits, size] of [[0, 32], [128, 16], [512, 64]]) {
    const made = await succeeds(use("GenerateDataKey", { key, bits }));
    assert.equal(bytesOf(made.plaintext).length, size);
    assert.equal((await succeeds(use("Decrypt", { key, ciphertext: made.ciphertext }))).plaintext, made.plaintext);
  }
  assert.equal((await succeeds(use("GenerateDataKey", { key, withoutPlaintext: true }))).plaintext, "");
  await refused(use("GenerateDataKey", { key, bits: 255 }), "invalid_argument", "INVALID_FIELD", "bits");
});

test("no version passes its limit, across a crash and under load, and all still decrypt", async (t) => {
  const flags = ["--limits-key-encryptions", "16"];
  let own = await startServer({ flags });
  t.after(() => own.stop());
  const request = { key: "busy", plaintext: base64(plaintext) };
  const burst = (count) => Promise.all(Array.from({ length: count }, () => succeeds(own.call("EncryptionService/Encrypt", request))));
  await succeeds(own.call("KeyService/CreateKey", { name: "busy", algorithm: "aes256-gcm" }));
  const made = await burst(10);
  await refused(own.call("EncryptionService/Rewrap", { key: "busy", ciphertext: "vault:v1:AAAA" }), "invalid_argument", "DECRYPTION_FAILED");
  await own.stop("SIGKILL");
  own = await startServer({ flags, dataDir: own.dataDir });
  made.push(...(await burst(50)));

  const counts = [1, 2, 3, 4].map((version) => made.filter(({ keyVersion }) => keyVersion === version).length);
  assert.deepEqual(counts, [16, 16, 16, 12]);
  const requests = made.map(({ ciphertext }) => ({ key: "busy", ciphertext }));
  const { results } = await succeeds(own.call("EncryptionService/BatchDecrypt", { requests }));
  assert.ok(results.every(({ response }) => response.plaintext === request.plaintext));
  await refused(own.call("EncryptionService/Encrypt", { ...request, keyVersion: 1 }), "failed_precondition", "KEY_VERSION_SPENT");
  assert.equal((await cliFor(own).output("audit")).match(/curvetd +key\.rotate/g).length, 3);
});

test("HMAC agrees with @noble, and verifies across a rotation", async () => {
  for (const size of [32, 64, 512]) {
    const secret = seeded("hmac", size);
    const { name: key } = await importKey("hmac-sha256", base64(secret));
    await succeeds(call("KeyService/RotateKey", { name: key }));
    for (const [hash, peer] of Object.entries({ "": sha256, sha384, sha512 })) {
      const [request, mac] = [{ key, hash, message: seeded("message", size + 1) }, hmac(peer, secret, seeded("message", size + 1))];
      assert.equal((await succeeds(call("MacService/ComputeMac", { ...request, keyVersion: 1 }))).mac, base64(mac));
      const verdict = (more) => succeeds(call("MacService/VerifyMac", { ...request, mac, ...more }));
      assert.deepEqual(await verdict(), { valid: true, keyVersion: 1 });
      for (const wrong of [{ keyVersion: 2 }, { mac: mac.subarray(0, 16) }, { mac: Buffer.alloc(0) }, { message: plaintext }]) {
        assert.deepEqual(await verdict(wrong), { valid: false, keyVersion: 0 });
      }
    }
    const { results } = await succeeds(call("MacService/BatchComputeMac", { requests: [{ key, message: "" }, { key, message: "", hash: "md5" }] }));
    assert.equal(results[1].error.field, "hash");
    const checked = await succeeds(call("MacService/BatchVerifyMac", { requests: [{ key, message: "", mac: results[0].response.mac }] }));
    assert.deepEqual(checked.results[0].response, { valid: true, keyVersion: 2 });
  }
});

test("symmetric keys move by export and import, and no import guesses", async () => {
  const passphrase = "correct horse battery";
  const { name } = await create("aes256-gcm", { exportable: true });
  const ciphertext = await encrypt(name);
  const file = bytesOf((await succeeds(call("KeyService/ExportPrivateKey", { name, passphrase }))).privateKey);
  await succeeds(use("Decrypt", { key: (await importKey("aes256-gcm", file, { passphrase })).name, ciphertext }));

  await refused(tryImport("hmac-sha256", file, { passphrase }), "invalid_argument", "INVALID_PRIVATE_KEY");
  const ambiguous = await refused(tryImport("hmac-sha256", Buffer.concat([seeded("raw", 48), Buffer.from("\n")])), "invalid_argument", "INVALID_PRIVATE_KEY");
  assert.match(ambiguous.message, /line end/);
  for (const secret of [seeded("bytes", 200), Buffer.from(base64(seeded("text", 32))), Buffer.from(`whsec_${"a phrase ".repeat(4)}`)]) {
    const expected = base64(hmac(sha256, secret, plaintext));
    for (const saved of [...savedForms(`${secret.toString("hex")}\n`), `KEY="${base64(secret)}"`, ...(secret.length === 200 ? [secret] : [])]) {
      const { name: key } = await importKey("hmac-sha256", saved);
      assert.equal((await succeeds(call("MacService/ComputeMac", { key, message: plaintext }))).mac, expected);
    }
  }
  const again = { name: "once", requestId: "once" };
  await importKey("aes256-gcm", seeded("one", 32), again);
  await refused(tryImport("aes256-gcm", seeded("two", 32), again), "invalid_argument", "REQUEST_ID_REUSED");
});

test("the CLI takes a ciphertext however it was saved, and says what to do with a large file", async () => {
  const { name } = await create("aes256-gcm");
  const ciphertext = await encrypt(name);
  for (const saved of [...savedForms(`${ciphertext}\n`), ` "${ciphertext.slice(0, 20)}\n  ${ciphertext.slice(20)}"`]) {
    assert.equal(await cli.output(`decrypt -k ${name}`, saved), "a secret");
  }
  await cli.fails(`decrypt -k ${name}`, `${ciphertext}\n${ciphertext}`, /more than one/);
  const file = fileWith(plaintext);
  await cli.fails(`encrypt -k ${name} ${file} -o ${file}`, "", /overwritten/);
  const largest = "x".repeat(4 << 20);
  assert.equal(await cli.output(`decrypt -k ${name}`, await cli.output(`encrypt -k ${name}`, largest)), largest);
  await cli.fails(`encrypt -k ${name}`, `${largest}x`, /data-key/);
  for (const size of [5 << 20, 9 << 20]) {
    await cli.fails(`sign -k ${(await create("ed25519")).name}`, Buffer.alloc(size), /ECDSA.*any size/);
  }
});
