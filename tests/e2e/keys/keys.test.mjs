// Runs: quick, postgres, sanitizers
// KeyService, SigningService and CurveService, against Node's crypto and published vectors.
import assert from "node:assert/strict";
import { createHash, createPublicKey, sign, verify } from "node:crypto";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { refused, succeeds } from "../support/calls.mjs";
import { newKeyPair } from "../support/key-pairs.mjs";
import { base64, startServer } from "../support/server.mjs";
import { fromHex, needsVectors, seeded, vectors } from "../support/vectors.mjs";

const server = await startServer();
after(() => server.stop());

const ALGORITHMS = ["curve9767-schnorr", "ed25519"];
const SUITE = "CURVE9767_XOF:SHAKE-256_ICART_RO_";
const message = base64("a message");

const keys = (method, request) => server.call(`KeyService/${method}`, request);
const signing = (method, request) => server.call(`SigningService/${method}`, request);
const create = async (name, algorithm) =>
  (await succeeds(keys("CreateKey", { name, algorithm }))).key;
const signWith = async (key, rest) => succeeds(signing("Sign", { key, message, ...rest }));
const verdict = async (request) => (await succeeds(signing("Verify", request))).reason || "VALID";
const hex = (text) => base64(fromHex(text));

test("Node accepts our Ed25519 signatures", async () => {
  const { publicKey } = await create("ours", "ed25519");
  const x = Buffer.from(publicKey, "base64").toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  for (const size of [0, 1, 1000, 4 << 20]) {
    const bytes = seeded("message", size);
    const { signature } = await signWith("ours", { message: base64(bytes) });
    assert.ok(verify(null, bytes, key, Buffer.from(signature, "base64")));
  }
});

test("an Ed25519 key from Node gives Node's signatures, in either raw form", async () => {
  const { privateKey } = newKeyPair("ed25519");
  const { d, x } = privateKey.export({ format: "jwk" });
  const [seed, publicKey] = [d, x].map((text) => Buffer.from(text, "base64url"));
  const signature = base64(sign(null, Buffer.from("a message"), privateKey));
  const algorithm = "ed25519";
  for (const raw of [seed, Buffer.concat([seed, publicKey])]) {
    const name = `node-${raw.length}`;
    const { key } = await succeeds(keys("ImportKey", { name, algorithm, privateKey: base64(raw) }));
    assert.equal(key.publicKey, base64(publicKey));
    assert.equal((await signWith(name)).signature, signature);
  }
  assert.equal(
    await verdict({ algorithm, publicKey: base64(publicKey), message, signature }),
    "VALID",
  );
});

test("published keys give the published signatures", needsVectors, async () => {
  const cases = [
    ...vectors("curve9767/kat.json").sign.map((v) => [ALGORITHMS[0], v.seed, v.public, v]),
    ...vectors("ed25519/rfc8032.json")
      .filter((v) => v.algorithm === "Ed25519")
      .map((v) => [ALGORITHMS[1], v.secret_key, v.public_key, v]),
  ];
  assert.deepEqual([...new Set(cases.map(([algorithm]) => algorithm))], ALGORITHMS);
  for (const [index, [algorithm, seed, publicKey, vector]] of cases.entries()) {
    const name = `vector-${index}`;
    const { key } = await succeeds(keys("ImportKey", { name, algorithm, privateKey: hex(seed) }));
    assert.equal(key.publicKey, hex(publicKey));
    const { signature } = await signWith(name, { message: hex(vector.message) });
    assert.equal(signature, hex(vector.signature));
  }
});

