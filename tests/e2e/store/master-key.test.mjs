// Runs: e2e, postgres, sanitizers
// curvetd rotate-master-key and finish-rotation.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { refused, succeeds } from "../support/calls.mjs";
import { populate, serve, useAll } from "../support/every-row.mjs";
import { startLink } from "../support/link.mjs";
import { newFile, newSite } from "../support/operations.mjs";
import { createKey, sign, until } from "../support/replicas.mjs";
import { fileWith, run } from "../support/run.mjs";
import { postgres, program, scratchDir, startServer } from "../support/server.mjs";

const hex = (column) => (postgres ? `encode(${column}, 'hex')` : `hex(${column})`);
const blob = (digits) => (postgres ? `'\\x${digits}'` : `X'${digits}'`);

/** The versions of the keyring that are stored, or that any stored value was written with. */
function versionsInUse(site) {
  const columns = site.select(
    postgres
      ? "SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = 'public'"
      : "SELECT t.name || '.' || c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'",
  );
  const headers = columns
    .filter((column) => /\.(tag|sealed)$/.test(column))
    .map((column) => `SELECT ${hex(`substr(${column}, 2, 4)`)} FROM ${column.split(".")[0]}`);
  const found = [...site.select(headers.join(" UNION ")), ...site.select("SELECT version FROM keyring")];
  return [...new Set(found.map(Number))].sort();
}

async function rotate(site, newKey) {
  await site.does("rotate-master-key", newKey);
  if (postgres) await site.does("finish-rotation", "--master-key-file", newKey);
}

test("after a rotation the old master key opens nothing, and forges nothing", async (t) => {
  const site = newSite();
  const fleet = await serve(t, site);
  const made = await populate(fleet, "kept");
  // More than one step's rows.
  await Promise.all(Array.from({ length: 210 }, (_, i) => succeeds(createKey(fleet.server, `key-${i}`))));
  await fleet.stop();
  const [oldTag] = site.select(`SELECT ${hex("tag")} FROM keys WHERE name = 'key-0'`);
  const [backup, newKey] = [newFile(), newFile()];
  await site.does("backup", backup);
  await site.refuses(["rotate-master-key", site.path("master.key")], /that is in use, so this rotation may be done already/);
  for (const command of ["cat k1", `cat ${site.path("master.key")}`, site.path("get-key|head")]) {
    await site.refuses(["rotate-master-key", command], /looks like a command/);
  }
  await site.refuses(["rotate-master-key", fileWith("too short")], /is not a master key/);
  await site.refuses(["rotate-master-key", `${newFile()}/absent/key`], /cannot open/);
  const { rows } = await site.does("check");

  await rotate(site, newKey);
  await rotate(site, newKey);
  assert.deepEqual(versionsInUse(site), [2]);
  const withNewKey = ["--master-key-file", newKey];
  assert.deepEqual((await site.does("check", ...withNewKey)).rows, { ...rows, audit: rows.audit + 3 });
  await assert.rejects(site.start(), /is not the master key of this database/);
  await site.refuses(["rotate-master-key", newFile()], /master\.key is not the master key of this database/);

  site.edit(`UPDATE keys SET tag = ${blob(oldTag)} WHERE name = 'key-0'`);
  const after = await serve(t, site, withNewKey);
  await useAll(after, made);
  await succeeds(after.server.call("SessionService/Refresh", { refreshToken: made.session.refreshToken }));
  await refused(sign(after.server, "key-0"), "data_loss", "STORED_DATA_CORRUPT");
  await newSite({ masterKey: site.masterKey }).does("restore", backup);
});

test("a rotation that stops halfway loses nothing, and can be finished", async () => {
  const site = newSite();
  let server = await site.start();
  for (const name of ["sound", "damaged"]) await succeeds(createKey(server, name));
  await server.stop();
  const newKey = newFile();
  const withNewKey = ["--master-key-file", newKey];
  const setExportable = (flag) => site.edit(`UPDATE keys SET exportable = ${flag} WHERE name = 'damaged'`);
  setExportable(1);
  await assert.rejects(rotate(site, newKey), /1 damaged row/);
  assert.deepEqual(versionsInUse(site), [1, 2]);

  server = await site.start(withNewKey);
  assert.match(server.log(), /not shut out until `curvetd finish-rotation`/);
  await succeeds(sign(server, "sound"));
  await refused(sign(server, "damaged"), "data_loss", "STORED_DATA_CORRUPT");
  await server.stop();

  setExportable(0);
  await site.does("finish-rotation", ...withNewKey);
  assert.deepEqual(versionsInUse(site), [2]);
  server = await site.start(withNewKey);
  await succeeds(sign(server, "damaged"));
  await server.stop();
});

