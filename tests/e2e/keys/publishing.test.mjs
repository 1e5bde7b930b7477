// Runs: e2e, postgres, sanitizers
// What is published about a key: its JWKS, its certificate requests and its certificates.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { refused, succeeds } from "../support/calls.mjs";
import { keyCalls } from "../support/key-calls.mjs";
import { recipe, shellFor } from "../support/recipes.mjs";
import { cliFor, savedForms } from "../support/run.mjs";
import { startServer } from "../support/server.mjs";

const server = await startServer();
after(() => server.stop());
const { call, create } = keyCalls(server);
const cli = cliFor(server);
const urlOf = (name) => new URL(`${server.url}/jwks/${encodeURIComponent(name)}`);
const kidsOf = async (name) => (await (await fetch(urlOf(name))).json()).keys.map(({ kid }) => kid);

test("the JWKS recipe works", async () => {
  const output = await shellFor(server).run(recipe("keys.md", "JWTs"), recipe("keys.md", "A JWKS for a key"));
  assert.match(output, /"kid":"issuer:1"/);
});

test("JWTs verify across a rotation, from a set that was fetched before it", async () => {
  for (const algorithm of ["ed25519", "ecdsa-p384-sha384", "rsa-2048"]) {
    const { name } = await create(algorithm, { name: `team/${algorithm} é` });
    const jwt = async () => (await succeeds(call("SigningService/SignJwt", { key: name, claims: "{}" }))).jwt;
    await succeeds(call("KeyService/SetJwks", { name, enabled: true }));
    await succeeds(call("KeyService/RotateKey", { name, publishOnly: true }));
    const [keys, old] = [createRemoteJWKSet(urlOf(name)), await jwt()];
    await jwtVerify(old, keys);
    await succeeds(call("KeyService/RotateKey", { name }));
    assert.equal((await jwtVerify(await jwt(), keys)).protectedHeader.kid, `${name}:2`);
    await jwtVerify(old, createRemoteJWKSet(urlOf(name)));

    await succeeds(call("KeyService/DisableKeyVersion", { name, version: 1 }));
    assert.deepEqual(await kidsOf(name), [`${name}:2`]);
    await succeeds(call("KeyService/DisableKey", { name }));
    assert.deepEqual(await kidsOf(name), []);
  }
});

test("a key that has not opted in looks like none", async () => {
  const [{ name }, never] = [await create("ed25519"), await create("ed25519")];
  await cli.output(`key jwks ${name} on`);
  assert.equal((await kidsOf(name)).length, 1);
  await cli.output(`key jwks ${name} off`);
  const replies = new Set();
  for (const each of [name, never.name, "absent", "%00", "%ff", ""]) {
    const response = await fetch(`${server.url}/jwks/${each}`);
    replies.add(`${response.status} ${await response.text()}`);
  }
  assert.match([...replies].join("\n"), /^404 .*JWKS_NOT_FOUND.*$/);
  await refused(call("KeyService/SetJwks", { name: (await create("hmac-sha256")).name, enabled: true }), "failed_precondition", "WRONG_KEY_PURPOSE");
});

const shell = shellFor(server);
const read = (name) => readFileSync(shell.path(name), "utf8");
await shell.run(`
  new="req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"
  openssl $new -x509 -subj /CN=root -keyout root.key -out root.pem
  openssl $new -x509 -subj /CN=root -keyout other.key -out other.pem
  openssl $new -subj /CN=middle -keyout middle.key -addext basicConstraints=CA:true |
    openssl x509 -req -copy_extensions copy -CA root.pem -CAkey root.key -out middle.pem`);
async function issue(name, options = "") {
  await shell.run(`curvet key csr ${name} ${options} | openssl x509 -req -copy_extensions copy -CA middle.pem -CAkey middle.key -out leaf.pem`);
  return read("leaf.pem");
}

test("OpenSSL issues a certificate for the request of each kind of key", async () => {
  for (const algorithm of ["ed25519", "ecdsa-p256-sha256", "ecdsa-p384-sha384", "ecdsa-secp256k1-sha256", "rsa-2048", "rsa-pss-2048-sha384", "rsa-pkcs1-2048-sha512"]) {
    const { name } = await create(algorithm);
    const pem = await issue(name, `--subject 'CN=a.example, O=Café\\, Inc.' --dns a.example --dns '*.a.example' --ip ::1 --email a@a.example`);
    const certificate = new X509Certificate(pem);
    assert.equal(certificate.subject, "CN=a.example\nO=Café\\, Inc.");
    assert.equal(certificate.subjectAltName, "DNS:a.example, DNS:*.a.example, IP Address:0:0:0:0:0:0:0:1, email:a@a.example");
    assert.equal(certificate.publicKey.export({ format: "pem", type: "spki" }).trim(), await cli.output(`key export ${name}`));
  }
  const { name } = await create("ed25519");
  assert.equal(new X509Certificate(await issue(name, "--subject /C=NL/CN=a,b")).subject, "C=NL\nCN=a\\,b");
  for (const option of ["--subject example.com", "--subject XX=1", "--ip a.example", "--dns a,b"]) {
    await cli.fails(`key csr ${name} ${option}`, "", /^error: .*"/);
  }
  await cli.fails(`key csr ${(await create("bip340")).name}`, "", /RSA, ECDSA or Ed25519/);
});

test("a chain is put in order however it was saved, and belongs to one version", async () => {
  const { name } = await create("ecdsa-p256-sha256", { name: "web" });
  const [leaf, middle, root] = [await issue(name), read("middle.pem"), read("root.pem")];
  await shell.run("cat leaf.pem middle.pem >chain.pem", recipe("keys.md", "Certificates"));
  const set = (file) => call("KeyService/SetCertificateChain", { name, certificateChain: Buffer.from(file) });
  for (const saved of savedForms(`Issued today:\n${root}${leaf}\nsubject=middle\n${middle}${leaf}`)) {
    assert.equal((await succeeds(set(saved))).key.certificateChain, leaf + middle + root);
  }
  for (const [file, cause] of [
    ["", /no certificate as PEM/],
    [middle + root, /no certificate for the public key/],
    [leaf + root, /no part of/],
    [leaf + middle + read("other.pem"), /no part of/],
    [leaf + read("middle.key"), /PRIVATE KEY/],
    [leaf.slice(0, 200), /damaged/],
  ]) {
    assert.match((await refused(set(file), "invalid_argument", "INVALID_CERTIFICATE")).message, cause);
  }
  const listed = async (request) => (await succeeds(call("KeyService/ListKeys", request))).keys.at(-1).certificateChain;
  assert.deepEqual([await listed({}), await listed({ withCertificates: true })], [undefined, leaf + middle + root]);
  assert.equal((await succeeds(set(new X509Certificate(leaf).raw))).key.certificateChain, leaf);

  await cli.output(`key rotate ${name}`);
  await cli.fails(`key export ${name} --format chain`, "", /no certificate/);
  assert.equal(await cli.output(`key export ${name} --format chain --key-version 1`), leaf.trim());
  await cli.output(`key set-certificate ${name} --remove --key-version 1`);
  await cli.fails(`key export ${name} --format chain --key-version 1`, "", /no certificate/);
});
