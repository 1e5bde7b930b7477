// Runs: e2e, sanitizers
// Import and export, with files that Node, openssl and ssh-keygen write and read.
import assert from "node:assert/strict";
import * as crypto from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { refused, succeeds } from "../support/calls.mjs";
import { bytesOf, keyCalls } from "../support/key-calls.mjs";
import { newKeyPair } from "../support/key-pairs.mjs";
import { cliFor, fileWith, run, savedForms } from "../support/run.mjs";
import { base64, scratchDir, startServer } from "../support/server.mjs";
import { fromHex, needsVectors, seeded, toHex, vectors } from "../support/vectors.mjs";

const server = await startServer();
after(() => server.stop());
const { call, create, exportPublic, importKey, sign, tryImport, verdict } = keyCalls(server);

const passphrase = "correct horse battery";
const message = Buffer.from("a message");
const RSA = "rsa-pss-2048-sha256";
const P256 = "ecdsa-p256-sha256";
const PAIRS = {
  [RSA]: newKeyPair("rsa", { modulusLength: 2048 }),
  [P256]: newKeyPair("ec", { namedCurve: "P-256" }),
  "ecdsa-secp256k1-sha256": newKeyPair("ec", { namedCurve: "secp256k1" }),
  ed25519: newKeyPair("ed25519"),
  x25519: newKeyPair("x25519"),
};
const pemOf = (algorithm) => PAIRS[algorithm].privateKey.export({ format: "pem", type: "pkcs8" });
const jwkOf = (algorithm) => PAIRS[algorithm].privateKey.export({ format: "jwk" });
const publicPemOf = (algorithm) => PAIRS[algorithm].publicKey.export({ format: "pem", type: "spki" });

async function tool(command, ...args) {
  const { code, stdout, stderr } = await run(command, args);
  assert.equal(code, 0, stderr);
  return stdout;
}

/** What `openssl pkcs12 -export` makes of a key and its certificate. */
async function bundleOf(algorithm, ...options) {
  const [key, path] = [fileWith(pemOf(algorithm)), fileWith("")];
  const certificate = fileWith(await tool("openssl", "req", "-x509", "-key", key, "-subj", "/CN=a"));
  await tool("openssl", "pkcs12", "-export", "-inkey", key, "-in", certificate, "-out", path, "-passout", `pass:${passphrase}`, ...options);
  return readFileSync(path);
}

async function assertImports(algorithm, file, options, expected = publicPemOf(algorithm)) {
  const reply = await tryImport(algorithm, file, options);
  assert.equal(reply.status, 200, `${reply.body.message}: ${JSON.stringify(String(file).slice(0, 200))}`);
  assert.equal(String(await exportPublic(reply.body.key.name)), expected);
}

async function assertRefused(algorithm, file, cause, options, reason = "INVALID_PRIVATE_KEY") {
  const name = "refused";
  const body = await refused(tryImport(algorithm, file, { name, ...options }), "invalid_argument", reason);
  assert.match(body.message, cause);
  await refused(call("KeyService/GetKey", { name }), "not_found", "KEY_NOT_FOUND");
}

async function assertNoPublicKey(algorithm, file, cause) {
  const request = { algorithm, message, signature: Buffer.alloc(64), publicKey: Buffer.from(file) };
  const { reason, detail } = await succeeds(call("SigningService/Verify", request));
  assert.equal(reason, "INVALID_PUBLIC_KEY");
  assert.match(detail, cause);
}

/** One text as editors, shells, mail and secrets managers leave it. */
const touched = (text) => [
  ...savedForms(text),
  Buffer.from(text, "utf16le"),
  text.replaceAll("\n", "\r"),
  text.trim(),
  text.replaceAll("\n", " "),
  text.replace(/^/gm, "\t  ").replaceAll("\n", " \n\n"),
  `# The key of the r\u00e9lease job\n${text}`,
  JSON.stringify(text),
  `export KEY='${text.trim().replaceAll("\n", "\\n")}'\n`,
  base64(text),
];

