// Runs: quick, sanitizers
// RSA, ECDSA, BIP-340 and key agreement, against OpenSSL (through Node), noble and published vectors.
import assert from "node:assert/strict";
import * as crypto from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { p256 } from "@noble/curves/nist.js";
import { schnorr, secp256k1 } from "@noble/curves/secp256k1.js";
import { refused, succeeds } from "../support/calls.mjs";
import { bytesOf, keyCalls } from "../support/key-calls.mjs";
import { base64, startServer } from "../support/server.mjs";
import { fromHex, needsVectors, seeded, toHex, vectors, vectorsDir } from "../support/vectors.mjs";

const server = await startServer();
after(() => server.stop());
const { call, create, importKey, sign, verdict } = keyCalls(server);

const message = Buffer.from("a message");
const digestOf = (hash, bytes = message) => crypto.createHash(hash).update(bytes).digest();
const spki = (der) => crypto.createPublicKey({ key: der, format: "der", type: "spki" });
const pemOf = (key) => key.export({ format: "pem", type: "pkcs8" });
const generate = promisify(crypto.generateKeyPair);
const PADDINGS = { pss: crypto.constants.RSA_PKCS1_PSS_PADDING, pkcs1: crypto.constants.RSA_PKCS1_PADDING };

async function signAll(key, count, format) {
  const messages = Array.from({ length: count }, (_, i) => Buffer.from(`message ${i}`));
  const requests = messages.map((bytes) => ({ key, message: base64(bytes), format }));
  const { results } = await succeeds(call("SigningService/BatchSign", { requests }));
  return results.map(({ response }, i) => [messages[i], bytesOf(response.signature)]);
}

for (const bits of [2048, 3072, 4096]) {
  test(`RSA-${bits}: OpenSSL verifies our signatures, and we verify its`, async () => {
    const { privateKey, publicKey } = await generate("rsa", { modulusLength: bits });
    for (const [scheme, padding] of Object.entries(PADDINGS)) {
      for (const hash of ["sha256", "sha384", "sha512"]) {
        const algorithm = `rsa-${scheme}-${bits}-${hash}`;
        const options = { padding, saltLength: digestOf(hash).length };
        const key = await importKey(algorithm, pemOf(privateKey));
        assert.deepEqual(key.publicKey, publicKey.export({ format: "der", type: "spki" }));
        const theirs = crypto.sign(hash, message, { key: privateKey, ...options });
        for (const input of [{ message }, { digest: digestOf(hash) }]) {
          const ours = await sign({ key: key.name, ...input });
          assert.ok(crypto.verify(hash, message, { key: publicKey, ...options }, ours), algorithm);
          assert.equal(ours.equals(theirs), scheme === "pkcs1");
          assert.equal(await verdict({ algorithm, publicKey: key.publicKey, ...input, signature: theirs }), "VALID");
        }
        assert.equal(await verdict({ key: key.name, message: "", signature: theirs }), "SIGNATURE_MISMATCH");
        assert.equal(await verdict({ key: key.name, message, signature: theirs.subarray(1) }), "MALFORMED_SIGNATURE");
      }
    }
  });
}

test("a PSS signature with the longest salt is refused with its cause, under any version", async () => {
  const { privateKey } = await generate("rsa", { modulusLength: 2048 });
  const { name } = await importKey("rsa-pss-2048-sha256", pemOf(privateKey));
  // The default is the longest only up to OpenSSL 3.0.
  const signer = { key: privateKey, padding: PADDINGS.pss, saltLength: crypto.constants.RSA_PSS_SALTLEN_MAX_SIGN };
  const claim = { key: name, message, signature: crypto.sign("sha256", message, signer) };
  const verify = (more) => succeeds(call("SigningService/Verify", { ...claim, ...more }));
  for (let versions = 1; versions <= 2; versions++) {
    if (versions === 2) await succeeds(call("KeyService/RotateKey", { name }));
    const { valid, detail } = await verify();
    assert.equal(valid, false);
    assert.match(detail, /salt .* any_salt_length/);
    assert.equal((await verify({ anySaltLength: true })).keyVersion, 1);
    assert.equal((await verify({ message: "" })).detail, undefined);
  }
});

