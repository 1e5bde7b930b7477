// Runs: e2e, postgres, sanitizers
// curvetd backup, restore, check, start-epoch and reset-admin-token.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { logIn, passwordCall, refused, succeeds } from "../support/calls.mjs";
import {
  confirmAll,
  deviceOf,
  PASSWORD,
  pinLogIn,
  populate,
  serve,
  sign,
  useAll,
} from "../support/every-row.mjs";
import { newFile, newSite } from "../support/operations.mjs";
import { fileWith, run } from "../support/run.mjs";
import { postgres, program } from "../support/server.mjs";
import { eventually } from "../support/wire.mjs";

const listKeys = (server, token) => server.call("KeyService/ListKeys", {}, { token });

test("a restore holds what was revoked after the backup, until the rest is confirmed", async (t) => {
  const site = newSite();
  const before = await serve(t, site);
  const kept = await populate(before, "kept");
  const stolen = await populate(before, "stolen");
  const backup = newFile();
  await site.does("backup", backup);
  await before.cli.output(`token revoke ${stolen.tokenId}`);
  await before.cli.output("key disable stolen");
  await before.cli.output("device revoke stolen");

  assert.equal(statSync(backup).mode & 0o777, 0o600);
  assert.doesNotMatch(readFileSync(backup, "latin1"), /stolen|api_tokens/);
  const restored = newSite({ masterKey: site.masterKey });
  await restored.does("restore", backup);
  const { rows } = await restored.does("check");
  for (const table of ["flows", "tickets", "sessions", "known_clients", "page_sessions", "grants", "outbox", "former_emails"]) {
    assert.equal(rows[table], 0, table);
  }

  const after = await serve(t, restored);
  const { server, cli } = after;
  const expectHeld = async (made) => {
    await refused(sign(server, made.name, made), "unauthenticated", "TOKEN_HELD");
    await refused(sign(server, made.name), "failed_precondition", "KEY_HELD");
    await assert.rejects((await deviceOf(after, made)).run("login"));
  };
  await expectHeld(kept);
  assert.match(await cli.output("key show kept"), /state: +held since a restore/);
  assert.equal(await cli.output("held confirm users --all"), "confirmed 6");
  await assert.rejects(pinLogIn(after, kept), /held|restore/);
  await refused(listKeys(server, before.server.adminToken), "unauthenticated", "TOKEN_INVALID");
  await refused(passwordCall(server, "FinishLogin", kept.unfinished), "not_found", "FLOW_NOT_FOUND");
  await assert.rejects(after.verify(kept.session.token), /no applicable key/);
  await logIn(server, "kept", PASSWORD);

  assert.match(await cli.output("held list devices"), /^kept .*\nstolen /);
  await cli.fails("held confirm keys", "", /either IDs, or --all/);
  await cli.fails("held confirm keys --all --except stolne", "", /stolne is not held/);
  await cli.fails("held confirm keys stolen absent", "", /"absent" names nothing/);
  assert.equal(await cli.output("held confirm keys --all --except stolen"), "confirmed 7");
  assert.equal(await cli.output(`held confirm tokens ${kept.tokenId} ${kept.roleId}`), "confirmed 2");
  assert.equal(await cli.output("held confirm devices kept kept"), "confirmed 1");
  assert.equal(await cli.output("held confirm browsers --all"), "confirmed 4");
  assert.equal(await cli.output("held confirm apps --all"), "confirmed 2");
  await useAll(after, kept);
  await expectHeld(stolen);
  assert.match(await cli.output("held list keys"), /^stolen +ed25519$/);
  assert.match(await cli.output("audit --action key.confirm"), /admin +key\.confirm +kept/);

  const narrow = { token: await cli.output("token create -a held.* -p kept") };
  for (const kind of ["HELD_KIND_KEY", "HELD_KIND_API_TOKEN"]) {
    for (const method of ["ListHeld", "ConfirmHeld"]) {
      const call = server.call(`RestoreService/${method}`, { kind }, narrow);
      await refused(call, "permission_denied", "SCOPE_TOO_WIDE");
    }
  }
});

