// Runs: e2e, postgres, sanitizers
// A role descends from its maker, and nothing that it gives outlasts it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { refused, succeeds } from "../support/calls.mjs";
import { newIssuer, SUBJECT } from "../support/issuer.mjs";
import { newFile, newSite } from "../support/operations.mjs";
import { until } from "../support/replicas.mjs";
import { cliFor } from "../support/run.mjs";
import { postgres, startServer } from "../support/server.mjs";
import { workloadsOn } from "../support/workloads.mjs";

const EVERYTHING = { actions: ["*"], keyPrefixes: [""] };
const site = newSite();
const server = await site.start(["--limits-address-login-burst=5000"]);
after(() => server.stop());
const w = await workloadsOn(server);
const issuer = newIssuer();
const spec = issuer.spec();
const call = (method, request, token) => succeeds(server.call(method, request, { token }));
const newToken = (request, token) => call("AdminService/CreateToken", request, token);

test("a role allows no more than its maker, who alone sees it among the narrower", async () => {
  const { secret: token } = await newToken({ actions: ["workloads.*", "keys.sign"], keyPrefixes: ["ci/"] });
  await refused(w.create("wide", { ...spec, actions: ["keys.*"] }, { token }), "permission_denied", "SCOPE_TOO_WIDE");
  await refused(w.create("wide", { ...spec, keyPrefixes: ["c"] }, { token }), "permission_denied", "SCOPE_TOO_WIDE");
  await w.role("wide", { ...spec, ...EVERYTHING });
  for (const name of ["narrow-2", "narrow-1"]) await w.role(name, spec, { token });

  const first = await call("WorkloadService/ListRoles", { pageSize: 1 }, token);
  const second = await call("WorkloadService/ListRoles", { pageSize: 1, pageToken: first.nextPageToken }, token);
  assert.deepEqual([...first.roles, ...second.roles].map(({ name }) => name), ["narrow-1", "narrow-2"]);
  assert.ok(!second.nextPageToken);
  for (const [method, request] of [["GetRole", { name: "wide" }], ["DeleteRole", { name: "wide" }], ["ExplainLogin", { role: "wide", jwt: "x" }]]) {
    await refused(server.call(`WorkloadService/${method}`, request, { token }), "not_found", "ROLE_NOT_FOUND");
  }
  await refused(w.create("wide", spec, { token, replace: true }), "already_exists", "ROLE_EXISTS");
  // A role is no token that could stand in for the last admin's.
  const revoking = server.call("AdminService/RevokeToken", { id: "admin", revokeDescendants: false });
  await refused(revoking, "failed_precondition", "LAST_ADMIN_TOKEN");
});

test("a retry gives the same role; replacing or deleting it ends its tokens for good", async () => {
  const role = await w.role("again", spec);
  const token = await w.token("again", issuer.jwt());
  assert.deepEqual(await w.role("again", spec), role);
  assert.deepEqual(await w.role("again", spec, { replace: true }), role);
  await succeeds(w.signWith(token));
  const longer = { ...spec, tokenLifetime: "3600s" };
  await refused(w.create("again", longer), "already_exists", "ROLE_EXISTS");
  const { secret: creator } = await newToken({ actions: ["workloads.create", "keys.sign"], keyPrefixes: ["ci/"] });
  await refused(w.create("again", longer, { token: creator, replace: true }), "permission_denied", "ACTION_NOT_ALLOWED");
  await w.role("again", longer, { replace: true });
  await w.hasEnded(token);

  const next = await w.token("again", issuer.jwt());
  await succeeds(w.signWith(next));
  await call("WorkloadService/DeleteRole", { name: "again" });
  await w.isRefused("again", issuer.jwt());
  await w.role("again", longer);
  await w.hasEnded(next);
});

test("a role ends with its maker, and expires with it", async () => {
  const maker = await newToken({ ...EVERYTHING, lifetime: "300s" });
  const role = await w.role("made", spec, { token: maker.secret });
  const { secret, expireTime } = await succeeds(w.login("made", issuer.jwt()));
  assert.deepEqual([role.maker, role.expireTime, expireTime], [maker.token.id, maker.token.expireTime, maker.token.expireTime]);
  await succeeds(w.signWith(secret));
  const { revokedDescendants } = await call("AdminService/RevokeToken", { id: maker.token.id });
  assert.deepEqual(revokedDescendants.map(({ id }) => id), [role.id]);
  await w.hasEnded(secret);
  await w.isRefused("made", issuer.jwt());
  assert.match(await w.explain("made", issuer.jwt()), /revoked/);

  await w.role("made", { ...spec, tokenLifetime: "1s" });
  const brief = await w.token("made", issuer.jwt());
  await until(async () => (await w.signWith(brief)).status !== 200);
  await w.hasEnded(brief, "TOKEN_EXPIRED");
});