for (const algorithm of ALGORITHMS) {
  test(`${algorithm}: a bad signature or public key is a verdict with a reason`, async () => {
    const { name, publicKey } = await create(`verdicts/${algorithm}`, algorithm);
    const { signature } = await signWith(name);
    for (const key of [{ key: name }, { algorithm, publicKey }]) {
      assert.equal(await verdict({ ...key, message, signature }), "VALID");
      assert.equal(await verdict({ ...key, message: "", signature }), "SIGNATURE_MISMATCH");
      assert.equal(await verdict({ ...key, message, signature: "AAAA" }), "MALFORMED_SIGNATURE");
      assert.equal(await verdict({ ...key, message }), "MALFORMED_SIGNATURE");
    }
    // Neither curve has a point with 7 as the coordinate that it encodes.
    for (const bad of [Buffer.from([7, ...Array(31).fill(0)]), Buffer.alloc(32, 255), [1, 2]]) {
      const request = { algorithm, publicKey: base64(bad), message, signature };
      assert.equal(await verdict(request), "INVALID_PUBLIC_KEY");
    }
  });

  test(`${algorithm}: rotation keeps old signatures valid, and disabling stops all`, async () => {
    const first = await create(`rotated/${algorithm}`, algorithm);
    const { name } = first;
    const old = await signWith(name);
    const { key: second } = await succeeds(keys("RotateKey", { name }));
    assert.deepEqual([first.version, second.version], [1, 2]);
    assert.notEqual(second.publicKey, first.publicKey);
    assert.deepEqual(await succeeds(keys("GetKey", { name })), { key: second });
    assert.deepEqual(await succeeds(keys("GetKey", { name, version: 1 })), {
      key: { ...first, currentVersion: 2 },
    });
    assert.equal((await signWith(name)).keyVersion, 2);
    assert.deepEqual(await signWith(name, { keyVersion: 1 }), old);

    const check = { key: name, message, signature: old.signature };
    assert.equal((await succeeds(signing("Verify", check))).keyVersion, 1);
    assert.equal(await verdict({ ...check, keyVersion: 2 }), "SIGNATURE_MISMATCH");
    await refused(
      signing("Verify", { ...check, keyVersion: 3 }),
      "not_found",
      "KEY_VERSION_NOT_FOUND",
    );

    assert.ok((await succeeds(keys("DisableKey", { name }))).key.disabled);
    for (const call of [
      signing("Sign", { key: name, message }),
      signing("Verify", check),
      keys("RotateKey", { name }),
    ]) {
      await refused(call, "failed_precondition", "KEY_DISABLED");
    }
    await succeeds(keys("EnableKey", { name }));
    assert.equal(await verdict(check), "VALID");
  });
}

test("a digest is signed only where the scheme takes one of that length", async () => {
  await create("digest", "curve9767-schnorr");
  await create("no-digest", "ed25519");
  const digest = createHash("sha3-256").update("a message").digest();
  const signDigest = (key, bytes) => signing("Sign", { key, digest: base64(bytes) });
  assert.deepEqual(await succeeds(signDigest("digest", digest)), await signWith("digest"));
  for (const call of [
    signDigest("digest", digest.subarray(1)),
    signDigest("digest", []),
    signDigest("no-digest", digest),
  ]) {
    await refused(call, "invalid_argument", "INVALID_FIELD", "digest");
  }
});

test("batches answer in order, with an error for each item that fails", async () => {
  await Promise.all(ALGORITHMS.map((algorithm) => create(`batch/${algorithm}`, algorithm)));
  const requests = Array.from({ length: 150 }, (_, i) => ({
    key: i % 50 === 7 ? "absent" : `batch/${ALGORITHMS[Math.floor(i / 3) % 2]}`,
    message: base64(seeded(`item ${i}`, i)),
  }));
  const { results } = await succeeds(signing("BatchSign", { requests }));
  assert.deepEqual(results[149].response, await succeeds(signing("Sign", requests[149])));

  const checks = requests.map((item, i) => ({
    ...item,
    signature: results[i].response?.signature,
  }));
  checks[1].message = message;
  const verified = await succeeds(signing("BatchVerify", { requests: checks }));
  const outcomes = ({ results }) => results.map((r) => r.error?.reason ?? r.response.reason ?? "");
  const expected = requests.map(({ key }) => (key === "absent" ? "KEY_NOT_FOUND" : ""));
  assert.deepEqual(outcomes({ results }), expected);
  assert.deepEqual(outcomes(verified), expected.with(1, "SIGNATURE_MISMATCH"));
});