test("a backup taken amid writes is one moment, and restores to either database", async (t) => {
  const site = newSite();
  const fleet = await serve(t, site);
  const made = await populate(fleet, "first");
  const create = (name) =>
    succeeds(fleet.server.call("KeyService/CreateKey", { name, algorithm: "ed25519" }));
  // More than a page of rows, and a chunk of the file.
  let count = 0;
  const write = async (until) => {
    while (!until()) await create(`${"long".repeat(50)}/${count++}`);
  };
  await Promise.all(Array.from({ length: 16 }, () => write(() => count >= 1100)));
  const backup = newFile();
  let done = false;
  await Promise.all([site.does("backup", backup).finally(() => (done = true)), write(() => done)]);

  for (const sqlite of new Set([true, !postgres])) {
    const restored = newSite({ masterKey: site.masterKey, sqlite });
    await restored.does("restore", backup);
    const { rows } = await restored.does("check");
    assert.ok(rows.keys >= 1102 && rows.keys <= count + 2);
    const after = await serve(t, restored);
    await confirmAll(after);
    await useAll(after, made);
  }
});

test("backup and restore replace nothing, and a damaged backup restores nothing", async () => {
  const site = newSite();
  const backup = newFile();
  await site.refuses(["backup", backup], /no database at|holds no deployment/);
  await (await site.start()).stop();
  await site.refuses(["backup"], /needs a FILE/, 2);
  await site.refuses(["backup", backup, "--master-key-file", fileWith("0".repeat(64))], /not open/);
  await site.refuses(["backup", site.path("master.key")], /replaces no file/);
  await site.does("backup", "--log-level", "error", backup);
  const token = readFileSync(site.path("admin-token"));
  await site.refuses(["restore", backup], /already holds a deployment/);
  assert.deepEqual(readFileSync(site.path("admin-token")), token);
  await newSite().refuses(["restore", backup], /master key is not the one/);

  const target = newSite({ masterKey: site.masterKey });
  const bytes = readFileSync(backup);
  const frames = [];
  for (let at = 16; at < bytes.length; at += frames.at(-1).length) {
    frames.push(bytes.subarray(at, at + 4 + bytes.readUInt32BE(at)));
  }
  const joined = (list) => Buffer.concat([bytes.subarray(0, 16), ...list]);
  const flipped = (at) => bytes.map((byte, i) => (i === at ? byte ^ 1 : byte));
  const damaged = [
    ...[0, 16, 100, bytes.length - 1].map((size) => bytes.subarray(0, size)),
    ...[0, 14, 16, 50, bytes.length >> 1, bytes.length - 1].map(flipped),
    ...frames.map((_, i) => joined(frames.toSpliced(i, 1))),
    joined([frames[0], frames[2], frames[1], ...frames.slice(3)]),
  ];
  for (const contents of damaged) {
    await target.refuses(["restore", fileWith(contents)], /damaged|is not a file of/);
  }
  assert.ok(!existsSync(target.path("admin-token")));
  await target.does("restore", backup);
  await target.does("check");
});