test("what a workload makes neither outlives its token nor escapes its role", async () => {
  const ways = {
    deleted: ({ role }) => call("WorkloadService/DeleteRole", { name: role.name }),
    kept: ({ role }) => call("AdminService/RevokeToken", { id: role.id, revokeDescendants: false }),
    "by-itself": ({ role, token }) => call("AdminService/RevokeToken", { id: role.id }, token),
    "by-child": ({ role, child }) => call("AdminService/RevokeToken", { id: role.id }, child),
    "maker-by-child": ({ role, child }) => call("AdminService/RevokeToken", { id: role.maker, revokeDescendants: true }, child),
  };
  for (const [name, end] of Object.entries(ways)) {
    const role = await w.role(name, { ...spec, ...EVERYTHING }, { token: (await newToken(EVERYTHING)).secret });
    const { secret: token, expireTime } = await succeeds(w.login(name, issuer.jwt()));
    await refused(server.call("AdminService/CreateToken", { ...EVERYTHING, lifetime: "901s" }, { token }), "permission_denied", "SCOPE_TOO_WIDE");
    await refused(w.create(name, { ...spec, ...EVERYTHING }, { token, replace: true }), "unauthenticated", "TOKEN_INVALID");
    const child = await newToken(EVERYTHING, token);
    const inner = await w.role(`${name}-inner`, { ...spec, tokenLifetime: "43200s" }, { token });
    const innerLogin = await succeeds(w.login(inner.name, issuer.jwt()));
    assert.deepEqual([child.token, inner, innerLogin].map((each) => each.expireTime), Array(3).fill(expireTime));
    await call("AdminService/CreateTicket", { username: name }, token);
    await call("DeviceService/CreatePairingCode", { id: name }, token);
    const handedOut = () => site.select("SELECT maker FROM tickets UNION ALL SELECT maker FROM pairing_slots");
    assert.deepEqual(handedOut(), [role.id, role.id]);

    await end({ role, token, child: child.secret });
    for (const each of [token, child.secret, innerLogin.secret]) await w.hasEnded(each);
    await w.isRefused(inner.name, issuer.jwt());
    assert.deepEqual(handedOut(), []);
  }
});

