// The PKCS #11 module, under the recipes of docs/using/pkcs11.md and other stock clients.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { selfSigned } from "../e2e/support/certificate.mjs";
import { recipe, shellFor } from "../e2e/support/recipes.mjs";
import { cliFor, fileWith, succeeds } from "../e2e/support/run.mjs";
import { program, root, startServer } from "../e2e/support/server.mjs";
import { freePort } from "../e2e/support/wire.mjs";

const MODULE = program("../lib/libcurvet-pkcs11.so");
const server = await startServer();
after(() => server.stop());
const places = { "/usr/lib/libcurvet-pkcs11.so": MODULE, 8443: await freePort() };
const shell = shellFor(server, { env: { PKCS11_MODULE_PATH: MODULE }, places });
const follow = (heading, before = "", then = "") => shell.run(before, recipe("pkcs11.md", heading), then);
const TOOL = `pkcs11-tool --module ${MODULE}`;

test("it exports one function, and needs neither gRPC nor protobuf", async () => {
  assert.equal(await succeeds("nm", ["--dynamic", "--defined-only", "--format=just-symbols", MODULE]), "C_GetFunctionList");
  assert.doesNotMatch(await succeeds("ldd", [MODULE]), /grpc|protobuf/);
});

test("OpenSSL makes a request, issues a certificate and serves TLS 1.3, beside an Ed25519 key", async () => {
  await follow("PKCS #11", "curvet key create ed25519; curvet key create aes -a aes256-gcm");
  assert.match(await follow("OpenSSL"), /New, TLSv1\.3/);
  const [ca, web] = ["ca.pem", "web.pem"].map((name) => new X509Certificate(readFileSync(shell.path(name))));
  assert.ok(web.verify(ca.publicKey));
  assert.equal(web.publicKey.export({ format: "pem", type: "spki" }).trim(), await cliFor(server).output("key export web"));
});

test("jarsigner signs a JAR, with the key's whole chain", async () => {
  const output = await follow("jarsigner", "echo a >a.txt; jar --create --file app.jar a.txt", "jarsigner -verify -verbose -certs app.jar");
  assert.match(output, /X\.509, CN=Example releases[^]*X\.509, CN=Example CA[^]*jar verified/);
});

test("a certificate in BER is left out, and hides no key", async () => {
  const der = new X509Certificate(readFileSync(shell.path("web.pem"))).raw;
  const end = 8 + der.readUint16BE(6); // The signed part gets an indefinite length.
  const ber = Buffer.concat([der.subarray(0, 5), Buffer.of(0x80), der.subarray(8, end), Buffer.alloc(2), der.subarray(end)]);
  await cliFor(server).output("key set-certificate web", ber);
  assert.match(await shell.run(`${TOOL} --list-objects --type privkey`), /label: +web$[^]*certificates of web are left out/m);
});

test("ssh-keygen signs a certificate", async () => {
  const output = await follow("ssh-keygen", "ssh-keygen -q -t ed25519 -N '' -f id_ed25519", "ssh-keygen -L -f id_ed25519-cert.pub");
  assert.match(output, /Signing CA: ECDSA .*nistp384/);
});

test("each mechanism, threads and forks, through python-pkcs11", async () => {
  const script = `${join(root, "build/venv/bin/python")} ${join(root, "tests/tools/pkcs11_calls.py")}`;
  assert.match(await shell.run(script), /^OK$/m);
});

test("it takes the CLI's variables, for either port, with mutual TLS", async (t) => {
  const [tls, client, stranger] = [await selfSigned(), await selfSigned(), await selfSigned()];
  const secure = await startServer({ flags: [...tls.flags, "--tls-client-ca-file", client.cert] });
  t.after(() => secure.stop());
  const env = { CURVET_CA_FILE: tls.cert, CURVET_CLIENT_CERT_FILE: client.cert, CURVET_CLIENT_KEY_FILE: join(client.dir, "key.pem") };
  const own = shellFor(secure, { env });
  const secret = (await own.run("curvet key create mine >/dev/null; curvet key create other >/dev/null",
    "curvet token create --action keys.read,keys.sign --key-prefix mine 2>/dev/null")).trim();
  const token = `CURVET_DATA_DIR=/nowhere CURVET_TOKEN_FILE=${fileWith(`\ufeff${secret}\r\n`)}`;
  const list = (variables) => own.attempt(`${token} ${variables} ${TOOL} --token-label curvet-ed25519 --list-objects`);
  const port = secure.grpc.split(":")[1];
  for (const address of [secure.grpc, `https://${secure.http}`, `localhost:${port} CURVET_SERVER_NAME=127.0.0.1`]) {
    const { stdout, stderr } = await list(`CURVET_SERVER=${address}`);
    assert.deepEqual(stdout.match(/label: +\w+/g)?.map((line) => line.split(/ +/)[1]), ["mine", "mine"], stderr);
    for (const [variables, cause] of [
      [`CURVET_CA_FILE=${stranger.cert}`, /cannot reach.*certificate/],
      ["CURVET_SERVER_NAME=other.example", /cannot reach.*certificate/],
      ["CURVET_TOKEN_FILE= CURVET_TOKEN=cvt_wrong", /not an API token/],
      ["CURVET_TOKEN_FILE=", /needs a token, and CURVET_TOKEN_FILE is set but empty/],
    ]) {
      assert.match((await list(`CURVET_SERVER=${address} ${variables}`)).stderr, cause);
    }
  }
  assert.match((await list(`CURVET_SERVER=${server.url}`)).stderr, /turns TLS off/);
});