test("a master key that would be lost is refused", async () => {
  const site = newSite();
  const listen = ["grpc", "http", "metrics"].map((port) => `--${port}-listen=127.0.0.1:0`);
  const expectRefused = async (words) => {
    const key = "$(openssl rand -hex 32)";
    const deleted = `f=$(mktemp); echo ${key} >$f; exec <$f; rm $f`;
    for (const script of [`echo ${key} | "$@"`, `"$@" <<<${key}`, `${deleted}; "$@"`]) {
      const { code, stderr } = await run("bash", ["-c", script, "", program("curvetd"), ...words, ...site.flags]);
      assert.match(stderr, /\/dev\/stdin is not a file that lasts/);
      assert.equal(code, 1);
    }
  };
  await expectRefused([...listen, "--master-key-file", "/dev/stdin"]);
  await (await site.start()).stop();
  await expectRefused(["rotate-master-key", "/dev/stdin"]);
  await site.refuses(["rotate-master-key", "ab".repeat(32)], /^(?!.*abab).*is the secret itself/s);
  await site.refuses(["rotate-master-key", "pkcs11:token=t;object=k"], /is a URI/);
  await site.refuses(["finish-rotation"], /no rotation has begun/);
  // A key that the database has already may come from a pipe.
  const piped = ['-c', 'cat "$0" | "$@"', site.path("master.key"), program("curvetd"), "check"];
  assert.equal((await run("bash", [...piped, ...site.flags, "--master-key-file", "/dev/stdin"])).code, 0);
});

test("replicas serve through a rotation, which waits for the last of them", { skip: !postgres && "about PostgreSQL" }, async () => {
  const site = newSite();
  const old = await site.start();
  const replica = (database, keyFile) => {
    const dataDir = scratchDir();
    copyFileSync(keyFile, `${dataDir}/master.key`);
    return startServer({ dataDir, database, adminTokenFile: site.path("admin-token") });
  };
  const link = await startLink({ cluster: postgres, database: site.database });
  const cutOff = await replica(`${link.url}&application_name=far`, site.path("master.key"));
  const newKey = newFile();
  const finish = ["finish-rotation", "--master-key-file", newKey];
  await site.does("rotate-master-key", newKey);
  const renewed = await replica(site.database, newKey);
  await succeeds(createKey(renewed, "by-new"));
  await succeeds(sign(old, "by-new"));
  await succeeds(createKey(old, "by-old"));
  await site.refuses(finish, /still runs on the old master key/);
  await old.stop();
  await site.refuses(finish, /still runs on the old master key/);

  // One that PostgreSQL has lost sight of cannot be waited for, and must write nothing afterwards.
  process.kill(cutOff.pid, "SIGSTOP");
  const sessions = "FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'far%'";
  await until(() => site.select(`SELECT pg_terminate_backend(pid) ${sessions}`).length === 0);
  let [done, count] = [false, 0];
  const write = async () => {
    while (!done) await succeeds(createKey(renewed, `meanwhile-${count++}`));
  };
  await Promise.all([site.does(...finish).finally(() => (done = true)), write()]);
  const late = createKey(cutOff, "late").catch(() => ({ status: 503 }));
  process.kill(cutOff.pid, "SIGCONT");
  assert.equal((await late).status, 503);
  assert.equal(await cutOff.exitCode(), 1);

  await succeeds(createKey(renewed, "after"));
  await succeeds(sign(renewed, "by-old"));
  assert.deepEqual(versionsInUse(site), [2]);
  assert.equal((await site.does("check", "--master-key-file", newKey)).rows.keys, count + 3);
  assert.notEqual(readFileSync(newKey, "utf8").trim(), site.masterKey);
  await renewed.stop();
});