test("many logins store nothing, add few entries, and each signature still names its subject", async () => {
  await w.role("many", { ...spec, claims: [{ name: "sub", prefixes: ["system:serviceaccount:prod:"] }] });
  const tokens = () => site.select("SELECT COUNT(*) FROM api_tokens");
  const entries = async () => (await call("AdminService/ListAuditEntries", { subject: "many", actionPrefix: "workload.login" })).entries;
  const before = tokens();
  await Promise.all(Array.from({ length: 20 }, () => w.token("many", issuer.jwt({ jti: "first" }))));
  assert.deepEqual((await entries()).map(({ actor, detail }) => [actor, detail]), [[`workload:many:${SUBJECT}`, 'from 127.0.0.1, jti "first"']]);

  await Promise.all(Array.from({ length: 120 }, (_, i) => w.token("many", issuer.jwt({ sub: `${SUBJECT}-${i}` }))));
  assert.equal((await entries()).length, 100);
  assert.deepEqual(tokens(), before);
  await succeeds(w.signWith(await w.token("many", issuer.jwt({ sub: `${SUBJECT}-"last"` }))));
  const log = readFileSync(join(site.dataDir, "signing.log"), "utf8");
  assert.ok(log.includes(JSON.stringify(`workload:many:${SUBJECT}-"last"`)));
  const { key } = JSON.parse(log.trim().split("\n").at(-1));
  const usesBy = async (actor) => (await call("KeyUseService/ListKeyUses", { key, actor })).uses.length;
  const actors = ["workload:many", "workload:many:*", `workload:many:${SUBJECT}-"last"`, "workload:man", `workload:many:${SUBJECT}`];
  assert.deepEqual(await Promise.all(actors.map(usesBy)), [1, 1, 1, 0, 0]);

  await Promise.all(Array.from({ length: 150 }, () => w.isRefused("many", "not a JWT")));
  assert.ok(server.log().match(/refused a workload's login/g).length <= 120);
});

test("another replica takes a token at once, and hears of the role's end", { skip: !postgres && "needs PostgreSQL" }, async (t) => {
  const flags = ["--master-key-file", site.path("master.key")];
  const replica = await startServer({ database: site.database, adminTokenFile: site.path("admin-token"), flags });
  t.after(() => replica.stop());
  const other = await workloadsOn(replica);
  await w.role("shared", spec);
  const token = await w.token("shared", issuer.jwt());
  await succeeds(other.signWith(token));
  await succeeds(w.signWith(await other.token("shared", issuer.jwt())));
  await call("WorkloadService/DeleteRole", { name: "shared" });
  await until(async () => (await other.signWith(token)).status === 401);
});

test("a new master key ends the tokens, which the old one could forge, and keeps the roles", async (t) => {
  const own = newSite();
  let running = await own.start();
  t.after(() => running.stop());
  let on = await workloadsOn(running);
  await on.role("pod", spec);
  const token = await on.token("pod", issuer.jwt());
  await running.stop();
  const flags = ["--master-key-file", newFile()];
  await own.does("rotate-master-key", flags[1]);
  running = await own.start(flags);
  on = await workloadsOn(running);
  if (postgres) {
    await succeeds(on.signWith(token));
    await own.does("finish-rotation", ...flags);
    await until(async () => (await on.signWith(token)).status !== 200);
  }
  await on.hasEnded(token);
  await succeeds(on.signWith(await on.token("pod", issuer.jwt())));
});

test("a role survives a restart; a restore and a leak hold it; an edit breaks it", async () => {
  const serve = async (where, use) => {
    const running = await where.start();
    try {
      return await use(await workloadsOn(running), cliFor(running));
    } finally {
      await running.stop();
    }
  };
  const first = newSite();
  const token = await serve(first, async (on) => {
    await on.role("pod", spec);
    await on.role("maker", { ...spec, actions: ["workloads.create"] });
    return on.token("pod", issuer.jwt());
  });
  const backup = newFile();
  await first.does("backup", backup);
  const { held } = await first.does("reset-admin-token");
  assert.deepEqual(held.map(({ description }) => description), ["workload role maker"]);
  await serve(first, (on) => succeeds(on.signWith(token)));
  await first.does("reset-admin-token", "--leaked");
  await serve(first, async (on) => {
    await on.hasEnded(token, "TOKEN_HELD");
    await on.isRefused("pod", issuer.jwt());
  });

  const restored = newSite({ masterKey: first.masterKey });
  await restored.does("restore", backup);
  await serve(restored, async (on, cli) => {
    await on.hasEnded(token, "TOKEN_HELD");
    await on.isRefused("pod", issuer.jwt());
    assert.match(await cli.output("workload list"), /pod +held/);
    for (const kind of ["tokens", "keys"]) await cli.output(`held confirm ${kind} --all`);
    await on.hasEnded(token);
    await succeeds(on.signWith(await on.token("pod", issuer.jwt())));
  });

  restored.edit("UPDATE workload_roles SET sealed = (SELECT sealed FROM workload_roles WHERE name = 'maker') WHERE name = 'pod'");
  await serve(restored, (on) => refused(on.login("pod", issuer.jwt()), "data_loss", "STORED_DATA_CORRUPT"));
});

test("a flood of users' logins leaves workloads their own rate", async (t) => {
  const limited = await startServer({ flags: ["--limits-address-login-burst=3", "--limits-address-logins-per-second=1"] });
  t.after(() => limited.stop());
  const flood = async (method, request) => {
    const replies = await Promise.all(Array.from({ length: 30 }, () => limited.call(method, request, { token: null })));
    return replies.filter(({ body }) => body.code !== "resource_exhausted").length;
  };
  assert.ok((await flood("PasswordService/StartLogin", { username: "ada" })) < 30);
  const admitted = await flood("WorkloadService/Login", { role: "none", jwt: "x" });
  assert.ok(admitted >= 3 && admitted < 30, `${admitted}`);
});