test("RSA on two threads signs correctly, and keeps leading zeros", async (t) => {
  const paired = await startServer({ flags: ["--rsa-threads", "2"] });
  t.after(() => paired.stop());
  const calls = keyCalls(paired);
  const { name, publicKey } = await calls.create("rsa-pkcs1-2048-sha256");
  const key = spki(publicKey);
  let leadingZeros = 0;
  for (let batch = 0; batch < 100 && leadingZeros === 0; batch++) {
    const messages = Array.from({ length: 64 }, (_, i) => Buffer.from([batch, i]));
    const requests = messages.map((bytes) => ({ key: name, message: base64(bytes) }));
    const { results } = await succeeds(calls.call("SigningService/BatchSign", { requests }));
    for (const [i, { response }] of results.entries()) {
      const signature = bytesOf(response.signature);
      assert.equal(signature.length, 256);
      assert.ok(crypto.verify("sha256", messages[i], key, signature));
      leadingZeros += signature[0] === 0;
    }
  }
  assert.ok(leadingZeros > 0);
});

test("signing goes on while RSA-4096 keys are made", async () => {
  const { name } = await create("ed25519");
  let made = 0;
  const making = [1, 2].map(() => create("rsa-pss-4096-sha512").finally(() => made++));
  let signed = 0;
  // Behind the keys in a queue, no signature would come before the first of them.
  for (; made === 0 && signed < 200; signed++) await sign({ key: name, message });
  assert.ok(signed >= 5, `${signed} signatures`);
  for (const { publicKey } of await Promise.all(making)) {
    assert.equal(spki(publicKey).asymmetricKeyDetails.modulusLength, 4096);
  }
});

test("the NIST RSA vectors, imported as n, e and d alone", needsVectors, async () => {
  let checked = 0;
  for (const [scheme, file] of [["pkcs1", "siggen_pkcs1v15"], ["pss", "siggen_pss"]]) {
    for (const { mod, n, e, d, tests } of vectors(`rsa/${file}.json`)) {
      const [jwkN, jwkE, jwkD] = [n, e, d].map((hex) => fromHex(hex).toString("base64url"));
      const jwk = JSON.stringify({ kty: "RSA", n: jwkN, e: jwkE, d: jwkD });
      for (const hash of ["SHA256", "SHA384", "SHA512"]) {
        const { name } = await importKey(`rsa-${scheme}-${mod}-${hash.toLowerCase()}`, jwk);
        for (const { Msg, S } of tests.filter(({ SHAAlg }) => SHAAlg === hash)) {
          const input = { key: name, message: fromHex(Msg) };
          if (scheme === "pkcs1") assert.equal(toHex(await sign(input)), S);
          else assert.equal(await verdict({ ...input, signature: fromHex(S) }), "SIGNATURE_MISMATCH");
          assert.equal(await verdict({ ...input, signature: fromHex(S), anySaltLength: true }), "VALID");
          checked++;
        }
      }
    }
  }
  assert.equal(checked, 120);
});

