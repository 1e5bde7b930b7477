// Runs: e2e, postgres, sanitizers
// `curvet key uses` finds a use from what people have in hand, and says what it has not seen.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { p256, p384 } from "@noble/curves/nist.js";
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { refused, succeeds } from "../support/calls.mjs";
import { newFile, newSite } from "../support/operations.mjs";
import { createKey, newDeployment, sign, until } from "../support/replicas.mjs";
import { cliFor, fileWith, savedForms } from "../support/run.mjs";
import { base64, postgres, startServer } from "../support/server.mjs";

const server = await startServer({ flags: ["--vault-api", "true", "--limits-signing-log-bytes=2KiB"] });
after(() => server.stop());
const cli = cliFor(server);

const call = (method, request, options) => succeeds(server.call(method, request, options));
const hash = (name, bytes) => createHash(name).update(bytes).digest();
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const create = async (name, algorithm = name) => (await call("KeyService/CreateKey", { name, algorithm })).key.name;
const signWith = async (request) => Buffer.from((await call("SigningService/Sign", request)).signature, "base64");
const uses = async (line) => JSON.parse(await cli.output(`key uses ${line} --json`));
const hashesIn = (reply) => reply.uses.map(({ sha256 }) => sha256);
const hashesOf = (...values) => values.map((value) => hex(hash("sha256", value)));

async function list(request, options) {
  const all = [];
  for (let pageToken = ""; ; ) {
    const page = await call("KeyUseService/ListKeyUses", { ...request, pageToken }, options);
    all.push(...page.uses);
    assert.ok(page.uses.length <= (request.pageSize ?? 1000));
    pageToken = page.nextPageToken;
    if (!pageToken) return { ...page, uses: all };
  }
}

async function vault(path, body) {
  const headers = { "x-vault-token": server.adminToken };
  return (await fetch(`${server.url}/v1/transit/${path}`, { method: "POST", headers, body: JSON.stringify(body) })).text();
}

test("a message's file finds its signatures, however they were made", async () => {
  const bytes = randomBytes(100);
  const [message, file] = [base64(bytes), fileWith(bytes)];
  const digest = (name, size) => base64(hash(name, bytes).subarray(0, size));
  for (const [algorithm, ...ways] of [
    ["ed25519", { message }],
    ["curve9767-schnorr", { message }, { digest: digest("sha3-256") }],
    ["ecdsa-p384-sha384", { message }, { digest: digest("sha384") }, { digest: digest("sha512"), hash: "sha512" }],
    // As the PKCS #11 module sends a digest that is longer than the curve.
    ["ecdsa-p256-sha256", { digest: digest("sha256") }, { digest: digest("sha512", 32), format: "compact" }],
  ]) {
    const key = await create(algorithm);
    const requests = [...ways, { message: base64("another") }].map((way) => ({ key, ...way }));
    const { results } = await call("SigningService/BatchSign", { requests });
    const made = results.slice(0, -1).map(({ response }) => Buffer.from(response.signature, "base64"));
    const found = await uses(`${key} --message-file ${file}`);
    assert.deepEqual(hashesIn(found), hashesOf(...made));
    assert.deepEqual([found.complete, found.keyExists], [true, true]);
  }
  assert.equal((await uses(`ed25519 --digest ${hex(hash("sha256", bytes))}`)).uses.length, 1);
  assert.match(await cli.output(`key uses ed25519 --message-file ${fileWith("never")}`), /^saw signing log .*\n.*byte for byte\nno such use$/);

  const large = fileWith(randomBytes(9 << 20));
  await cli.output(`sign ${large} -k ecdsa-p256-sha256`);
  assert.match(await cli.output(`key uses ecdsa-p256-sha256 --message-file ${large}`), /^\S+Z +sign +v1 +admin +127\.0\.0\.1 +\w{8}\.\d+\n\nsaw/);
});

