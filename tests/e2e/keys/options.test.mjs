// Runs: e2e, sanitizers
// P-384, RSA with the form that a call chooses, and Taproot, against implementations we did not write.
import assert from "node:assert/strict";
import crypto from "node:crypto";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { p256, p384 } from "@noble/curves/nist.js";
import { schnorr } from "@noble/curves/secp256k1.js";
import { taprootTweakPubkey } from "@scure/btc-signer/utils.js";
import { jwtVerify } from "jose";
import { refused, succeeds } from "../support/calls.mjs";
import { bytesOf, keyCalls } from "../support/key-calls.mjs";
import { newKeyPair } from "../support/key-pairs.mjs";
import { newFile } from "../support/operations.mjs";
import { cliFor, fileWith, succeeds as tool } from "../support/run.mjs";
import { startServer } from "../support/server.mjs";
import { seeded, toHex } from "../support/vectors.mjs";

const server = await startServer();
after(() => server.stop());
const { call, create, importKey, tryImport, sign, verdict, exportPublic } = keyCalls(server);
const cli = cliFor(server);
const message = Buffer.from("Pay Ada 10 coins.");
const HASHES = ["sha256", "sha384", "sha512"];
const digestOf = (hash) => crypto.createHash(hash).update(message).digest();
const spki = (key) => crypto.createPublicKey({ key, format: "der", type: "spki" });
const jwtOf = async (request) => (await succeeds(call("SigningService/SignJwt", { claims: "{}", ...request }))).jwt;

test("the NIST curves sign with each hash, and take @noble's signatures", async () => {
  for (const [algorithm, curve, own] of [["ecdsa-p256-sha256", p256, "sha256"], ["ecdsa-p384-sha384", p384, "sha384"]]) {
    const secret = seeded(algorithm, curve.lengths.secretKey);
    const { name: key } = await importKey(algorithm, toHex(secret));
    const point = await exportPublic(key, "raw");
    assert.deepEqual(point, Buffer.from(curve.getPublicKey(secret, false)));
    for (const hash of ["", ...HASHES]) {
      const digest = digestOf(hash || own);
      assert.ok(curve.verify(await sign({ key, message, hash }), digest, point, { prehash: false, format: "der" }));
      assert.ok(curve.verify(await sign({ key, digest, hash, format: "compact" }), digest, point, { prehash: false }));
      const signature = curve.sign(digest, secret, { prehash: false, format: "der" });
      assert.equal(await verdict({ algorithm, publicKey: point, message, hash, signature }), "VALID");
      assert.equal(await verdict({ key, message: digest, hash, signature }), "SIGNATURE_MISMATCH");
    }
  }
});

test("a P-384 key passes through each kind of file", async () => {
  const algorithm = "ecdsa-p384-sha384";
  const { privateKey, publicKey } = newKeyPair("ec", { namedCurve: "P-384" });
  const ssh = newFile();
  await tool("bash", ["-c", `install -m 600 ${fileWith(privateKey.export({ format: "pem", type: "sec1" }))} ${ssh}; ssh-keygen -q -p -N '' -f ${ssh}`]);
  const files = [
    ...["pkcs8", "sec1"].flatMap((type) => ["pem", "der"].map((format) => privateKey.export({ format, type }))),
    JSON.stringify({ ...privateKey.export({ format: "jwk" }), alg: "ES384" }),
    readFileSync(ssh),
  ];
  let key;
  for (const file of files) {
    key = await importKey(algorithm, file, { exportable: true });
    assert.ok(spki(key.publicKey).equals(publicKey));
  }
  const signature = crypto.sign("sha384", message, privateKey);
  for (const format of ["pem", "der", "jwk", "ssh", "raw"]) {
    assert.equal(await verdict({ algorithm, publicKey: await exportPublic(key.name, format), message, signature }), "VALID");
  }
  assert.ok(String(await exportPublic(key.name, "ssh")).startsWith(await tool("ssh-keygen", ["-y", "-f", ssh])));
  const passphrase = "correct horse battery";
  const exported = bytesOf((await succeeds(call("KeyService/ExportPrivateKey", { name: key.name, passphrase }))).privateKey);
  assert.ok(crypto.createPrivateKey({ key: exported, passphrase }).equals(privateKey));
  await jwtVerify(await jwtOf({ key: key.name }), publicKey, { algorithms: ["ES384"] });
  assert.match((await refused(tryImport("ecdsa-p256-sha256", files[0]), "invalid_argument", "INVALID_PRIVATE_KEY")).message, /P-384/);
});

