// Runs: own-cluster
// The commands that work on a whole database outlast the time limits of a replica.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { startLink } from "../support/link.mjs";
import { newFile, newSite } from "../support/operations.mjs";
import { createCluster, createDatabase, newMasterKey, psql } from "../support/postgres.mjs";
import { until } from "../support/replicas.mjs";
import { fileWith, run, succeeds } from "../support/run.mjs";
import { program, scratchDir, startServer } from "../support/server.mjs";

const cluster = createCluster();

test("backup and check wait for a slow statement, and restore for a slow file", async () => {
  const [database, empty] = [createDatabase(cluster), createDatabase(cluster)];
  const key = ["--master-key-file", fileWith(newMasterKey())];
  await (await startServer({ database, flags: key })).stop();
  const dir = scratchDir();
  const flags = (url) => ["--data-dir", dir, "--database", url, ...key];
  const curvetd = (...words) => succeeds(program("curvetd"), [...words, ...flags(database)]);
  await curvetd("backup", `${dir}/first`);

  const lock = run("psql", ["-X", "-d", database, "-c", "LOCK users; SELECT pg_sleep(6.5)"]);
  await until(() => psql(database, "SELECT 1 FROM pg_locks WHERE mode = 'AccessExclusiveLock'"));
  const slowly = '(head -c -1 "$0"; sleep 6.5; tail -c 1 "$0") | "$@"';
  const restore = [program("curvetd"), "restore", "/dev/stdin", ...flags(empty)];
  await Promise.all([
    curvetd("check"),
    curvetd("backup", `${dir}/second`),
    succeeds("sh", ["-c", slowly, `${dir}/first`, ...restore]),
  ]);
  assert.equal((await lock).code, 0);
  assert.equal(readFileSync(`${dir}/second`).length, readFileSync(`${dir}/first`).length);
});

test("restore and the move send many rows in a round trip", async () => {
  const rows = 5001;
  const site = newSite({ sqlite: true });
  await (await site.start()).stop();
  site.edit(`
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})
    INSERT INTO audit SELECT (SELECT MAX(sequence) FROM audit) + i, i, 'admin', 'filler', i, '', '' FROM n`);
  const backup = newFile();
  await site.does("backup", backup);

  for (const command of [["restore", backup], ["move-to-postgresql"]]) {
    const database = createDatabase(cluster);
    const link = await startLink({ cluster, database });
    const flags = ["--data-dir", site.dataDir, "--database", link.url];
    await succeeds(program("curvetd"), [...command, ...flags]);
    const copied = "SELECT COUNT(*) FROM audit WHERE action = 'filler' AND subject = create_time::text";
    assert.equal(psql(database, copied), String(rows));
    assert.ok(link.trips < rows / 10, `${command[0]} took ${link.trips} round trips`);
  }
});