test("a long batch under one Curve9767 key agrees with single calls", async () => {
  const { name: key } = await create("long-batch", "curve9767-schnorr");
  const requests = Array.from({ length: 85 }, (_, i) => ({ key, message: base64(`item ${i}`) }));
  const { results } = await succeeds(signing("BatchSign", { requests }));
  const checks = requests.map((item, i) => ({ ...item, signature: results[i].response.signature }));
  for (const { message, signature } of checks) {
    assert.equal((await signWith(key, { message })).signature, signature);
  }

  await succeeds(keys("RotateKey", { name: key }));
  checks[3].signature = "AAAA";
  checks[20].message = message;
  checks[70] = { key, message, signature: (await signWith(key)).signature };
  for (const keyVersion of [0, 1]) {
    const requests = checks.map((check) => ({ ...check, keyVersion }));
    const verified = await succeeds(signing("BatchVerify", { requests }));
    const special = {
      3: "MALFORMED_SIGNATURE",
      20: "SIGNATURE_MISMATCH",
      70: keyVersion === 0 ? 2 : "SIGNATURE_MISMATCH",
    };
    assert.deepEqual(
      verified.results.map(({ response }) => response.reason || response.keyVersion),
      checks.map((_, i) => special[i] ?? 1),
    );
  }
});

test("each signature is in the signing log before its reply", async () => {
  await create('logged "key"', "ed25519");
  const { signature } = await signWith('logged "key"');
  const lines = readFileSync(join(server.dataDir, "signing.log"), "utf8").trimEnd().split("\n");
  const { time, message_hmac: digest, chain, ...entry } = lines.map((line) => JSON.parse(line)).at(-1);
  assert.deepEqual(entry, {
    actor: "admin",
    key: 'logged "key"',
    key_version: 1,
    address: "127.0.0.1",
    signature_sha256: createHash("sha256").update(signature, "base64").digest("hex"),
  });
  assert.ok(Math.abs(Date.parse(time) - Date.now()) < 60_000);
  assert.match(`${digest} ${chain}`, /^\w{32} \w{8}\.\d+\.\w{12}\.\w{32}$/);
});

test("the server replaces a signing log that was moved away", { timeout: 10_000 }, async (t) => {
  const path = join(server.dataDir, "signing.log");
  renameSync(path, `${path}.1`);
  while (!existsSync(path)) await setTimeout(20, null, { signal: t.signal });
});

test("a retry with a request ID changes nothing more", async () => {
  const request = { name: "retried", algorithm: "ed25519", requestId: "one" };
  const rotation = { name: "retried", requestId: "two" };
  const created = await succeeds(keys("CreateKey", request));
  const rotations = await Promise.all([1, 2, 3].map(() => succeeds(keys("RotateKey", rotation))));
  assert.deepEqual(
    rotations.map(({ key }) => key.version),
    [2, 2, 2],
  );
  assert.deepEqual(await succeeds(keys("CreateKey", request)), {
    key: { ...created.key, currentVersion: 2 },
  });
  await refused(
    keys("CreateKey", { ...request, name: "other" }),
    "invalid_argument",
    "REQUEST_ID_REUSED",
  );
  await refused(keys("CreateKey", { ...request, requestId: "" }), "already_exists", "KEY_EXISTS");
});

test("pages list every key once", async () => {
  for (const name of ["page/b", "page/é", "page/a"]) await create(name, "ed25519");
  const all = await succeeds(keys("ListKeys", {}));
  const names = all.keys.map(({ name }) => name).filter((name) => name.startsWith("page/"));
  assert.deepEqual(names, ["page/a", "page/b", "page/é"]);

  const paged = [];
  let pageToken = "";
  do {
    const page = await succeeds(keys("ListKeys", { pageSize: 2, pageToken }));
    assert.ok([1, 2].includes(page.keys.length));
    paged.push(...page.keys);
    pageToken = page.nextPageToken;
  } while (pageToken);
  assert.deepEqual(paged, all.keys);
});

test("hashing gives a point that depends on the message and the tag", async () => {
  const hash = async (dst, message) =>
    (
      await succeeds(
        server.call("CurveService/HashToCurve", { suite: SUITE, dst: base64(dst), message }),
      )
    ).point;
  const points = [
    await hash("a", message),
    await hash("b", message),
    await hash("a", ""),
    await hash("a".repeat(1024), ""),
  ];
  assert.equal(new Set(points).size, 4);
  assert.equal(await hash("a", message), points[0]);
  for (const publicKey of points) {
    const request = {
      algorithm: ALGORITHMS[0],
      publicKey,
      message,
      signature: base64(Buffer.alloc(64)),
    };
    assert.equal(await verdict(request), "SIGNATURE_MISMATCH");
  }
});