test("a signer cannot hide a message behind another digest that ECDSA takes for the same", async () => {
  const bytes = randomBytes(100);
  for (const [algorithm, name] of [["ecdsa-p256-sha256", "sha256"], ["ecdsa-p384-sha384", "sha384"]]) {
    const key = await create(`hidden/${name}`, algorithm);
    const made = await signWith({ key, hash: "sha512", digest: base64(Buffer.concat([hash(name, bytes), randomBytes(32)], 64)) });
    assert.ok((await call("SigningService/Verify", { key, message: base64(bytes), signature: base64(made) })).valid);
    assert.deepEqual(hashesIn(await uses(`${key} --message-file ${fileWith(bytes)}`)), hashesOf(made));
  }
  // One message in 2^32 has a digest to which P-256's order can be added.
  const key = "hidden/sha256";
  const twins = [0xabcdefn, 0xabcdefn + p256.Point.Fn.ORDER].map((number) => base64(Buffer.from(number.toString(16).padStart(64, "0"), "hex")));
  for (const digest of twins) await signWith({ key, digest });
  for (const digest of twins) assert.equal((await list({ key, messageDigests: [digest] })).uses.length, 2);

  await signWith({ key: "hidden/sha384", message: base64("whole") });
  assert.match(await cli.output(`key uses hidden/sha384 --digest ${hex(hash("sha384", "whole"))}`), /only by its SHA-256\nincomplete/);
});

test("a JWT is found by its claims' file, by itself and by its signature", async () => {
  await create("jwt", "ecdsa-p256-sha256");
  const claims = '{"sub":"é"}\n';
  const jwt = await cli.output(`jwt -k jwt ${fileWith(claims)}`);
  await cli.output("jwt -k jwt", '{"sub":"another"}');
  await signWith({ key: "jwt", message: base64(claims.trim()) });
  const expected = hashesOf(Buffer.from(jwt.split(".")[2], "base64url"));
  for (const form of [...savedForms(claims), `${jwt}\n`, jwt.slice(0, jwt.lastIndexOf("."))]) {
    assert.deepEqual(hashesIn(await uses(`jwt --message-file ${fileWith(form)}`)), expected);
  }
  assert.deepEqual(hashesIn(await uses(`jwt --signature ${jwt}`)), expected);
});

test("an ECDSA signature is found in any format and encoding, and with s negated", async () => {
  for (const [algorithm, curve, format] of [
    ["ecdsa-p256-sha256", p256, "der"],
    ["ecdsa-p384-sha384", p384, "compact"],
    ["ecdsa-secp256k1-sha256", secp256k1, "recoverable"],
  ]) {
    const key = await create(`forms/${format}`, algorithm);
    await signWith({ key, message: base64("another") });
    const made = await signWith({ key, message: "", format });
    const { r, s } = format === "der" ? curve.Signature.fromBytes(made, "der") : curve.Signature.fromBytes(made.subarray(0, made.length & ~1));
    for (const signature of [new curve.Signature(r, s), new curve.Signature(r, curve.Point.Fn.ORDER - s)]) {
      const [der, compact] = ["der", "compact"].map((name) => Buffer.from(signature.toBytes(name)));
      const texts = [`${base64(der)}\n`, `0x${hex(compact)}`, `vault:v1:${compact.toString("base64url")}`, `e30.e30.${compact.toString("base64url")}`];
      for (const form of [der, compact, ...texts, ...savedForms(`${hex(der)}\n`)]) {
        assert.deepEqual(hashesIn(await list({ key, signature: base64(form) })), hashesOf(made), String(form));
      }
    }
  }
});

