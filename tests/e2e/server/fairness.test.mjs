// Runs: e2e, postgres, sanitizers
// One token's heavy calls stop nobody else, and end when their caller or the server does.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { client } from "@serenity-kit/opaque";
import { logIn, passwordCall, QUICK_SIGNUP, refused, signUp, startLogin, succeeds } from "../support/calls.mjs";
import { heavyCalls, keepSending, keystoreWith, newToken } from "../support/heavy.mjs";
import { fromPeer } from "../support/peer-server.mjs";
import { createKey, sign, until } from "../support/replicas.mjs";
import { succeeds as prints } from "../support/run.mjs";
import { base64, program, sanitized, startServer } from "../support/server.mjs";
import { post } from "../support/wire.mjs";

const metric = async (server, name) =>
  Number((await (await fetch(`http://${server.metrics}/metrics`)).text()).split(`\n${name} `)[1]?.split("\n")[0]);
const queued = (server) => metric(server, 'curvet_queued_calls{queue="batch"}');

test("beside the heaviest calls, others sign and revoke; that work ends with its caller, and with a stop", async (t) => {
  const server = await startServer({ flags: ["--limits-stop-timeout=1s"] });
  t.after(() => server.stop("SIGKILL"));
  const calls = (await heavyCalls(server)).slice(0, 1);
  await succeeds(createKey(server, "small"));
  const [hog, leaked] = [await newToken(server), await newToken(server)];
  const count = Number(execFileSync("nproc")) + 2;
  const leave = keepSending(server, hog.secret, calls, count);
  await until(async () => (await queued(server)) >= 2);

  for (const token of [server.adminToken, hog.secret]) await succeeds(sign(server, "small", { token }));
  await succeeds(server.call("SigningService/BatchSign", { requests: [{ key: "small", message: "" }] }));
  await succeeds(server.call("KeyService/DisableKey", { name: "small" }));
  await succeeds(server.call("AdminService/RevokeToken", { id: leaked.token.id }));
  assert.ok((await queued(server)) >= 2, "all that was served while the batches ran");

  await leave();
  const cancelled = 'curvet_calls_total{code="CANCELLED",method="SigningService/BatchVerify"}';
  await until(async () => (await metric(server, cancelled)) === count);

  const last = Array.from({ length: count }, () => server.call(...calls[0]));
  await until(async () => (await queued(server)) >= 2);
  const stopped = server.stop();
  for (const call of last) await refused(call, "unavailable", "STOPPING");
  await stopped;
});

test("a verification that runs out of versions to try is an error, not a verdict", async (t) => {
  const server = await startServer({ flags: ["--limits-verify-versions=5"] });
  t.after(() => server.stop());
  await succeeds(createKey(server, "key"));
  const { signature } = await succeeds(sign(server, "key"));
  const claim = { key: "key", message: base64("a message"), signature };
  const verify = (more) => server.call("SigningService/Verify", { ...claim, ...more });
  for (let i = 0; i < 4; i++) await succeeds(server.call("KeyService/RotateKey", { name: "key" }));
  assert.equal((await succeeds(verify())).keyVersion, 1);
  assert.equal((await succeeds(verify({ message: "" }))).reason, "SIGNATURE_MISMATCH");

  await succeeds(server.call("KeyService/RotateKey", { name: "key" }));
  await refused(verify(), "failed_precondition", "TOO_MANY_VERSIONS", "key_version");
  const { results } = await succeeds(server.call("SigningService/BatchVerify", { requests: [claim, { ...claim, keyVersion: 1 }] }));
  assert.deepEqual([results[0].error.reason, results[1].response.valid], ["TOO_MANY_VERSIONS", true]);
});

test("imports at once share the memory of one", { skip: sanitized && "ASan's memory is its own" }, async (t) => {
  const server = await startServer({ flags: [`--limits-scrypt-cost=${1 << 20}`] });
  t.after(() => server.stop());
  const before = server.memory("VmHWM");
  const importOne = () => refused(server.call("KeyService/ImportKey", keystoreWith(1 << 17, 8)), "invalid_argument", "WRONG_PASSPHRASE");
  await Promise.all([importOne(), importOne(), importOne()]);
  assert.ok(server.memory("VmHWM") - before < 192 << 20);
});

test("a server that can start no more threads serves with those that it has", { skip: sanitized && "ASan's memory cannot be capped" }, async (t) => {
  const server = await startServer({ flags: ["--rsa-threads=2"], through: ["prlimit", `--stack=${256 << 20}`] });
  t.after(() => server.stop("SIGKILL"));
  await succeeds(server.call("KeyService/CreateKey", { name: "rsa", algorithm: "rsa-pkcs1-2048-sha256" }));
  server.cap(128 << 20); // less than a thread's stack
  const threads = () => /Threads:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))[1];
  const before = threads();
  await Promise.all(Array.from({ length: 40 }, (_, i) => succeeds(i % 2 ? sign(server, "rsa") : createKey(server, `${i}`))));
  assert.ok(threads() <= before);
});

test("a known client logs in while a flood from everywhere takes the whole rate", async (t) => {
  const password = "correct horse battery staple";
  const server = await startServer({ flags: [...QUICK_SIGNUP, "--trusted-proxies=127.0.0.0/8", "--limits-logins-per-second=4"] });
  t.after(() => server.stop());
  await succeeds(signUp(server, "ada", password));
  const { knownClientToken } = await logIn(server, "ada", password);
  let next = 0;
  const flood = async (method) => {
    const send = () => post(server, `PasswordService/${method}`, "{}", { "x-forwarded-for": `10.0.${++next >> 8}.${next & 255}` });
    for (let i = 0; i < 1000; i++) if ((await send()).status === 429) return;
    assert.fail("the rate never ran out");
  };
  // The bucket gains a call in 250 ms, which a slow machine may give to a stranger.
  const ke1 = fromPeer(client.startLogin({ password }).startLoginRequest);
  await until(async () => {
    await flood("StartLogin");
    return (await passwordCall(server, "StartLogin", { username: "bob", ke1, knownClientToken })).status === 429;
  });
  for (let i = 0; i < 3; i++) {
    await flood("StartLogin");
    const request = await startLogin(server, "ada", password, knownClientToken);
    await flood("FinishLogin");
    await succeeds(passwordCall(server, "FinishLogin", request));
    await sleep(1000); // for the known clients' share, which is one a second here
  }
});

test("the CLI shows controls and bidi overrides in a name as escapes", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  await succeeds(createKey(server, "é\u009b2J\u202egpj"));
  const table = await prints(program("curvet"), ["--data-dir", server.dataDir, "key", "list"]);
  assert.ok(String(table).includes("é\\u009b2J\\u202egpj "), table);
});
