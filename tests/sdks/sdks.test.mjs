// Runs each SDK's example and its own tests against a real server with TLS.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { ed25519 } from "@noble/curves/ed25519.js";
import { selfSigned } from "../e2e/support/certificate.mjs";
import { openChannel } from "../e2e/support/channel.mjs";
import { until } from "../e2e/support/replicas.mjs";
import { addRole } from "../e2e/support/roles.mjs";
import { run, succeeds } from "../e2e/support/run.mjs";
import { cleanEnv, root, scratchDir, startServer } from "../e2e/support/server.mjs";

const tls = await selfSigned();
const plain = await startServer();
await (await openChannel(plain, "lamp")).send(1, "a reading");
const reader = await addRole(plain, "backend", { actions: ["messages.read"] });
await plain.stop();
const secure = await startServer({ dataDir: plain.dataDir, flags: tls.flags });
after(() => secure.stop());

const at = (path) => join(root, path);
const python = at("build/venv/bin/python");
const envFor = (server) => ({
  PYTHONPATH: at("clients/python/src"),
  CURVET_TOKEN_FILE: join(server.dataDir, "admin-token"),
});
const sdks = {
  Python: {
    source: "clients/python/examples/sign.py",
    example: [python, [at("clients/python/examples/sign.py")]],
    tests: [python, [at("tests/sdks/python_test.py")]],
  },
  Go: {
    source: "clients/go/examples/sign/main.go",
    example: [at("build/go/sign"), []],
    tests: [at("build/go/tests"), []],
  },
};
const languages = process.env.CURVET_SDKS?.split(" ") ?? Object.keys(sdks);

for (const language of languages) {
  const { source, example, tests } = sdks[language];
  test(`${language}: the example in the guide makes a real signature`, async (t) => {
    assert.ok(readFileSync(at("docs/using/sdks.md"), "utf8").includes(readFileSync(at(source), "utf8")));
    const server = await startServer();
    t.after(() => server.stop());
    const env = { ...envFor(server), CURVET_SERVER: server.grpc };
    const output = await succeeds(...example, { env });
    assert.equal(await succeeds(...example, { env }), output);

    const [signature, verdict] = output.split(" ");
    const { body } = await server.call("KeyService/GetKey", { name: "orders" });
    const publicKey = Buffer.from(body.key.publicKey, "base64");
    const order = Buffer.from("Pay Ada 10 coins.");
    assert.ok(ed25519.verify(Buffer.from(signature, "hex"), order, publicKey));
    assert.equal(verdict, "valid");

    const { stderr } = await run(...example, { env: { ...env, CURVET_TOKEN_FILE: "" } });
    assert.match(stderr, /TOKEN_MISSING/);

    const role = await addRole(server, "checkout");
    assert.equal(await succeeds(...example, { env: { ...env, CURVET_TOKEN_FILE: "", ...role.env } }), output);
  });

  test(`${language}: tokens, deadlines, errors, retries and streams`, async () => {
    const env = { ...envFor(secure), CURVET_TEST_SERVER: secure.grpc, CURVET_CA_FILE: tls.cert, CURVET_TEST_JWT_FILE: reader.file };
    await succeeds(...tests, { env });
  });
}

if (languages.includes("Python")) test("Python: the backend in the guide answers each message once, across restarts", async (t) => {
  const source = at("clients/python/examples/messages.py");
  assert.ok(readFileSync(at("docs/using/device-messages.md"), "utf8").includes(readFileSync(source, "utf8")));
  let server = await startServer();
  const options = { cwd: scratchDir(), stdio: ["ignore", "ignore", "inherit"], env: { ...cleanEnv, ...envFor(server), no_proxy: "*", CURVET_SERVER: server.grpc } };
  let backend = spawn(python, [source], options);
  t.after(() => (backend.kill(), server.stop()));
  const device = await openChannel(server, "lamp");
  async function sendAndWait(count) {
    await device.send(count, "a reading");
    await until(async () => (await device.receive())?.waiting === count);
  }
  await sendAndWait(1);
  await server.stop();
  server = device.server = await startServer({ dataDir: server.dataDir, grpc: server.grpc });
  await sendAndWait(2);
  backend.kill("SIGKILL");
  backend = spawn(python, [source], options);
  await sendAndWait(3);
});

/** A way to `address` on which the first connection to carry `text` goes silent, and stays open. */
async function startLossyRoute(address, text) {
  const route = { lost: null };
  const server = createServer((near) => {
    const far = connect(Number(address.split(":")[1]), "127.0.0.1");
    for (const socket of [near, far]) socket.unref().on("error", () => {});
    near.on("data", (bytes) => {
      if (bytes.includes(text)) route.lost ??= near;
      if (route.lost !== near) far.write(bytes);
    });
    far.on("data", (bytes) => route.lost === near || near.write(bytes));
  });
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  route.address = `127.0.0.1:${server.address().port}`;
  return route;
}

test("each SDK replaces a silent connection before the call's deadline", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const signThroughLoss = async ({ example }) => {
    const route = await startLossyRoute(server.grpc, "Pay Ada");
    const env = { ...envFor(server), CURVET_SERVER: route.address };
    assert.match(await succeeds(...example, { env }), / valid/);
    assert.ok(route.lost);
  };
  await Promise.all(languages.map((language) => signThroughLoss(sdks[language])));
});