test("check covers every table, and finds edited, swapped, inserted and missing rows", async (t) => {
  const filled = async () => {
    const site = newSite();
    const fleet = await serve(t, site);
    for (const name of ["one", "two"]) await populate(fleet, name);
    const { rows } = await site.does("check");
    await fleet.stop();
    // Only an issuer has shares. A new table belongs in populate, and in `tables` if it is protected.
    const empty = Object.keys(rows).filter((table) => rows[table] === 0);
    assert.deepEqual(empty, ["pin_shares"]);
    return site;
  };
  const faultyTables = async (site, script) => {
    site.edit(script);
    const { code, stdout, stderr } = await site.command("check");
    assert.equal(code, 1);
    const found = stderr.trim().split("\n").map(JSON.parse).slice(0, -1);
    assert.equal(JSON.parse(stdout).problems, found.length);
    return [...new Set(found.map(({ table }) => table))].sort();
  };
  // For each protected table: its protecting column, and an edit that would gain something.
  const later = "expire_time = expire_time + 1";
  const tables = {
    api_tokens: ["tag", "key_prefixes = actions"],
    applications: ["sealed", "epoch = epoch + 1"],
    browsers: ["sealed", "failures = failures - 1"],
    devices: ["tag", "subject = 'admin'"],
    flows: ["sealed", later],
    former_emails: ["tag", later],
    grants: ["sealed", "user_id = 'other'"],
    key_versions: ["sealed", "enabled = 0"],
    keys: ["tag", "exportable = 1"],
    known_clients: ["tag", later],
    outbox: ["sealed", "destination = 'other'"],
    page_sessions: ["tag", "cookie_hash = tag"],
    pairing_slots: ["sealed", "guesses = guesses - 1"],
    password_credentials: ["sealed", "ksf_passes = 1"],
    profiles: ["tag", "group_names = 'admins'"],
    report_histories: ["tag", "counters = tag"],
    requests: ["sealed", "actor = 'other'"],
    service_keys: ["sealed", "version = version + 100"],
    sessions: ["tag", "methods = 'pwd pin'"],
    tickets: ["tag", "subject = 'admin'"],
    users: ["tag", "username = username || '!'"],
    workload_roles: ["sealed", "name = name || '-renamed'"],
  };
  const forEach = (statement) => Object.entries(tables).map(statement).join(";");
  const edits = forEach(([table, [, edit]]) => `UPDATE ${table} SET ${edit}`);
  const swaps = forEach(
    ([table, [column]]) =>
      `UPDATE ${table} SET ${column} = (SELECT ${column} FROM ${table} ORDER BY 1 LIMIT 1)`,
  );
  assert.deepEqual(await faultyTables(await filled(), edits), Object.keys(tables));
  assert.deepEqual(await faultyTables(await filled(), swaps), Object.keys(tables));

  const site = await filled();
  const expected = [];
  for (const [table, script] of [
    [
      "api_tokens",
      "INSERT INTO api_tokens SELECT 'mine', tag, description, actions, key_prefixes, epoch, " +
        "create_time, NULL, NULL, tag, maker FROM api_tokens WHERE id = 'admin'",
    ],
    ["audit", "DELETE FROM audit WHERE sequence = 3"],
    ["device_public_keys", "UPDATE device_public_keys SET device_id = 'nobody'"],
    ["key_versions", "DELETE FROM key_versions WHERE version = 2"],
    ["service_keys", "DELETE FROM service_keys WHERE purpose = 'opaque'"],
    ["users", "INSERT INTO users SELECT 'me', 'me', 1, create_time, tag, 0, '', '', NULL FROM users LIMIT 1"],
  ]) {
    expected.push(table);
    assert.deepEqual(await faultyTables(site, script), expected);
  }
  site.edit("UPDATE deployment SET epoch = 2");
  await site.refuses(["check"], /a row of deployment is damaged/);
});

test("the master key resets the admin token, and starts an epoch", async () => {
  const site = newSite();
  let server = await site.start();
  const lost = server.adminToken;
  await succeeds(server.call("KeyService/CreateKey", { name: "key", algorithm: "ed25519" }));
  if (!postgres) await site.refuses(["reset-admin-token"], /in use by another curvetd/);
  await server.stop();
  const wrongKey = ["--master-key-file", fileWith("0".repeat(64))];
  await site.refuses(["reset-admin-token", ...wrongKey], /master key does not open/);
  assert.equal(readFileSync(site.path("admin-token"), "utf8").trim(), lost);

  await site.does("reset-admin-token");
  server = await site.start();
  await refused(listKeys(server, lost), "unauthenticated", "TOKEN_INVALID");
  await succeeds(sign(server, "key"));
  await server.stop();

  await site.does("start-epoch");
  server = await site.start();
  await refused(sign(server, "key"), "failed_precondition", "KEY_HELD");
  await server.stop();
});

test("only a token that may confirm a held key ends the hold by enabling or disabling it", async (t) => {
  const site = newSite();
  const before = await site.start();
  await succeeds(before.call("KeyService/CreateKey", { name: "key", algorithm: "ed25519" }));
  await before.stop();
  await site.does("start-epoch");

  const server = await site.start();
  t.after(() => server.stop());
  const callerWith = async (actions, prefix) => {
    const { secret } = await succeeds(server.call("AdminService/CreateToken", { actions, keyPrefixes: [prefix] }));
    return (method) => server.call(`KeyService/${method}`, { name: "key" }, { token: secret });
  };
  for (const call of [await callerWith(["keys.*"], ""), await callerWith(["*"], "k")]) {
    await refused(call("EnableKey"), "failed_precondition", "KEY_HELD");
    await succeeds(call("DisableKey"));
    await refused(sign(server, "key"), "failed_precondition", "KEY_DISABLED");
    await refused(call("EnableKey"), "failed_precondition", "KEY_HELD");
  }
  const confirmer = await callerWith(["keys.enable", "held.confirm"], "");
  await succeeds(confirmer("EnableKey"));
  await succeeds(sign(server, "key"));
});

