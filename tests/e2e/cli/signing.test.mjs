// Runs: quick, sanitizers
// The CLI's key files, large files and `verify --explain`.
import assert from "node:assert/strict";
import * as crypto from "node:crypto";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { succeeds } from "../support/calls.mjs";
import { keyCalls } from "../support/key-calls.mjs";
import { newKeyPair } from "../support/key-pairs.mjs";
import { cliFor, fileWith, run, savedForms } from "../support/run.mjs";
import { base64, cleanEnv, program, scratchDir, startServer } from "../support/server.mjs";
import { seeded, toHex } from "../support/vectors.mjs";

const server = await startServer();
after(() => server.stop());
const { output, fails } = cliFor(server);
const { call, create, importKey, sign } = keyCalls(server);

const message = Buffer.from("two\nlines");
const digestOf = (hash, bytes) => crypto.createHash(hash).update(bytes).digest();
const rsa = newKeyPair("rsa", { modulusLength: 2048 });

test("a key goes in and out by files, and openssl verifies what it signs", async () => {
  const passphrase = "correct horse battery";
  const file = fileWith(rsa.privateKey.export({ format: "pem", type: "pkcs8", cipher: "aes-128-cbc", passphrase }));
  const phrase = fileWith(savedForms(`${passphrase}\n`)[2]);
  await fails(`key import mine ${file} -a rsa-pkcs1-2048-sha384`, "", /give --passphrase-file/);
  await output(`key import mine ${file} -a rsa-pkcs1-2048-sha384 --exportable --passphrase-file ${phrase}`);

  const [pem, signature, exported] = ["pem", "signature", "exported"].map((name) => join(scratchDir(), name));
  await output(`key export mine -o ${pem}`);
  await output(`sign -k mine --encoding raw -o ${signature}`, message);
  const { stdout } = await run("openssl", ["dgst", "-sha384", "-verify", pem, "-signature", signature, fileWith(message)]);
  assert.equal(stdout, "Verified OK\n");
  const verify = `verify -a rsa-pkcs1-2048-sha384 -s ${signature} --public-key-file`;
  await output(`${verify} ${fileWith(await output("key export mine --format jwk"))}`, message);
  await fails(`${verify} ${file}`, message, /holds a private key/);

  await output(`key export mine --private -o ${exported}`, passphrase);
  assert.ok(crypto.createPrivateKey({ key: readFileSync(exported), passphrase }).equals(rsa.privateKey));
  assert.equal(statSync(exported).mode & 0o777, 0o600);
});

test("agree gives both sides one secret", async () => {
  const [a, b] = [await create("curve9767-ecdh"), await create("curve9767-ecdh")];
  const agree = async (ours, theirs) => output(`agree -k ${ours.name} --public-key ${await output(`key export ${theirs.name}`)}`);
  assert.equal(await agree(a, b), await agree(b, a));
});

test("a file over the message limit is hashed here", async () => {
  const large = Buffer.concat([Buffer.alloc(9 << 20, "x"), Buffer.from("\n")]);
  const path = fileWith(large);
  for (const [algorithm, hash] of [["ecdsa-p256-sha256", "sha256"], ["rsa-pss-2048-sha512", "sha512"], ["curve9767-schnorr", "sha3-256"]]) {
    const { name } = await create(algorithm);
    const verify = `verify -k ${name} --signature ${await output(`sign -k ${name} ${path}`)}`;
    await output(`${verify} --digest ${toHex(digestOf(hash, large))}`);
    await fails(`${verify} --explain`, large.subarray(0, -1), /TRAILING_NEWLINE/, 1);
  }
  await fails(`sign -k ${(await create("ed25519")).name}`, large.subarray(0, 5 << 20), /message_bytes/);
});

test("a token needs no keys.read, and only what is really refused is audited", async () => {
  const tokenFor = async (action) => {
    const { secret } = await succeeds(call("AdminService/CreateToken", { actions: [action], keyPrefixes: ["own-"] }));
    return `--token-file ${fileWith(secret)}`;
  };
  const [signer, verifier] = [await tokenFor("keys.sign"), await tokenFor("keys.verify")];
  const large = Buffer.alloc(5 << 20, "x");
  for (const [algorithm, bytes, hash] of [["ed25519", message], ["ecdsa-p384-sha384", large, "sha384"], ["rsa-2048", large, "sha256"]]) {
    await output(`key create own-${algorithm} -a ${algorithm}`);
    const verify = `verify -k own-${algorithm} --signature ${await output(`sign -k own-${algorithm} ${signer}`, bytes)}`;
    await output(`${verify} ${verifier}`, bytes);
    if (hash) await output(`${verify} --digest ${toHex(digestOf(hash, bytes))}`);
  }
  await fails(`sign -k other ${signer}`, message, /KEY_NOT_ALLOWED/);
  await fails(`sign -k own-ed25519 ${verifier}`, message, /ACTION_NOT_ALLOWED/);

  // Refusals are written in their order, a moment later.
  let refused = "";
  for (let tries = 0; tries < 300 && !/Sign.*ACTION_NOT_ALLOWED|ACTION_NOT_ALLOWED.*Sign/.test(refused); tries++) {
    await setTimeout(100);
    refused = await output("audit --refused");
  }
  assert.deepEqual(refused.match(/\w+Service\/\w+/g), ["SigningService/Sign", "SigningService/Sign"]);
});