for (const [name, curve, highS] of [["p256", p256, "VALID"], ["secp256k1", secp256k1, "HIGH_S"]]) {
  const algorithm = `ecdsa-${name}-sha256`;
  const order = curve.Point.Fn.ORDER;

  test(`${algorithm}: OpenSSL verifies each form, with low S and leading zeros`, async () => {
    const { name: key, publicKey } = await create(algorithm);
    const theirs = spki(publicKey);
    for (const [bytes, signature] of await signAll(key, 40)) {
      assert.ok(crypto.verify("sha256", bytes, theirs, signature));
      assert.ok(!curve.Signature.fromBytes(signature, "der").hasHighS());
    }
    const compact = await signAll(key, 3000, "compact");
    assert.ok(compact.every(([, signature]) => signature.length === 64 && signature[32] < 0x80));
    assert.equal(new Set(compact.map(([, signature]) => toHex(signature.subarray(0, 32)))).size, 3000, "a nonce came twice");
    const short = compact.filter(([, signature]) => signature[0] === 0 || signature[32] === 0);
    assert.ok(short.length > 0);
    for (const [bytes, signature] of short) {
      assert.ok(crypto.verify("sha256", bytes, { key: theirs, dsaEncoding: "ieee-p1363" }, signature));
      assert.equal(await verdict({ key, message: bytes, signature, format: "compact" }), "VALID");
    }
    assert.ok(crypto.verify("sha256", message, theirs, await sign({ key, digest: digestOf("sha256") })));
  });

  test(`${algorithm}: we verify noble's signatures, and only strict DER`, async () => {
    const secret = seeded(algorithm, 32);
    const claim = { algorithm, publicKey: curve.getPublicKey(secret), message };
    const low = curve.Signature.fromBytes(curve.sign(message, secret));
    const high = new curve.Signature(low.r, order - low.s).toBytes("der");
    const der = Buffer.from(low.toBytes("der"));
    assert.equal(await verdict({ ...claim, signature: der }), "VALID");
    assert.equal(await verdict({ ...claim, signature: high }), highS);
    const { detail } = await succeeds(call("SigningService/Verify", { ...claim, signature: high }));
    assert.equal(/allow_high_s/.test(detail), highS === "HIGH_S");
    assert.equal(await verdict({ ...claim, signature: high, allowHighS: true }), "VALID");
    assert.equal(await verdict({ ...claim, message: "", signature: high }), "SIGNATURE_MISMATCH");
    const longForm = Buffer.concat([Buffer.from([0x30, 0x81]), der.subarray(1)]);
    for (const signature of ["", low.toBytes(), longForm, Buffer.concat([der, Buffer.alloc(1)])]) {
      assert.equal(await verdict({ ...claim, signature }), "MALFORMED_SIGNATURE");
    }
    assert.notEqual(await verdict({ ...claim, signature: Buffer.alloc(64), format: "compact" }), "VALID");
    for (const publicKey of [Buffer.alloc(1), Buffer.alloc(65, 4)]) {
      assert.equal(await verdict({ ...claim, publicKey, signature: der }), "INVALID_PUBLIC_KEY");
    }
  });
}

test("a recoverable signature is noble's, with its ID last", async () => {
  const secret = seeded("recoverable", 32);
  const { name: key } = await importKey("ecdsa-secp256k1-sha256", secret);
  for (const [bytes, signature] of await signAll(key, 8, "recoverable")) {
    const theirs = secp256k1.sign(bytes, secret, { format: "recovered" });
    assert.deepEqual([...signature], [...theirs.subarray(1), theirs[0]]);
    const claim = { key, message: bytes, signature, format: "recoverable" };
    assert.equal(await verdict(claim), "VALID");
    signature[64] ^= 1;
    assert.equal(await verdict(claim), "SIGNATURE_MISMATCH");
  }
});

test("the P-256 vectors of RFC 6979", needsVectors, async () => {
  const { private: secret, Ux, Uy, cases } = vectors("ecdsa-p256/rfc6979.json");
  const { name, publicKey } = await importKey("ecdsa-p256-sha256", secret);
  assert.deepEqual(publicKey.subarray(-64), fromHex(Ux + Uy));
  const ours = cases.filter(({ hash }) => hash === "SHA-256");
  assert.equal(ours.length, 2);
  for (const { message: text, r, s } of ours) {
    assert.equal(await verdict({ key: name, message: base64(text), signature: fromHex(r + s), format: "compact" }), "VALID");
  }
});

test("BIP-340: noble verifies our signatures, and we verify its", async () => {
  const secret = seeded("bip340", 32);
  const { name: key, publicKey } = await importKey("bip340", secret);
  for (const size of [0, 32, 100]) {
    const bytes = seeded("message", size);
    assert.ok(schnorr.verify(await sign({ key, message: bytes }), bytes, publicKey));
    assert.equal(await verdict({ key, message: bytes, signature: schnorr.sign(bytes, secret) }), "VALID");
  }
});