test("a confirmed key that was deleted at the backup can still be undeleted", async () => {
  const site = newSite();
  let server = await site.start(["--limits-key-recovery-period=2s"]);
  const names = ["confirmed", "enabled"];
  for (const name of names) {
    await succeeds(server.call("KeyService/CreateKey", { name, algorithm: "ed25519" }));
    await succeeds(server.call("KeyService/DeleteKey", { name }));
  }
  await server.stop("SIGKILL");
  await site.does("start-epoch");
  await sleep(2000);

  server = await site.start();
  await succeeds(server.call("RestoreService/ConfirmHeld", { kind: "HELD_KIND_KEY", ids: ["confirmed"] }));
  await succeeds(server.call("KeyService/EnableKey", { name: "enabled" }));
  for (const name of names) {
    const { key } = await succeeds(server.call("KeyService/GetKey", { name }));
    assert.ok(Date.parse(key.destroyTime) > Date.now() + 6 * 86_400_000, name);
    await succeeds(server.call("KeyService/UndeleteKey", { name }));
    await succeeds(sign(server, name));
  }
  await server.stop();
});

test("the admin token is never the master key, and replaces only a token", async () => {
  const site = newSite();
  const tokenIn = (file) => ["--admin-token-file", file];
  for (const file of [site.path("master.key"), fileWith(site.masterKey)]) {
    await assert.rejects(site.start(tokenIn(file)), /holds the master key/);
  }
  // As a token of the operator's own making, it would pass for a key.
  writeFileSync(site.path("admin-token"), "a".repeat(64));
  await (await site.start()).stop();
  await site.refuses(["rotate-master-key", site.path("admin-token")], /holds the master key/);

  const backup = newFile();
  await site.does("backup", backup);
  for (const command of ["reset-admin-token", "start-epoch"]) {
    await site.refuses([command, ...tokenIn(site.path("master.key"))], /holds the master key/);
    for (const file of [backup, site.dataDir]) {
      await site.refuses([command, ...tokenIn(file)], /is not a token's file/);
    }
  }
  const server = await site.start();
  const quoted = fileWith(`"${server.adminToken}"\n`);
  const listed = await run(program("curvet"), ["--data-dir", site.dataDir, "--token-file", quoted, "key", "list"]);
  assert.equal(listed.code, 0, listed.stderr);
  await server.stop();
});

test("of backups that race for one name one is kept, and no other file is touched", async () => {
  const site = newSite();
  await (await site.start()).stop();
  const backup = newFile();
  writeFileSync(`${backup}.new`, "the operator's");
  const runs = await Promise.all([1, 2, 3, 4].map(() => site.command("backup", backup)));
  assert.deepEqual(runs.map(({ code }) => code).sort(), [0, 1, 1, 1]);
  assert.deepEqual(readdirSync(dirname(backup)).sort(), ["file", "file.new"]);
  await newSite({ masterKey: site.masterKey }).does("restore", backup);
});

test("a replica follows a token reset and outlives a rotation", { skip: !postgres && "about PostgreSQL" }, async (t) => {
  const site = newSite();
  const server = await site.start();
  t.after(() => server.stop());
  await succeeds(listKeys(server, server.adminToken));
  await site.does("reset-admin-token");
  await eventually(async () => (await listKeys(server, server.adminToken)).status === 401);

  const newKey = newFile();
  await site.does("rotate-master-key", newKey);
  const token = readFileSync(site.path("admin-token"), "utf8").trim();
  const key = { name: "later", algorithm: "ed25519" };
  await succeeds(server.call("KeyService/CreateKey", key, { token }));
  assert.equal((await site.does("check", "--master-key-file", newKey)).rows.keys, 1);
});

const onPostgres = { skip: !postgres && "about PostgreSQL", timeout: 60_000 };

test("a replica that was left running exits in the next epoch, to be restarted", onPostgres, async (t) => {
  const site = newSite();
  const left = await site.start();
  await succeeds(left.call("KeyService/CreateKey", { name: "held", algorithm: "ed25519" }));
  await succeeds(sign(left, "held"));
  await site.does("start-epoch");
  assert.equal(await left.exitCode(), 1);
  assert.match(left.log().trim().split("\n").at(-1), /"stopped".*entered a new epoch/);

  const restarted = await site.start();
  t.after(() => restarted.stop());
  await refused(sign(restarted, "held"), "failed_precondition", "KEY_HELD");
  await site.does("check");
});