for (const [algorithm, { privateKey }] of Object.entries(PAIRS)) {
  test(`${algorithm}: every format gives the same key`, async () => {
    const older = { rsa: ["pkcs1"], ec: ["sec1"] }[privateKey.asymmetricKeyType] ?? [];
    for (const type of ["pkcs8", ...older]) {
      const der = privateKey.export({ format: "der", type });
      for (const file of [der, base64(der), toHex(der), privateKey.export({ format: "pem", type })]) {
        await assertImports(algorithm, file);
      }
      const encrypted = privateKey.export({ format: "pem", type, cipher: "aes-256-cbc", passphrase });
      await assertImports(algorithm, encrypted, { passphrase });
      await assertRefused(algorithm, encrypted, /encrypted/, {}, "PASSPHRASE_REQUIRED");
      await assertRefused(algorithm, encrypted, /wrong/, { passphrase: "other" }, "WRONG_PASSPHRASE");
    }
    const jwk = jwkOf(algorithm);
    await assertImports(algorithm, JSON.stringify(jwk));
    await assertImports(algorithm, JSON.stringify({ keys: [{ ...jwkOf("ed25519"), d: undefined }, jwk] }));
    if (algorithm === RSA) return;
    const raw = Buffer.from(jwk.d, "base64url");
    for (const file of [raw, Buffer.concat([raw, Buffer.from("\r\n")]), jwk.d, base64(raw), `0x${toHex(raw).toUpperCase()}`]) {
      await assertImports(algorithm, file);
    }
  });
}

test("a file gives the same key after editors and other tools have touched it", async () => {
  const jwk = jwkOf(P256);
  const raw = Buffer.from(jwk.d, "base64url");
  for (const text of [pemOf(P256), `${JSON.stringify(jwk, null, 2)}\n`, `${toHex(raw)}\n`, `${base64(raw)}\n`]) {
    for (const file of touched(text)) await assertImports(P256, file);
  }
  const legacy = PAIRS[P256].privateKey.export({ format: "pem", type: "sec1", cipher: "des3", passphrase });
  for (const file of touched(legacy)) await assertImports(P256, file, { passphrase });

  const pem = pemOf(P256);
  const certificate = await tool("openssl", "req", "-x509", "-key", fileWith(pem), "-subj", "/CN=a");
  for (const file of [
    certificate + pem + publicPemOf(RSA),
    (await tool("openssl", "ecparam", "-name", "prime256v1")) + pem,
    await tool("openssl", "pkey", "-in", fileWith(pem), "-text"),
    await tool("openssl", "ec", "-in", fileWith(pem), "-param_enc", "explicit", "-conv_form", "compressed"),
    await tool("openssl", "ec", "-in", fileWith(pem), "-no_public"),
    JSON.stringify({ type: "service_account", private_key: pem }).replaceAll("/", "\\/"),
    pem.replace(/^/gm, "> "),
    pem + pem,
    certificate + JSON.stringify(jwk).replace("}", ",\n}"),
  ]) {
    await assertImports(P256, file);
  }

  const { name } = await importKey(P256, pem);
  const claim = { algorithm: P256, message, signature: await sign({ key: name, message }) };
  const point = await exportPublic(name, "raw");
  const texts = [publicPemOf(P256), certificate, String(await exportPublic(name, "jwk")), `${toHex(point)}\n`];
  for (const file of [...texts.flatMap(touched), point, point.subarray(1)]) {
    assert.equal(await verdict({ ...claim, publicKey: Buffer.from(file) }), "VALID", String(file));
  }
});

