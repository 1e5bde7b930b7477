// Runs: e2e, postgres, sanitizers
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { refused, succeeds } from "../support/calls.mjs";
import { newIssuer, SUBJECT } from "../support/issuer.mjs";
import { newSite } from "../support/operations.mjs";
import { until } from "../support/replicas.mjs";
import { cliFor } from "../support/run.mjs";
import { base64 } from "../support/server.mjs";
import { callGrpc, encode, frame, openGrpc, post } from "../support/wire.mjs";
import { workloadsOn } from "../support/workloads.mjs";

const SIGN = "SigningService/Sign";
const message = base64("the message");
const as = ({ secret }, more) => ({ authorization: `Bearer ${secret}`, ...more });
const newToken = (server, more) =>
  succeeds(server.call("AdminService/CreateToken", { actions: ["keys.sign"], keyPrefixes: ["mine/"], ...more }));
const sign = (server, { secret }, key) => server.call(SIGN, { key, message }, { token: secret });
const list = async (server, request = {}, options = {}) =>
  (await succeeds(server.call("AuditService/ListRefusals", request, options))).refusals;
const total = (refusals) => refusals.reduce((sum, { count }) => sum + Number(count), 0);

test("refusals are recorded with their token, method, key, reason and address, by every protocol", async (t) => {
  const site = newSite();
  const server = await site.start(["--vault-api=true", "--trusted-proxies=127.0.0.1"]);
  t.after(() => server.stop());
  await succeeds(server.call("KeyService/CreateKey", { name: "mine/key", algorithm: "ed25519" }));
  const [live, revoked, expired] = [await newToken(server), await newToken(server), await newToken(server, { lifetime: "1s" })];
  await succeeds(server.call("AdminService/RevokeToken", { id: revoked.token.id }));
  const vault = async (token, verb, path) => {
    const body = verb === "POST" ? JSON.stringify({ input: message }) : undefined;
    assert.equal((await fetch(`${server.url}/v1/transit/${path}`, { method: verb, headers: as(token), body })).status, 403);
  };
  const binary = (key, bytes = "the message") => encode([1, key], [2, bytes]);

  await succeeds(sign(server, live, "mine/key"));
  await refused(sign(server, live, "json"), "permission_denied", "KEY_NOT_ALLOWED");
  await callGrpc(server, SIGN, binary("grpc"), as(live, { "x-forwarded-for": "2001:db8::7" }));
  const { stream, result } = openGrpc(server.grpc, "/curvet.v1.SigningService/SignStream", as(live));
  stream.end(Buffer.concat([frame(encode([1, binary("mine/key")])), frame(encode([1, binary("stream")]))]));
  await result;
  const requests = ["mine/key", "item", "item"].map((key) => ({ key, message }));
  await succeeds(server.call("SigningService/BatchSign", { requests }, { token: live.secret }));
  await server.call("KeyService/DeleteKey", { name: "mine/key" }, { token: live.secret });
  await server.call("AdminService/ListTokens", {}, { token: live.secret });
  await vault(live, "POST", "sign/a%2Fb/sha2-256");
  await vault(live, "GET", "export/signing-key/mine%2Fkey");

  const { message: told } = await refused(sign(server, revoked, "mine/key"), "unauthenticated", "TOKEN_INVALID");
  assert.match(told, /revoked/);
  await callGrpc(server, SIGN, binary("large", Buffer.alloc(1 << 20)), as(revoked));
  await post(server, SIGN, gzipSync(JSON.stringify({ message, key: "zipped" })), as(revoked, { "content-encoding": "gzip" }));
  await server.call("SigningService/BatchSign", { requests }, { token: revoked.secret });
  await vault(revoked, "POST", "sign/vault");
  const [workloads, issuer] = [await workloadsOn(server), newIssuer()];
  await workloads.role("ci", issuer.spec());
  const job = { secret: await workloads.token("ci", issuer.jwt()), token: { id: `workload:ci:${SUBJECT}` } };
  await sign(server, job, "mine/key");
  await succeeds(server.call("WorkloadService/DeleteRole", { name: "ci" }));
  await sign(server, job, "ci/release");
  await until(async () => (await sign(server, expired, "mine/key")).status === 401);
  await refused(sign(server, { secret: "cvt_made-up" }, "made-up"), "unauthenticated", "TOKEN_INVALID");

  const line = ({ token }, method, key, reason, address = "127.0.0.1") => [token.id, method, key, reason, address].join();
  const expected = [
    line(live, SIGN, "json", "KEY_NOT_ALLOWED"),
    line(live, SIGN, "grpc", "KEY_NOT_ALLOWED", "2001:db8::7"),
    line(live, "SigningService/SignStream", "stream", "KEY_NOT_ALLOWED"),
    ...Array(2).fill(line(live, "SigningService/BatchSign", "item", "KEY_NOT_ALLOWED")),
    line(live, "KeyService/DeleteKey", "mine/key", "ACTION_NOT_ALLOWED"),
    line(live, "AdminService/ListTokens", "", "ACTION_NOT_ALLOWED"),
    line(live, "POST /v1/transit/sign/*", "a/b", "KEY_NOT_ALLOWED"),
    line(live, "GET /v1/transit/export/*", "mine/key", "ACTION_NOT_ALLOWED"),
    ...["mine/key", "large", "zipped"].map((key) => line(revoked, SIGN, key, "TOKEN_INVALID")),
    line(revoked, "SigningService/BatchSign", "mine/key", "TOKEN_INVALID"),
    line(revoked, "POST /v1/transit/sign/*", "vault", "TOKEN_INVALID"),
    line(job, SIGN, "mine/key", "KEY_NOT_ALLOWED"),
    line(job, SIGN, "ci/release", "TOKEN_INVALID"),
    line(expired, SIGN, "mine/key", "TOKEN_EXPIRED"),
  ];
  await until(async () => (await list(server, { tokenId: expired.token.id })).length > 0);
  const found = (await list(server)).flatMap(({ tokenId, method, key, reason, address, count }) =>
    Array(Number(count)).fill([tokenId, method, key, reason, address].join()),
  );
  assert.deepEqual(found.sort(), expected.sort());
  assert.doesNotMatch(site.select("SELECT actor || subject || detail FROM audit").join(), /cvt_|made-up/);

  const cli = cliFor(server);
  assert.match(
    await cli.output(`audit --refused --actor ${live.token.id} --subject grpc`),
    /^\d+ +\S+Z +\w+ +SigningService\/Sign +grpc +KEY_NOT_ALLOWED +2001:db8::7$/,
  );
  assert.doesNotMatch(await cli.output("audit"), /refused|NOT_ALLOWED/);
  await cli.output("audit verify");
  const auditor = await newToken(server, { actions: ["audit.read"] });
  const seen = await list(server, {}, { token: auditor.secret });
  assert.deepEqual([...new Set(seen.map(({ key }) => key))].sort(), ["", "mine/key"]);
});

