// Runs: e2e, postgres, sanitizers
// The logs' growth, their retention, and the room that is kept for the database.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { refused, succeeds } from "../support/calls.mjs";
import { newToken } from "../support/heavy.mjs";
import { newFile, newSite } from "../support/operations.mjs";
import { createKey, sign, until } from "../support/replicas.mjs";
import { run } from "../support/run.mjs";
import { postgres, program, scratchDir, startServer } from "../support/server.mjs";

const OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"];
const noMounts = spawnSync(OWN_MOUNTS[0], [...OWN_MOUNTS.slice(1), "true"]).status !== 0;
const onlySqlite = { skip: (postgres && "about SQLite") || (noMounts && "user namespaces are not allowed") };
/** A command that runs its arguments after `script`, with mounts of its own. */
const after = (script) => [...OWN_MOUNTS, "sh", "-ec", `${script}; exec "$@"`, "sh"];

const archivesOf = (site) => readdirSync(site.dataDir).filter((name) => name.startsWith("signing-2")).sort();
const metric = async (server, name) =>
  Number((await (await fetch(`http://${server.metrics}/metrics`)).text()).split(`\n${name} `)[1].split("\n")[0]);

test("the signing log is archived and compressed, loses no line, and is kept until retention is set", async () => {
  const site = newSite();
  let server = await site.start(["--limits-signing-log-bytes=4KiB"]);
  await succeeds(createKey(server, "key"));
  let signed = 0;
  await until(async () => {
    await Promise.all(Array.from({ length: 8 }, () => succeeds(sign(server, "key"))));
    signed += 8;
    return archivesOf(site).length >= 3;
  });
  await until(() => statSync(site.path("signing.log")).size < 4096 && archivesOf(site).every((name) => name.endsWith(".log.gz")));
  const files = [...archivesOf(site), "signing.log"].map((name) => readFileSync(site.path(name)));
  await until(async () => (await metric(server, "curvet_signing_log_bytes")) === Buffer.concat(files).length);
  await server.stop();
  const lines = [...files.slice(0, -1).map((file) => gunzipSync(file)), files.at(-1)].join("").trimEnd().split("\n");
  assert.equal(lines.filter((line) => JSON.parse(line).key === "key").length, signed);

  writeFileSync(site.path("signing-2.log.gz"), "the operator's own");
  server = await site.start(["--limits-signing-log-retention=1s"]);
  await until(() => archivesOf(site).length === 1);
  await server.stop();
  assert.deepEqual(archivesOf(site), ["signing-2.log.gz"]);
});

test("old audit entries are pruned only if asked, and check still sees a missing one", async () => {
  const site = newSite();
  const server = await site.start(["--limits-audit-retention=1s"]);
  for (const name of ["a", "b"]) await succeeds(createKey(server, name));
  const actions = async () => (await succeeds(server.call("AdminService/ListAuditEntries", {}))).entries.map(({ action }) => action);
  await until(async () => !(await actions()).includes("key.create"));
  assert.ok((await actions()).includes("audit.prune"));
  await succeeds(createKey(server, "c"));
  await succeeds(sign(server, "a"));
  await server.stop();
  await site.does("check");
  site.edit("DELETE FROM audit WHERE sequence = (SELECT MIN(sequence) FROM audit)");
  await site.refuses(["check"], /missing entries/);
});

test("signing stops at a floor of free space, and revoking goes on", onlySqlite, async (t) => {
  const dataDir = scratchDir();
  const adminTokenFile = join(scratchDir(), "token");
  const through = after(`mount -t tmpfs -o size=64m,mode=700 tmpfs ${dataDir}`);
  const server = await startServer({ dataDir, adminTokenFile, through, flags: ["--admin-token-file", adminTokenFile] });
  t.after(() => server.stop());
  await succeeds(createKey(server, "key"));
  const { token } = await newToken(server);
  await succeeds(sign(server, "key"));

  const filler = `/proc/${server.pid}/root${dataDir}/filler`;
  writeFileSync(filler, Buffer.alloc(58 << 20));
  await until(async () => (await sign(server, "key")).status !== 200);
  assert.match((await refused(sign(server, "key"), "unavailable", "AUDIT_UNAVAILABLE")).message, /free_disk_bytes/);
  await succeeds(server.call("AdminService/RevokeToken", { id: token.id }));
  await until(async () => (await metric(server, "curvet_disk_free_bytes")) < (await metric(server, "curvet_disk_floor_bytes")));
  assert.ok((await fetch(`${server.url}/readyz`)).ok, "a balancer must still send it logins");
  rmSync(filler);
  await until(async () => (await sign(server, "key")).status === 200);
});

test("check and backup work on a read-only copy, whatever state its log is in", onlySqlite, async () => {
  const site = newSite();
  const server = await site.start();
  await succeeds(createKey(server, "key"));
  async function works(dataDir) {
    const [command, ...words] = after(`mount --bind -o ro ${dataDir} ${dataDir}`);
    const does = async (...more) => {
      const { code, stdout, stderr } = await run(command, [...words, program("curvetd"), ...more, "--data-dir", dataDir]);
      assert.equal(code, 0, stderr);
      return stdout;
    };
    await does("backup", newFile());
    return JSON.parse(await does("check")).rows.keys;
  }
  assert.equal(await works(site.dataDir), 1, "beside the server");
  await succeeds(createKey(server, "in the log"));
  await server.stop("SIGKILL");
  assert.equal(await works(site.dataDir), 2, "after a crash");
  const copy = join(scratchDir(), "copy");
  mkdirSync(copy);
  cpSync(site.dataDir, copy, { recursive: true, filter: (path) => !path.endsWith("-shm") });
  assert.equal(await works(copy), 2, "without the log's index");
  await (await site.start()).stop();
  assert.equal(await works(site.dataDir), 2, "after a clean stop");
});

test("SQLite's log shrinks after a long read, even while writes go on", { skip: postgres && "about SQLite" }, async (t) => {
  const site = newSite();
  const server = await site.start();
  t.after(() => server.stop());
  const size = () => statSync(site.path("curvet.db-wal")).size;
  const hold = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('BEGIN'); db.execute('SELECT * FROM audit'); print(flush=True); input()";
  const reader = spawn("python3", ["-c", hold, site.path("curvet.db")]);
  await once(reader.stdout, "data");
  let next = 0;
  const write = () => succeeds(createKey(server, `${next++}`));
  while (size() < 10 << 20 && next < 5000) await write();
  assert.ok(size() >= 10 << 20);
  reader.stdin.end("\n");
  await until(async () => (await write(), size() <= 8 << 20));
});