test("a public key that cannot be used gets its cause", async () => {
  const rsa = (options) => newKeyPair("rsa", options).publicKey.export({ format: "pem", type: "spki" });
  const evenExponent = JSON.stringify({ kty: "RSA", n: jwkOf(RSA).n, e: "AQAA" });
  for (const [algorithm, file, cause] of [
    [P256, publicPemOf(RSA), /an RSA key/],
    [P256, pemOf(P256), /a private key/],
    [P256, PAIRS[P256].privateKey.export({ format: "der", type: "pkcs8" }), /a private key/],
    [P256, publicPemOf(P256) + publicPemOf(RSA), /two or more/],
    [P256, await bundleOf(P256), /PKCS #12/],
    [RSA, rsa({ modulusLength: 1024 }), /RSA key of 1024 bits, but .* needs 2048/],
    ["rsa-pkcs1-4096-sha256", publicPemOf(RSA), /RSA key of 2048 bits, but .* needs 4096/],
    [RSA, evenExponent, /odd exponent/],
    [RSA, seeded("raw", 32), /not an RSA key/],
    ["ed25519", toHex(seeded("long", 33)), /key of 33 bytes/],
    ["bls12-381-minpk-pop", Buffer.alloc(48, 255), /key of 48 bytes, which does not encode a point/],
    ["ed25519", "keys/releases.pub\n", /text in which no key was recognised/],
    ["ed25519", "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nAAAA\n-----END PGP PUBLIC KEY BLOCK-----\n", /"PGP PUBLIC KEY BLOCK"/],
    ["ed25519", `secretKey: ${jwkOf("ed25519").x}`, /says in its name that it is a private key/],
  ]) {
    await assertNoPublicKey(algorithm, file, cause);
  }
});

test("a raw key that is labelled as public is not taken for a private one", async () => {
  const { d, x } = jwkOf("ed25519");
  const hex = toHex(Buffer.from(x, "base64url"));
  const labelled = [`RELEASE_PUBLIC_KEY=${hex}\n`, `export CA_PUB="${x}"`, `publicKey: ${x}`, `PRIVATE_CA_PUBKEY=${x}`, `# Ed25519 public key\n${hex}\n`, `KEY=${hex} # the public key`, `SIGNINGPUBKEY=${x}`];
  for (const comment of ["public", "Ed25519 verifying key", "public key (the private key is in Vault)", "Public key of the private CA"]) {
    await assertRefused("ed25519", `# ${comment}\n${hex}\n`, /says .* that it is a public key/);
  }
  const claim = { algorithm: "ed25519", message, signature: crypto.sign(null, message, PAIRS.ed25519.privateKey) };
  for (const file of labelled.flatMap((text) => [...savedForms(text), base64(text)])) {
    await assertRefused("ed25519", file, /says .* that it is a public key/);
    assert.equal(await verdict({ ...claim, publicKey: Buffer.from(file) }), "VALID");
  }
  for (const file of [
    `PUBLISHER_KEY=${d}`,
    `REPUBLIC_KEY="${d}" # since May`,
    `NEXT_PUBLIC_PRIVATE_KEY=${d}`,
    `# public key: ${hex}\n${d}\n`,
    `# Signs for the public API\n${d}\n`,
    `# Signing key. Its public key is in app.pub\n${d}\n`,
    `# The public key is in app.pub\n# Do not make this public\n${d}\n`,
    `# Private key\n# Public key: app.pub\n${d}\n`,
    `# Verify the fingerprint first\n${d}\n`,
    `# Its public key is in the wiki\nSECRET_KEY=${d}\n`,
  ]) {
    await assertImports("ed25519", file);
  }
});

test("text is not taken for a key, unless it is given in hex or base64", async () => {
  const path = "/etc/curvet/keys/release-key.pem";
  const secret = { apiVersion: "v1", kind: "Secret", data: { "key.pem": base64(pemOf(P256)) } };
  for (const file of [
    path,
    `${path}\r\n`,
    `${path.slice(1)}\n`,
    "le mot de passe de la cl\u00e9 prive",
    Buffer.from("\ufeffC:\\keys\\a-1.pem", "utf16le"),
    "/home/ada/deployments/production/signerkeys", // these three are base64 of 32 bytes
    "/Users/alice/Documents/curvet/keys/releases",
    "Put the signing key of the release job in these slots",
    `apiVersion: v1\ndata:\n  key.pem: ${secret.data["key.pem"]}\nkind: Secret\n`,
    JSON.stringify(secret, null, 4),
  ]) {
    await assertRefused(P256, file, /is text in which no key was recognised; .*PEM.*PKCS #12.*JWK/);
  }
  await assertRefused(P256, seeded("noise", 500), /is a file in which no key was recognised/);
  const ecdh = crypto.createECDH("prime256v1");
  ecdh.setPrivateKey(Buffer.from(path));
  assert.deepEqual(await exportPublic((await importKey(P256, base64(path))).name, "raw"), ecdh.getPublicKey());
});

test("a JWK serves only the purpose that it states", async () => {
  const stating = (algorithm, members) => JSON.stringify({ ...jwkOf(algorithm), ...members });
  for (const [algorithm, members, cause] of [
    [RSA, { use: "enc" }, /"use" says that it is for encryption/],
    [RSA, { key_ops: ["decrypt", "unwrapKey"] }, /"key_ops" says that it is for "decrypt, unwrapKey"/],
    [RSA, { alg: "RSA-OAEP-256" }, /"alg" says that it is for "RSA-OAEP-256"/],
    [RSA, { alg: "RS256" }, /"RS256", not for rsa-pss-2048-sha256/],
    [RSA, { alg: "PS384" }, /"PS384"/],
    [P256, { alg: "ECDH-ES" }, /"ECDH-ES"/],
    [P256, { use: ["enc"] }, /"use"/],
    [P256, { use: "\u001b[2J" }, /for "\\x1b\[2J"/],
    ["x25519", { use: "sig" }, /for signatures/],
    ["x25519", { key_ops: ["sign"] }, /"key_ops"/],
    ["x25519", { alg: "EdDSA" }, /"alg"/],
  ]) {
    await assertRefused(algorithm, stating(algorithm, members), cause);
    if (algorithm !== "x25519") await assertNoPublicKey(algorithm, stating(algorithm, { ...members, d: undefined }), cause);
  }
  await assertRefused(P256, stating(P256, { key_ops: ["verify"] }), /"key_ops"/);
  await assertRefused("bip340", stating("ecdsa-secp256k1-sha256", { alg: "ES256K" }), /"ES256K"/);

  for (const [algorithm, parameters, usages] of [
    [RSA, { name: "RSA-PSS", hash: "SHA-256" }, ["sign"]],
    [P256, { name: "ECDSA", namedCurve: "P-256" }, ["sign"]],
    ["ed25519", "Ed25519", ["sign"]],
    ["x25519", "X25519", ["deriveBits"]],
  ]) {
    const key = await crypto.subtle.importKey("jwk", jwkOf(algorithm), parameters, true, usages);
    await assertImports(algorithm, JSON.stringify(await crypto.subtle.exportKey("jwk", key)));
  }
  for (const alg of ["EdDSA", "Ed25519"]) await assertImports("ed25519", stating("ed25519", { use: "sig", alg }));
  await assertImports("x25519", stating("x25519", { use: "enc", alg: "ECDH-ES+A256KW" }));
  const publicKey = Buffer.from(stating(P256, { d: undefined, use: "sig", alg: "ES256", key_ops: ["verify"] }));
  assert.equal(await verdict({ algorithm: P256, message, publicKey, signature: crypto.sign("sha256", message, PAIRS[P256].privateKey) }), "VALID");
});

test("hex and base64 mean the same in a key file, a master key and a value of the CLI", async () => {
  const spellings = (bytes) => [`0x${toHex(bytes)}`, toHex(bytes).replace(/..(?!$)/g, "$&:"), `${bytes.toString("base64url")}\t`];
  const seed = Buffer.from(jwkOf("ed25519").d, "base64url");
  const signature = crypto.sign(null, message, PAIRS.ed25519.privateKey);
  for (const text of spellings(signature)) {
    await cliFor(server).output(`verify -a ed25519 -p ${fileWith(publicPemOf("ed25519"))} --signature=${text}`, message);
  }
  const dataDir = join(scratchDir(), "data");
  for (const text of spellings(seed)) {
    await assertImports("ed25519", text);
    await (await startServer({ dataDir, flags: ["--master-key-file", fileWith(text)] })).stop();
  }
});

test("the escapes that JSON writers put in base64 are undone", async () => {
  const escaped = (text) => JSON.stringify(text).replace(/[+=/]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`);
  await assertImports(RSA, `{"key": ${escaped(pemOf(RSA))}}`);
  await assertImports(P256, escaped(base64(Buffer.from(jwkOf(P256).d, "base64url"))));
});

test("PKCS #12 bundles, new and old", async () => {
  for (const [algorithm, ...options] of [[RSA], ["ed25519"], [P256, "-legacy"], [P256, "-nomac"], [P256, "-keypbe", "NONE"]]) {
    const bundle = await bundleOf(algorithm, ...options);
    for (const file of [bundle, base64(bundle)]) await assertImports(algorithm, file, { passphrase });
    await assertRefused(algorithm, bundle, /encrypted/, {}, "PASSPHRASE_REQUIRED");
    await assertRefused(algorithm, bundle, /wrong/, { passphrase: "other" }, "WRONG_PASSPHRASE");
  }
  for (const options of [[], ["-legacy"]]) {
    await assertImports(P256, await bundleOf(P256, "-passout", "pass:", ...options));
    await assertImports(P256, await bundleOf(P256, "-passout", "pass:cl\u00e9", ...options), { passphrase: "cl\u00e9" });
  }
  const bundle = await bundleOf(P256);
  const ofNoStatedLength = Buffer.concat([fromHex("3080"), bundle.subarray(4), fromHex("0000")]);
  await assertImports(P256, ofNoStatedLength, { passphrase });
  await assertRefused(RSA, bundle, /is a P-256 key/, { passphrase });
  await assertRefused(P256, await bundleOf(P256, "-nokeys"), /no private key/, { passphrase });
});

test("a PKCS #12 bundle of two keys is refused", async () => {
  const wrap = (tag, ...parts) => {
    const body = Buffer.concat(parts);
    return Buffer.concat([Buffer.of(tag, 0x82, body.length >> 8, body.length & 255), body]);
  };
  const data = (bytes) => wrap(0x30, fromHex("06092a864886f70d010701"), wrap(0xa0, wrap(4, bytes)));
  const bag = (algorithm) =>
    wrap(0x30, fromHex("060b2a864886f70d010c0a0101"), wrap(0xa0, PAIRS[algorithm].privateKey.export({ format: "der", type: "pkcs8" })));
  const bundle = (...algorithms) => wrap(0x30, fromHex("020103"), data(wrap(0x30, data(wrap(0x30, ...algorithms.map(bag))))));
  await assertImports(P256, bundle(P256));
  await assertRefused(P256, bundle(P256, "ed25519"), /two or more private keys/);
});

test("an RSA key that is bound to PSS serves only its own parameters", async () => {
  const pssKey = (...options) =>
    tool("openssl", "genpkey", "-algorithm", "RSA-PSS", ...options.flatMap((option) => ["-pkeyopt", `rsa_pss_keygen_${option}`]));
  const publicOf = (pem) => crypto.createPublicKey(pem).export({ format: "pem", type: "spki" });
  for (const [options, cause] of [
    [["md:sha256"], /SHA1 as its MGF1 hash, but .* needs SHA256/],
    [["md:sha512-256", "mgf1_md:sha256", "saltlen:32"], /another hash, SHA512-256/],
    [["saltlen:32"], /another hash, SHA1/],
  ]) {
    const pem = await pssKey(...options);
    await assertRefused(RSA, pem, cause);
    await assertNoPublicKey(RSA, publicOf(pem), cause);
  }
  await assertRefused(RSA, await pssKey("md:sha256", "mgf1_md:sha256", "saltlen:20"), /salt of 20 bytes, but .* needs 32/);

  const bound = await pssKey("md:sha512", "mgf1_md:sha512", "saltlen:64");
  await assertRefused("rsa-pkcs1-2048-sha512", bound, /PSS only/);
  await assertRefused(RSA, bound, /another hash/);
  for (const pem of [bound, await pssKey()]) {
    const { name } = await importKey("rsa-pss-2048-sha512", pem);
    const signature = fileWith(await sign({ key: name, message }));
    await tool("openssl", "dgst", "-sha512", "-verify", fileWith(publicOf(pem)), "-signature", signature, fileWith(message));
  }
});

test("leading zeros are restored on import and kept on export", async () => {
  const ecdh = crypto.createECDH("prime256v1");
  let secret;
  for (let i = 0; !secret || ecdh.getPublicKey()[1] !== 0; i++) {
    secret = Buffer.concat([Buffer.alloc(1), seeded(`zero ${i}`, 31)]);
    ecdh.setPrivateKey(secret);
  }
  const point = ecdh.getPublicKey();
  const [d, x, y] = [secret.subarray(1), point.subarray(2, 33), point.subarray(33)].map((bytes) => bytes.toString("base64url"));
  const { name } = await importKey(P256, JSON.stringify({ kty: "EC", crv: "P-256", d, x, y }));
  assert.deepEqual(await exportPublic(name, "raw"), point);
  assert.equal(JSON.parse(await exportPublic(name, "jwk")).x, point.subarray(1, 33).toString("base64url"));
});

test("Ed25519 in the second version of PKCS #8", async () => {
  const [seed, point] = ["d", "x"].map((name) => toHex(Buffer.from(jwkOf("ed25519")[name], "base64url")));
  const file = (stated) => fromHex(`3051020101300506032b657004220420${seed}812100${stated}`);
  await assertImports("ed25519", file(point));
  await assertRefused("ed25519", file(seed), /does not match/);
});

test("encrypted PKCS #8 and PKCS #12 are opened only within the limits", async (t) => {
  const strict = await startServer({ flags: ["--limits-scrypt-cost=16384", "--limits-pbkdf2-rounds=2000"] });
  t.after(() => strict.stop());
  for (const options of [["-scrypt"], ["-v2", "aes128", "-iter", "2001"], ["-v1", "PBE-SHA1-3DES"]]) {
    const file = await tool("openssl", "pkcs8", "-topk8", "-in", fileWith(pemOf(P256)), "-passout", `pass:${passphrase}`, ...options);
    await assertImports(P256, file, { passphrase });
    await refused(keyCalls(strict).tryImport(P256, file, { passphrase }), "invalid_argument", "LIMIT_EXCEEDED");
  }
  const tryBundle = async (...options) => keyCalls(strict).tryImport(P256, await bundleOf(P256, ...options), { passphrase });
  await succeeds(tryBundle("-iter", "2000"));
  for (const onlyOneCost of [["-keypbe", "NONE"], ["-nomac"]]) {
    await refused(tryBundle("-iter", "2001", ...onlyOneCost), "invalid_argument", "LIMIT_EXCEEDED");
  }
});

for (const [algorithm, type, cipher] of [
  ["ed25519", ["ed25519"], "aes256-ctr"],
  [P256, ["ecdsa"], "aes128-cbc"],
  [RSA, ["rsa", "-b", "2048"], "aes256-ctr"],
]) {
  test(`${algorithm}: OpenSSH keys, with and without a passphrase`, async () => {
    const path = join(scratchDir(), "id");
    await tool("ssh-keygen", "-q", "-t", ...type, "-N", "", "-f", path);
    const { name } = await importKey(algorithm, readFileSync(path));
    const claim = { algorithm, message, signature: await sign({ key: name, message }) };
    const rfc4716 = await tool("ssh-keygen", "-e", "-f", path);
    for (const file of [readFileSync(`${path}.pub`), ...savedForms(rfc4716), rfc4716.replace('Comment: "', "$&two\\\nlines ")]) {
      assert.equal(await verdict({ ...claim, publicKey: Buffer.from(file) }), "VALID");
      await assertRefused(algorithm, file, /no private key/);
    }

    await tool("ssh-keygen", "-p", "-a", "2", "-Z", cipher, "-P", "", "-N", passphrase, "-f", path);
    const [, file] = savedForms(readFileSync(path, "utf8"));
    await assertImports(algorithm, file, { passphrase }, String(await exportPublic(name)));
    await assertRefused(algorithm, file, /encrypted/, {}, "PASSPHRASE_REQUIRED");
    await assertRefused(algorithm, file, /wrong/, { passphrase: "other" }, "WRONG_PASSPHRASE");
  });
}

test("the EIP-2335 vectors", needsVectors, async () => {
  const algorithm = "bls12-381-minpk-pop";
  const cases = vectors("bls/eip2335.json");
  assert.equal(cases.length, 2);
  for (const { keystore, password } of cases) {
    const { publicKey } = await importKey(algorithm, JSON.stringify(keystore), { passphrase: `${password}\r\n` });
    assert.equal(toHex(publicKey), keystore.pubkey);
  }
});

test("an exported BLS keystore opens by EIP-2335, and a changed one is refused", async () => {
  const algorithm = "bls12-381-minsig-basic";
  const { name, publicKey } = await create(algorithm, { exportable: true });
  const file = bytesOf((await succeeds(call("KeyService/ExportPrivateKey", { name, passphrase }))).privateKey);
  const keystore = JSON.parse(file);
  const { kdf, cipher } = keystore.crypto;
  const key = crypto.pbkdf2Sync(passphrase, fromHex(kdf.params.salt), kdf.params.c, 16, "sha256");
  const secret = crypto.createDecipheriv("aes-128-ctr", key, fromHex(cipher.params.iv)).update(fromHex(cipher.message));
  assert.equal(bls12_381.longSignatures.getPublicKey(secret).toHex(), keystore.pubkey);
  const rewritten = JSON.stringify({ ...keystore, version: "4" }).replace(/"c":\d+/, "$&.0");
  assert.deepEqual((await importKey(algorithm, rewritten, { passphrase })).publicKey, publicKey);
  assert.deepEqual((await importKey(algorithm, `0x${toHex(secret)}\n`)).publicKey, publicKey);

  const changed = (members) => JSON.stringify({ ...keystore, ...members });
  const withKdf = (name, params) => changed({ crypto: { ...keystore.crypto, kdf: { function: name, params: { ...kdf.params, ...params } } } });
  await assertRefused(algorithm, changed({ pubkey: bls12_381.G1.Point.BASE.toHex() }), /does not match/, { passphrase });
  await assertRefused(algorithm, changed({ version: 3 }), /version/, { passphrase });
  await assertRefused("ed25519", file, /for BLS/, { passphrase });
  await assertRefused(algorithm, withKdf("pbkdf2", { c: 1 }), /wrong/, { passphrase }, "WRONG_PASSPHRASE");
  await assertRefused(algorithm, withKdf("pbkdf2", { c: 1e7 + 1 }), /pbkdf2_rounds/, { passphrase }, "LIMIT_EXCEEDED");
  await assertRefused(algorithm, withKdf("scrypt", { n: 2 ** 32, r: 2 ** 32, p: 1 }), /scrypt_cost/, { passphrase }, "LIMIT_EXCEEDED");
});

test("what is ambiguous or damaged gets its cause, and nothing is stored", async () => {
  const other = newKeyPair("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" });
  const p521 = newKeyPair("ec", { namedCurve: "P-521" }).privateKey.export({ format: "pem", type: "pkcs8" });
  const rsa = jwkOf(RSA);
  for (const [algorithm, file, cause] of [
    [P256, pemOf(P256) + pemOf(RSA), /two or more private keys/],
    [P256, JSON.stringify(other) + JSON.stringify(jwkOf(P256)), /two or more private keys/],
    [P256, JSON.stringify(other) + pemOf(P256), /two or more private keys/],
    [P256, `${toHex(seeded("a", 32))}\n${toHex(seeded("b", 32))}\n`, /two raw keys/],
    [P256, `OLD=${other.d}\nNEW=${jwkOf(P256).d}\n`, /two raw keys/],
    [P256, pemOf("ecdsa-secp256k1-sha256"), /is a secp256k1 key, but ecdsa-p256-sha256 needs a P-256 key/],
    ["ed25519", pemOf("x25519"), /is an X25519 key/],
    ["curve9767-schnorr", pemOf("ed25519"), /is an Ed25519 key/],
    ["rsa-pss-3072-sha256", pemOf(RSA), /2048 bits, but .* needs 3072/],
    [P256, p521, /not served/],
    [P256, JSON.stringify({ ...jwkOf(P256), d: other.d }), /does not match/],
    [RSA, JSON.stringify({ ...rsa, dp: rsa.dq }), /do not belong together/],
    [RSA, JSON.stringify({ ...rsa, d: rsa.dq }), /do not belong together/],
    [RSA, JSON.stringify({ kty: "RSA", n: rsa.n, e: rsa.e, d: rsa.dq }), /do not belong together/],
    [P256, publicPemOf(P256), /no private key/],
    [P256, PAIRS[P256].publicKey.export({ format: "der", type: "spki" }), /no private key/],
    [RSA, pemOf(RSA).slice(0, 900), /cut short/],
    [RSA, pemOf(RSA).replace(/\n.{64}\n(.{64})\n/, "\n$1\n"), /damaged/],
    [P256, JSON.stringify(other).slice(0, -2), /not valid JSON/],
    [P256, `{"kty":${"[".repeat(30_000)}${"]".repeat(30_000)}}`, /not valid JSON/],
    [P256, `{"kty":${"[/*]*/".repeat(9000)}${"]".repeat(9000)}}`, /not valid JSON/],
    [P256, Buffer.alloc(32), /not zero/],
    ["bip340", Buffer.alloc(32, 255), /below the curve's order/],
    [P256, toHex(seeded("short", 31)), /raw key of 31 bytes/],
    [P256, toHex(seeded("short", 16)), /only 16 bytes/],
    [P256, "\n", /empty/],
  ]) {
    await assertRefused(algorithm, file, cause);
  }
});

test("public keys are exported as Node reads them", async () => {
  for (const [algorithm, { publicKey }] of Object.entries(PAIRS)) {
    const { name } = await importKey(algorithm, pemOf(algorithm));
    assert.deepEqual(await exportPublic(name, "der"), publicKey.export({ format: "der", type: "spki" }));
    const jwk = JSON.parse(await exportPublic(name, "jwk"));
    assert.equal(jwk.kid, `${name}:1`);
    assert.ok(crypto.createPublicKey({ key: jwk, format: "jwk" }).equals(publicKey));
  }
  const { name } = await create("bip340");
  const claim = { algorithm: "bip340", message, signature: await sign({ key: name, message }) };
  for (const format of ["pem", "der", "jwk", "raw"]) {
    assert.equal(await verdict({ ...claim, publicKey: await exportPublic(name, format) }), "VALID");
  }
  const opaque = await create("curve9767-schnorr");
  await refused(call("KeyService/ExportPublicKey", { name: opaque.name, format: "pem" }), "invalid_argument", "INVALID_FIELD", "format");
});

test("only an exportable key leaves, encrypted, and it can come back", async () => {
  const tryExport = (name, phrase = passphrase) => call("KeyService/ExportPrivateKey", { name, passphrase: phrase });
  for (const algorithm of [RSA, P256, "bip340", "ed25519", "x25519", "curve9767-schnorr"]) {
    const { name, publicKey } = await create(algorithm, { exportable: true });
    const file = bytesOf((await succeeds(tryExport(name))).privateKey);
    assert.deepEqual((await importKey(algorithm, file, { passphrase })).publicKey, publicKey);
    if (algorithm === "curve9767-schnorr") {
      await assertRefused("curve9767-ecdh", file, /keystore for curve9767-schnorr/, { passphrase });
    } else {
      assert.match(String(file), /^-----BEGIN ENCRYPTED PRIVATE KEY/);
      assert.match(await tool("openssl", "pkey", "-in", fileWith(file), "-passin", `pass:${passphrase}`, "-check", "-noout"), /is valid/);
    }
  }
  await refused(tryExport((await create("ed25519")).name), "failed_precondition", "KEY_NOT_EXPORTABLE");
  const { name } = await create("ed25519", { exportable: true });
  await refused(tryExport(name, ""), "invalid_argument", "INVALID_FIELD", "passphrase");
  await succeeds(call("KeyService/DisableKey", { name }));
  await refused(tryExport(name), "failed_precondition", "KEY_DISABLED");
});

test("a file with a changed or missing byte is refused, or gives the same key", async () => {
  const path = join(scratchDir(), "id");
  await tool("ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", path);
  const openSsh = bytesOf(readFileSync(path, "utf8").replace(/-----.*-----/g, ""));
  const sec1 = PAIRS[P256].privateKey.export({ format: "der", type: "sec1" });
  for (const file of [openSsh, sec1, Buffer.from(JSON.stringify(jwkOf(P256)))]) {
    const { publicKey } = await importKey(P256, file);
    for (let at = 0; at < file.length; at += 3) {
      const changed = Buffer.from(file);
      changed[at] ^= 1 << at % 8;
      for (const damaged of [changed, file.subarray(0, Math.max(at, 35))]) {
        const { status, body } = await tryImport(P256, damaged);
        if (status === 200) assert.deepEqual(bytesOf(body.key.publicKey), publicKey, `byte ${at}`);
        else assert.equal(status, 400, `byte ${at}: ${body.message}`);
      }
    }
  }
});