test("a flood is counted exactly, past the rate limit and through a stop; a held token is recorded", async (t) => {
  const site = newSite();
  let server = await site.start(["--limits-address-logins-per-second=1", "--limits-address-login-burst=5"]);
  const [noisy, revoked, quiet] = [await newToken(server), await newToken(server), await newToken(server)];
  await succeeds(server.call("AdminService/RevokeToken", { id: revoked.token.id }));
  const requests = Array.from({ length: 4000 }, (_, i) => ({ key: `key-${i}`, message }));
  await succeeds(server.call("SigningService/BatchSign", { requests }, { token: noisy.secret }));
  for (let i = 0; i < 100; i++) await sign(server, revoked, "mine/key");
  await sign(server, quiet, "\u001b[2Jtheirs");
  await server.stop();

  await site.does("start-epoch");
  server = await site.start();
  t.after(() => server.stop());
  const of = ({ token }) => list(server, { tokenId: token.id });
  assert.deepEqual([total(await of(noisy)), total(await of(revoked))], [4000, 100]);
  assert.ok((await of(noisy)).length <= 33);
  await refused(sign(server, quiet, "mine/key"), "unauthenticated", "TOKEN_HELD");
  await until(async () => (await of(quiet)).length === 2);
  assert.deepEqual((await of(quiet)).map(({ reason }) => reason), ["KEY_NOT_ALLOWED", "TOKEN_HELD"]);
  const shown = await cliFor(server).output("audit --refused");
  assert.match(shown, /\(others\) +\d+ times/);
  assert.ok(shown.includes("theirs") && !shown.includes("\u001b"));
});
