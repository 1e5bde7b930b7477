// Runs: e2e, sanitizers
// access/credentials.test.mjs tries every method on this port.
import assert from "node:assert/strict";
import { test } from "node:test";
import { selfSigned } from "../support/certificate.mjs";
import { run } from "../support/run.mjs";
import { startServer } from "../support/server.mjs";

const PUBLIC = "--public-listen=127.0.0.1:0";

test("the public port has the key set and the probes, and nothing of Vault's API or the metrics", async (t) => {
  const server = await startServer({ flags: [PUBLIC, "--vault-api=true"] });
  t.after(() => server.stop());
  const headers = { "x-vault-token": server.adminToken };
  const statuses = async (path) => [
    (await fetch(`http://${server.http}${path}`, { headers })).status,
    (await fetch(`http://${server.public}${path}`, { headers })).status,
  ];
  for (const path of ["/.well-known/jwks.json", "/readyz"]) assert.deepEqual(await statuses(path), [200, 200], path);
  for (const path of ["/v1/sys/health", "/v1/auth/token/lookup-self"]) assert.deepEqual(await statuses(path), [200, 404], path);
  assert.deepEqual(await statuses("/metrics"), [404, 404]);
});

test("it speaks TLS, and asks for no client certificate when the HTTP port does", async (t) => {
  const { cert, flags } = await selfSigned();
  const server = await startServer({ flags: [PUBLIC, ...flags, "--tls-client-ca-file", cert] });
  t.after(() => server.stop());
  const answers = async (origin) => (await run("curl", ["-f", "--cacert", cert, `${origin}/readyz`])).code === 0;
  assert.equal(await answers(`https://${server.public}`), true);
  assert.equal(await answers(`http://${server.public}`), false);
  assert.equal(await answers(`https://${server.http}`), false);
});

test("there is none by default, and one beyond loopback needs TLS", async () => {
  const server = await startServer();
  await server.stop();
  assert.equal(server.public, undefined);
  await assert.rejects(startServer({ flags: ["--public-listen=0.0.0.0:0"] }), /public_listen .* needs TLS/);
});