// From an independent model in Python. RFC 9380 hashes a tag of over 255 bytes down to 32 first.
test("hashing to Curve9767 gives the known points, under short and long tags", async () => {
  const known = [
    [1, 0, "0fdda7d2056e54c73bb7f44ad1771cef3027767e72c31882aa38db23ee21b15a"],
    [32, 3, "df780865c743dafec800cc9593815e79c111aa66dae83822796046911bd25741"],
    [32, 5000, "e763a7aeb6784618e8c8a0c6a5a6191fece910797bf7b75e8728de1698195f09"],
    [255, 40, "2e78aa28da85c29cc1433621e95c232ac1788ed81d5d13c16b2efbb56ddfa557"],
    [256, 40, "05315a8eaf541392dbb7382940298e09d64c89044804a92b9d5f089c854cac42"],
    [1024, 0, "07dcd4ee6c25ae7ceb00ae78168f3037770f10156bf0842e992eff288d38a91b"],
  ];
  for (const [tagSize, messageSize, point] of known) {
    const reply = await succeeds(
      server.call("CurveService/HashToCurve", {
        suite: SUITE,
        dst: base64(seeded("tag", tagSize)),
        message: base64(seeded("message", messageSize)),
      }),
    );
    assert.deepEqual(reply, { point: hex(point) }, `a tag of ${tagSize} bytes`);
  }
});

test("bad requests name their field, and store nothing", async () => {
  await create("good", "ed25519");
  const bad = { name: "bad", algorithm: "ed25519" };
  const zeros = (size) => base64(Buffer.alloc(size));
  const hash = (request) =>
    server.call("CurveService/HashToCurve", { suite: SUITE, dst: message, ...request });
  const cases = [
    [keys("CreateKey", { ...bad, name: "" }), "INVALID_FIELD", "name"],
    [keys("CreateKey", { ...bad, name: "bad\n" }), "INVALID_FIELD", "name"],
    [keys("CreateKey", { ...bad, name: " bad" }), "INVALID_FIELD", "name"],
    [keys("CreateKey", { ...bad, name: "b".repeat(257) }), "LIMIT_EXCEEDED", "name"],
    [keys("CreateKey", { ...bad, algorithm: "rot13" }), "UNKNOWN_ALGORITHM", "algorithm"],
    [keys("ImportKey", { ...bad, privateKey: zeros(31) }), "INVALID_PRIVATE_KEY", "private_key"],
    [keys("ImportKey", { ...bad, privateKey: zeros(64) }), "INVALID_PRIVATE_KEY", "private_key"],
    [keys("ImportKey", { ...bad, privateKey: zeros(65537) }), "LIMIT_EXCEEDED", "private_key"],
    [
      keys("ImportKey", { ...bad, privateKey: zeros(32), passphrase: "x" }),
      "INVALID_FIELD",
      "passphrase",
    ],
    [keys("ListKeys", { pageSize: 1001 }), "LIMIT_EXCEEDED", "page_size"],
    [keys("ListKeys", { pageToken: "?" }), "INVALID_FIELD", "page_token"],
    [signing("Sign", { message }), "INVALID_FIELD", "key"],
    [signing("Sign", { key: "good" }), "INVALID_FIELD", "message"],
    [signing("Sign", { key: "good", message: zeros((4 << 20) + 1) }), "LIMIT_EXCEEDED", "message"],
    [signing("Verify", { key: "good", algorithm: "ed25519", message }), "INVALID_FIELD", "key"],
    [signing("Verify", { algorithm: "ed25519", message }), "INVALID_FIELD", "public_key"],
    [hash({ suite: "P256" }), "UNKNOWN_SUITE", "suite"],
    [hash({ dst: "" }), "INVALID_FIELD", "dst"],
    [hash({ dst: zeros(1025) }), "LIMIT_EXCEEDED", "dst"],
  ];
  for (const [call, reason, field] of cases) await refused(call, "invalid_argument", reason, field);
  await refused(keys("GetKey", { name: "bad" }), "not_found", "KEY_NOT_FOUND", "name");
});

test("a call without the token is refused before its key is looked up", async () => {
  const signAs = (token) =>
    server.call("SigningService/Sign", { key: "absent", message }, { token });
  await refused(signAs(null), "unauthenticated", "TOKEN_MISSING");
  await refused(signAs(`${server.adminToken}x`), "unauthenticated", "TOKEN_INVALID");
});