test("one RSA key signs in each form, and verifies only in the one asked for", async () => {
  const { name: key, publicKey } = await create("rsa-2048");
  const holds = (signature, hash, padding, saltLength) =>
    crypto.verify(hash, message, { key: spki(publicKey), padding: crypto.constants[padding], saltLength }, signature);
  assert.ok(holds(await sign({ key, message }), "sha256", "RSA_PKCS1_PSS_PADDING", 32));
  for (const hash of HASHES) {
    const signature = await sign({ key, digest: digestOf(hash), hash, padding: "pkcs1" });
    assert.ok(holds(signature, hash, "RSA_PKCS1_PADDING"));
    assert.equal(await verdict({ key, message, signature, hash, padding: "pkcs1" }), "VALID");
    assert.equal(await verdict({ key, message, signature, hash }), "SIGNATURE_MISMATCH");
    const longest = 254 - digestOf(hash).length;
    for (const saltLength of [0, 20, longest]) {
      const salted = await sign({ key, message, hash, saltLength });
      assert.ok(holds(salted, hash, "RSA_PKCS1_PSS_PADDING", saltLength));
      assert.equal(await verdict({ key, message, signature: salted, hash, saltLength }), "VALID");
    }
    await refused(call("SigningService/Sign", { key, message, hash, saltLength: longest + 1 }), "invalid_argument", "INVALID_FIELD", "salt_length");
  }
  for (const alg of ["", "RS512", "PS256", "PS384"]) {
    await jwtVerify(await jwtOf({ key, alg }), spki(publicKey), { algorithms: [alg || "RS256"] });
  }
  await refused(call("SigningService/SignJwt", { key, claims: "{}", alg: "HS256" }), "invalid_argument", "INVALID_FIELD", "alg");
  assert.equal(JSON.parse(await exportPublic(key, "jwk")).alg, undefined);

  const large = Buffer.alloc(9 << 20);
  const printed = await cli.output(`sign -k ${key} --hash sha512 --padding pkcs1`, large);
  assert.ok(crypto.verify("sha512", large, spki(publicKey), bytesOf(printed)));
  await cli.output(`verify -k ${key} --signature ${await cli.output(`sign -k ${key}`, large)}`, large);
  await cli.fails(`verify -k ${key} --explain --signature ${await cli.output(`sign -k ${key} --padding pkcs1`, message)}`, message, /rsa-pkcs1-2048-sha256/, 1);
});

test("an option that a key does not take is refused by its name", async () => {
  for (const [algorithm, options, field] of [
    ["rsa-pss-2048-sha256", [{ hash: "sha512" }, { padding: "pkcs1" }, { saltLength: 20 }]],
    ["rsa-2048", [{ hash: "sha1" }, { padding: "oaep" }, { saltLength: 20, padding: "pkcs1" }]],
    ["ed25519", [{ hash: "sha512" }, { padding: "pss" }, { saltLength: 0 }]],
    ["ecdsa-secp256k1-sha256", [{ taprootMerkleRoot: "" }], "taproot_merkle_root"],
    ["bip340", [{ taprootMerkleRoot: "AAAA" }], "taproot_merkle_root"],
  ]) {
    const { name: key } = await create(algorithm);
    for (const [i, option] of options.entries()) {
      const named = field ?? ["hash", "padding", "salt_length"][i];
      await refused(call("SigningService/Sign", { key, message, ...option }), "invalid_argument", "INVALID_FIELD", named);
    }
  }
  const bound = { ...newKeyPair("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" }), alg: "RS256" };
  await refused(tryImport("rsa-2048", JSON.stringify(bound)), "invalid_argument", "INVALID_PRIVATE_KEY");
});

test("Taproot's output key and its signatures are those of @scure/btc-signer", async () => {
  for (let i = 0; i < 8; i++) {
    const { name: key, publicKey } = await importKey("bip340", toHex(seeded(`internal ${i}`, 32)));
    const root = seeded(`root ${i}`, i % 2 ? 32 : 0);
    const [output] = taprootTweakPubkey(publicKey, root);
    const flag = root.length ? `--merkle-root ${toHex(root)}` : "--taproot";
    assert.equal(await cli.output(`key export ${key} --format hex ${flag}`), toHex(output));
    const signature = bytesOf(await cli.output(`sign -k ${key} ${flag}`, message));
    assert.ok(schnorr.verify(signature, message, output));
    assert.equal(await verdict({ key, message, signature, taprootMerkleRoot: root }), "VALID");
    assert.equal(await verdict({ key, message, signature }), "SIGNATURE_MISMATCH");
  }
});