test("a terminal shows the progress of hashing", async () => {
  const { name } = await create("ecdsa-p256-sha256");
  // The input goes on until the test has seen progress.
  const seen = join(scratchDir(), "seen");
  const line = `for i in $(seq 400); do [ -e ${seen} ] && break; head -c 1048576 /dev/zero; sleep 0.05; done`;
  const command = `${line} | ${program("curvet")} --data-dir ${server.dataDir} sign -k ${name}`;
  const child = spawn("script", ["-qec", command, "/dev/null"], { env: cleanEnv, timeout: 30_000 });
  let shown = "";
  child.stdout.on("data", (chunk) => /hashing \d+ MiB/.test((shown += chunk)) && writeFileSync(seen, ""));
  assert.deepEqual(await once(child, "close"), [0, null]);
  assert.match(shown, /hashing \d+ MiB/);
});

test("--explain names the mix-up that fits", async () => {
  const secret = seeded("explain", 32).fill(1, 0, 1);
  const { name: k1 } = await importKey("ecdsa-secp256k1-sha256", secret);
  const { name: pss } = await importKey("rsa-pss-2048-sha256", rsa.privateKey.export({ format: "pem", type: "pkcs8" }));
  const { name: bls, publicKey: blsKey } = await importKey("bls12-381-minpk-pop", secret);
  const ecdsa = (bytes, format) => sign({ key: k1, message: Buffer.from(bytes), format });
  const { r, s } = secp256k1.Signature.fromBytes(await ecdsa(message), "der");
  const high = new secp256k1.Signature(r, secp256k1.Point.Fn.ORDER - s);
  const blsSign = (group, tag) => group.sign(group.hash(message, tag), secret).toBytes();
  const { longSignatures, shortSignatures } = bls12_381;
  const padding = crypto.constants.RSA_PKCS1_PSS_PADDING;
  const shortKey = shortSignatures.getPublicKey(secret).toHex();

  for (const [key, signature, cause, given = message] of [
    [`-k ${k1}`, await ecdsa(digestOf("sha256", message)), /SHA-256.*HASHED_TWICE/],
    [`-k ${k1}`, await ecdsa(message), /already the digest.*HASHED_TWICE/, digestOf("sha256", message)],
    [`-k ${k1}`, high.toBytes("der"), /cause: .*HIGH_S/],
    [`-k ${k1}`, await ecdsa(message, "compact"), /is compact.*SIGNATURE_FORMAT/],
    [`-k ${k1} --format compact`, await ecdsa(message), /is der.*SIGNATURE_FORMAT/],
    [`-k ${k1}`, high.toBytes(), /SIGNATURE_FORMAT.*\n.*HIGH_S/],
    [`-k ${k1}`, await ecdsa(toHex(message)), /hex as bytes.*MESSAGE_ENCODING/],
    [`-k ${k1}`, await ecdsa(message), /is base64 taken as bytes.*MESSAGE_ENCODING/, `${base64(message)}\n`],
    [`-k ${k1}`, Buffer.from(toHex(await ecdsa(message))), /SIGNATURE_ENCODING/],
    [`-k ${k1}`, await ecdsa(`${message}\n`), /has a trailing newline.*TRAILING_NEWLINE/],
    [`-k ${k1}`, await ecdsa(message), /lacks the trailing newline.*TRAILING_NEWLINE/, `${message}\r\n`],
    [`-k ${k1}`, await ecdsa("two\r\nlines"), /LINE_ENDS/],
    [`-k ${k1}`, await ecdsa("another"), /none of the usual/],
    [`-k ${pss}`, crypto.sign("sha256", message, { key: rsa.privateKey, padding, saltLength: 222 }), /is 222, not 32.*PSS_SALT_LENGTH/],
    [`-k ${pss}`, crypto.sign("sha512", message, rsa.privateKey), /rsa-pkcs1-2048-sha512.*OTHER_ALGORITHM/],
    [`-k ${bls}`, blsSign(longSignatures), /minpk-basic.*OTHER_BLS_TAG/],
    [`-k ${bls}`, blsSign(longSignatures, "BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"), /BLS12381G1.*OTHER_BLS_TAG/],
    [`-a bls12-381-minpk-basic --public-key ${shortKey}`, blsSign(shortSignatures), /minsig-basic.*OTHER_KEY_GROUP/],
    [`-a bls12-381-minpk-basic --public-key ${toHex(blsKey)}`, blsSign(shortSignatures), /OTHER_KEY_GROUP/],
  ]) {
    await fails(`verify --explain ${key} --signature ${toHex(signature)}`, given, cause, 1);
  }
  const signature = toHex(await ecdsa(message));
  assert.equal(await output(`verify --explain -k ${k1} --signature ${signature}`, message), "valid");
  await output(`key rotate ${k1}`);
  await fails(`verify --explain -k ${k1} --key-version 2 --signature ${signature}`, message, /version 1.*OTHER_KEY_VERSION/, 1);
});