test("what the CLI and Vault's API write is found, and other text is refused", async () => {
  await create("files", "ed25519");
  const file = newFile();
  await cli.output(`sign -k files -o ${file}`, "one");
  const reply = await vault("sign/files", { input: base64("two") });
  const both = hashesIn(await uses("files"));
  assert.deepEqual(hashesIn(await uses(`files --signature-file ${file}`)), [both[0]]);
  assert.deepEqual(hashesIn(await uses(`files --signature-file ${fileWith(reply)}`)), [both[1]]);
  assert.deepEqual(hashesIn(await uses(`files --message-file ${fileWith("two")}`)), [both[1]]);
  await cli.fails(`key uses files --signature-file ${fileWith("-----BEGIN SSH SIGNATURE-----\nU1NIU0lH\n-----END SSH SIGNATURE-----\n")}`, "", /is not a signature/);
  await cli.fails(`key uses files --signature-file ${fileWith("")}`, "", /is empty/);
  await cli.fails("key uses files --since 5", "", /--since must be like/);
  await cli.fails(`key uses files --token ${server.adminToken}`, "", /takes a token's ID/);
});

test("a raw signature is found with a line's end after it, and what is no signature is refused", async () => {
  for (const algorithm of ["ecdsa-p256-sha256", "rsa-2048", "ed25519", "curve9767-schnorr", "bls12-381-minpk-aug", "bls12-381-minsig-aug"]) {
    const key = await create(`raw/${algorithm}`, algorithm);
    // Enough for each usual length of DER.
    for (let i = 0; i < 12; i++) {
      const made = await signWith({ key, message: base64(`${i}`) });
      for (const end of ["\n", "\r\n"]) {
        const signature = base64(Buffer.concat([made, Buffer.from(end)]));
        assert.deepEqual(hashesIn(await list({ key, signature })), hashesOf(made));
      }
    }
  }
  const key = "raw/ecdsa-p256-sha256";
  const der = Buffer.concat([Buffer.from("30440220", "hex"), hash("sha256", "r"), Buffer.from("0220", "hex"), hash("sha256", "s")]);
  for (const [form, cause] of [
    [base64(der).slice(0, -8), /its 66 bytes are a part of one/],
    [base64(der.subarray(0, 64)), /its 64 bytes are a part of one/],
    [`vault:v1:${base64(der.subarray(0, 60))}`, /its 60 bytes/],
    [base64(base64(der)), /encoded twice/],
    ["# Notes\n\nA café’s menu, which nobody has signed.\n", /is not a signature/],
  ]) {
    await cli.fails(`key uses ${key} --signature-file ${fileWith(form)}`, "", cause);
  }
});

test("a filter that cannot match does not give `no such use`", async () => {
  const key = await create("filters", "ecdsa-p256-sha256");
  for (const [flags, cause] of [
    ["--token admin\r", /is no token's ID/],
    ["--token \ufeffadmin", /is no token's ID/],
    ["--token workload:", /is no token's ID/],
    ["--token role-3dfc", /give workload:ROLE/],
    ["--since 1h --until 2h", /must be after/],
  ]) {
    await cli.fails(`key uses ${key} ${flags}`, "", cause);
  }
  // PKCS #11 can have one signed, so it is looked for.
  assert.match(await cli.output(`key uses ${key} --digest ${hex(hash("sha1", "whole"))}`), /only by its SHA-256\nincomplete/);
  for (const algorithm of ["hmac-sha256", "aes256-gcm"]) {
    const line = `${await create(algorithm)} --message-file ${fileWith("input")}`;
    await cli.fails(`key uses ${line}`, "", /only what is signed is recorded/);
    assert.deepEqual((await uses(`${line} --until 1h`)).uses, []);
  }
});

test("a plaintext and an HMAC's input leave no digest, and a message none that can be guessed", async (t) => {
  const own = await startServer();
  t.after(() => own.stop());
  const message = base64("a message");
  for (const name of ["aes256-gcm", "hmac-sha256"]) await succeeds(own.call("KeyService/CreateKey", { name, algorithm: name }));
  const { ciphertext } = await succeeds(own.call("EncryptionService/Encrypt", { key: "aes256-gcm", plaintext: message }));
  await succeeds(own.call("EncryptionService/Decrypt", { key: "aes256-gcm", ciphertext }));
  await succeeds(own.call("MacService/ComputeMac", { key: "hmac-sha256", message }));
  for (const key of ["a", "b"]) await succeeds(createKey(own, key));
  for (const key of ["a", "b", "a"]) await succeeds(sign(own, key));
  const log = readFileSync(join(own.dataDir, "signing.log"), "utf8");
  const [encrypted, decrypted, mac, a, b, again] = log.trim().split("\n").map((line) => JSON.parse(line).message_hmac);
  assert.deepEqual([encrypted, decrypted, mac, again], [undefined, undefined, undefined, a]);
  assert.notEqual(a, b);
  assert.ok(!log.includes(hashesOf("a message")[0].slice(0, 32)));
  const found = await succeeds(own.call("KeyUseService/ListKeyUses", { key: "aes256-gcm", signature: base64(`${ciphertext}\n`) }));
  assert.deepEqual(found.uses.map(({ operation }) => operation), ["encrypt", "decrypt"]);
});

test("uses are listed by token and time, in pages, while the files change", async () => {
  const key = await create('team/"a"', "ed25519");
  const { secret, token } = await call("AdminService/CreateToken", { actions: ["keys.sign", "audit.read"], keyPrefixes: ["team/"] });
  for (let i = 0; i < 30; i++) await succeeds(sign(server, key, i % 3 ? {} : { token: secret }));
  const { uses: all } = await list({ key, pageSize: 4 }, { token: secret });
  assert.deepEqual(all.map(({ entry }) => entry - all[0].entry), [...Array(30).keys()]);
  assert.deepEqual((await list({ key, actor: token.id })).uses, all.filter((_, i) => i % 3 === 0));
  const [from, to] = [all[10].time, all[20].time];
  const between = all.filter(({ time }) => Date.parse(time) >= Date.parse(from) && Date.parse(time) < Date.parse(to));
  assert.deepEqual((await uses(`${key} --since ${from} --until ${to}`)).uses, between);
  assert.deepEqual((await uses(`${key} --until 1h`)).uses, []);

  const ask = (request, options) => server.call("KeyUseService/ListKeyUses", request, options);
  await refused(ask({ key: "files" }, { token: secret }), "permission_denied", "KEY_NOT_ALLOWED");
  const signer = await call("AdminService/CreateToken", { actions: ["keys.*"], keyPrefixes: [""] });
  await refused(ask({ key }, { token: signer.secret }), "permission_denied", "ACTION_NOT_ALLOWED");
  await refused(ask({ key, pageToken: "AAAA" }), "invalid_argument", "INVALID_FIELD", "page_token");
  await refused(ask({ key, messageDigests: ["AAAA"] }), "invalid_argument", "INVALID_FIELD", "message_digests");
});

test("a destroyed key's uses stay", async () => {
  const own = await startServer({ flags: ["--limits-key-recovery-period=1s"] });
  await succeeds(createKey(own, "gone"));
  await succeeds(sign(own, "gone"));
  await succeeds(own.call("KeyService/DeleteKey", { name: "gone" }));
  await until(async () => (await own.call("KeyService/GetKey", { name: "gone" })).status === 404);
  assert.match(await cliFor(own).output(`key uses gone --message-file ${fileWith("a message")}`), / sign [^]*no key has this name now/);
  await own.stop();
});

test("a replica says that it has not seen another's log, and the CLI asks both", { skip: !postgres && "needs PostgreSQL" }, async (t) => {
  const deployment = newDeployment(postgres);
  const [one, two] = [await deployment.start(), await deployment.start()];
  t.after(() => Promise.all([one.stop(), two.stop()]));
  await succeeds(createKey(one, "key"));
  for (let i = 0; i < 2; i++) await succeeds(sign(two, "key"));
  const line = `key uses key --token-file ${fileWith(one.adminToken)}`;
  assert.match(await cliFor(one).output(line), /did NOT see signing log[^]*incomplete: no such use is in what was seen/);
  const verify = `audit verify --token-file ${fileWith(one.adminToken)}`;
  await cliFor(one).fails(verify, "", /could NOT check/);
  await cliFor(one).output(`${verify} --replica ${one.grpc} --replica ${two.grpc}`);
  const both = JSON.parse(await cliFor(one).output(`${line} --json --replica ${one.grpc} --replica ${two.grpc}`));
  assert.deepEqual([both.uses.length, both.complete, both.logs.map(({ seen }) => seen)], [2, true, [true, true]]);
  const { nextPageToken: pageToken } = await succeeds(two.call("KeyUseService/ListKeyUses", { key: "key", pageSize: 1 }));
  await refused(one.call("KeyUseService/ListKeyUses", { key: "key", pageToken }), "failed_precondition", "OTHER_REPLICA");
});

test("a replica says that another has started with a copy of its log", { skip: !postgres && "needs PostgreSQL" }, async (t) => {
  const site = newSite();
  const one = await site.start();
  await succeeds(createKey(one, "key"));
  const copy = newSite({ sqlite: true });
  for (const name of ["master.key", "admin-token", "signing.log", "signing.chain"]) copyFileSync(site.path(name), copy.path(name));
  const two = await startServer({ dataDir: copy.dataDir, database: site.database });
  t.after(() => Promise.all([one.stop(), two.stop()]));
  await succeeds(sign(two, "key"));
  assert.match(await cliFor(one).output("key uses key"), /has started with a copy of this log\nincomplete/);
});