test("the BIP-340 vectors", needsVectors, async () => {
  const rows = readFileSync(join(vectorsDir, "secp256k1/bip340-test-vectors.csv"), "utf8").trim().split("\n").slice(1);
  assert.ok(rows.length >= 15);
  for (const row of rows) {
    const [, secret, publicKey, , text, signature, result] = row.split(",");
    if (secret) assert.deepEqual((await importKey("bip340", secret)).publicKey, fromHex(publicKey));
    const claim = { publicKey: fromHex(publicKey), message: fromHex(text), signature: fromHex(signature) };
    assert.equal((await verdict({ algorithm: "bip340", ...claim })) === "VALID", result === "TRUE", row);
  }
});

test("a digest or a format that does not suit the algorithm is refused", async () => {
  for (const [algorithm, input, field] of [
    ["bip340", { digest: Buffer.alloc(32) }, "digest"],
    ["ecdsa-p256-sha256", { digest: Buffer.alloc(31) }, "digest"],
    ["ecdsa-secp256k1-sha256", { digest: Buffer.alloc(64) }, "digest"],
    ["rsa-pss-2048-sha384", { digest: Buffer.alloc(32) }, "digest"],
    ["ecdsa-p256-sha256", { message, format: "recoverable" }, "format"],
    ["ecdsa-secp256k1-sha256", { message, format: "asn1" }, "format"],
    ["ed25519", { message, format: "der" }, "format"],
  ]) {
    const { name } = await create(algorithm);
    for (const method of ["Sign", "Verify"]) {
      await refused(call(`SigningService/${method}`, { key: name, ...input }), "invalid_argument", "INVALID_FIELD", field);
    }
  }
});

const derive = (key, peerPublicKey) => call("AgreementService/DeriveSharedSecret", { key, peerPublicKey });
const shared = async (...request) => bytesOf((await succeeds(derive(...request))).sharedSecret);

test("X25519 agrees with OpenSSL, and the log holds no trace of the secret", async () => {
  const { name, publicKey } = await create("x25519");
  const peer = await generate("x25519");
  const ours = crypto.createPublicKey({ key: { kty: "OKP", crv: "X25519", x: publicKey.toString("base64url") }, format: "jwk" });
  const secret = crypto.diffieHellman({ privateKey: peer.privateKey, publicKey: ours });
  assert.deepEqual(await shared(name, Buffer.from(peer.publicKey.export({ format: "pem", type: "spki" }))), secret);
  const log = readFileSync(join(server.dataDir, "signing.log"), "utf8");
  assert.ok(JSON.parse(log.trim().split("\n").at(-1)).peer_public_key_sha256);
  assert.ok(!log.includes(toHex(digestOf("sha256", secret))));
  await refused(derive(name, Buffer.alloc(32)), "invalid_argument", "INVALID_PUBLIC_KEY", "peer_public_key");
});

test("the X25519 vector of RFC 7748", needsVectors, async () => {
  const vector = vectors("x25519/rfc7748.json").diffie_hellman;
  const { name } = await importKey("x25519", vector.alice_private);
  assert.equal(toHex(await shared(name, fromHex(vector.bob_public))), vector.shared_secret);
});

test("two Curve9767 keys agree, and a key serves one purpose", async () => {
  const [a, b, signer] = await Promise.all(["curve9767-ecdh", "curve9767-ecdh", "curve9767-schnorr"].map((name) => create(name)));
  assert.deepEqual(await shared(a.name, b.publicKey), await shared(b.name, a.publicKey));
  assert.notDeepEqual(await shared(a.name, b.publicKey), await shared(a.name, a.publicKey));
  await refused(derive(a.name, Buffer.alloc(32, 255)), "invalid_argument", "INVALID_PUBLIC_KEY");
  await refused(derive(signer.name, a.publicKey), "failed_precondition", "WRONG_KEY_PURPOSE");
  await refused(call("SigningService/Sign", { key: a.name, message }), "failed_precondition", "WRONG_KEY_PURPOSE");
});
