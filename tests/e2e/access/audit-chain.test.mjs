// Runs: e2e, postgres, sanitizers
import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { succeeds } from "../support/calls.mjs";
import { newFile, newSite, releasedSite } from "../support/operations.mjs";
import { createDatabase } from "../support/postgres.mjs";
import { createKey, sign, until } from "../support/replicas.mjs";
import { cliFor, fileWith, run, savedForms } from "../support/run.mjs";
import { postgres, program, startServer } from "../support/server.mjs";

const numberOf = (site, condition) => Number(site.select(`SELECT MAX(sequence) FROM audit WHERE ${condition}`)[0]);
const verify = (server, flags = "") => cliFor(server).output(`audit verify ${flags}`.trim());
const fails = (server, text, flags = "") => cliFor(server).fails(`audit verify ${flags}`.trim(), "", text, 1);

/** Runs `work` on a server of the site, whose mark is out of the way. */
async function serving(site, work, flags) {
  rmSync(site.path("mark"), { force: true });
  const server = await site.start(flags);
  try {
    await work(server);
  } finally {
    await server.stop();
  }
}

test("verify names an entry that was edited, removed, copied or moved, and a log that was cut off", async () => {
  const site = newSite();
  const checkpoint = newFile();
  await serving(site, async (server) => {
    for (const name of "abcdef") {
      await succeeds(createKey(server, name));
      await succeeds(server.call("AuditService/VerifyAuditLog", {})); // The server then has read it.
    }
    assert.match(await verify(server, `--save ${checkpoint}`), /audit log: \d+ entries, valid/);
    const cli = cliFor(server);
    for (const form of savedForms(readFileSync(checkpoint, "utf8"))) await verify(server, `--checkpoint ${fileWith(form)}`);
    await cli.fails(`audit verify --save ${checkpoint}`, "", /exists/);
    await cli.fails(`audit verify --checkpoint ${fileWith("{}")}`, "", /is not a checkpoint/);
    await cli.fails(`audit verify --checkpoint ${newFile()}`, "", /No such file.*make the first with --save alone/);
  });
  const kept = readFileSync(checkpoint, "utf8");
  const [c, last] = [numberOf(site, "subject = 'c'"), numberOf(site, "TRUE")];
  site.edit("CREATE TABLE whole AS SELECT * FROM audit; CREATE TABLE ends AS SELECT * FROM audit_ends");
  const rest = "create_time, actor, action, subject, detail, proof FROM whole";
  for (const [script, text] of [
    [`UPDATE audit SET actor = 'other' WHERE sequence = ${c}`, `entry ${c}: edited`],
    [`DELETE FROM audit WHERE sequence = ${c}`, `entry ${c}: removed`],
    [`INSERT INTO audit SELECT ${last + 1}, ${rest} WHERE sequence = ${c}`, `entry ${last + 1}: copied`],
    [
      `DELETE FROM audit WHERE subject IN ('c', 'd');
       INSERT INTO audit SELECT ${2 * c + 1} - sequence, ${rest} WHERE subject IN ('c', 'd')`,
      `entry ${c}: moved`,
    ],
    [`DELETE FROM audit WHERE sequence >= ${last - 1}`, `entries ${last - 1} to ${last}: cut off`],
    // As if by retention, and as if they were from before the chain.
    [
      `DELETE FROM audit WHERE sequence <= ${c};
       INSERT INTO audit VALUES (${last + 1}, 1, 'curvetd', 'audit.prune', '${c}', '', '');
       INSERT INTO audit_ends SELECT 'start', ${c}, link, mac FROM ends`,
      `entries 1 to ${c}: removed`,
    ],
    ["UPDATE audit SET proof = ''; DELETE FROM audit_ends; DELETE FROM service_keys WHERE purpose = 'audit'", `entries 1 to ${last}: edited`],
  ]) {
    site.edit(`DELETE FROM audit; INSERT INTO audit SELECT * FROM whole;
               DELETE FROM audit_ends; INSERT INTO audit_ends SELECT * FROM ends; ${script}`);
    await serving(site, (server) => fails(server, new RegExp(text), `--checkpoint ${checkpoint} --save ${checkpoint}`));
  }
  assert.equal(readFileSync(checkpoint, "utf8"), kept);
  site.edit("DELETE FROM service_keys WHERE purpose = 'audit'; UPDATE deployment SET audit_chain = ''");
  await assert.rejects(site.start(), /a row of deployment is damaged/);
});

test("one checkpoint file serves the signing log too", async () => {
  const site = newSite();
  const checkpoint = newFile();
  const files = ["signing.log", "signing.chain"].map(site.path);
  await serving(site, (server) => succeeds(createKey(server, "key")));
  const earlier = files.map((path) => readFileSync(path));
  await serving(site, async (server) => {
    await succeeds(sign(server, "key"));
    await verify(server, `--save ${checkpoint}`);
  });
  files.forEach((path, i) => writeFileSync(path, earlier[i]));
  await serving(site, (server) => fails(server, /entries, valid.*signing log is NOT valid/s, `--checkpoint ${checkpoint}`));
});

test("a signing log that was not seen does not pass, until it is named as gone", async () => {
  const site = newSite();
  const checkpoint = newFile();
  await serving(site, async (server) => {
    await succeeds(createKey(server, "key"));
    await succeeds(sign(server, "key"));
    await verify(server, `--save ${checkpoint}`);
  });
  const kept = readFileSync(checkpoint, "utf8");
  const [{ log }] = JSON.parse(kept).signingLogs;
  const flags = `--checkpoint ${checkpoint} --save ${checkpoint}`;
  const unseen = new RegExp(`did NOT see signing log ${log}.*--gone ${log}\\n[^]*could NOT check`);
  for (const name of ["signing.log", "signing.chain"]) rmSync(site.path(name));
  await serving(site, async (server) => {
    const cli = cliFor(server);
    for (const more of [flags, `--save ${newFile()}`, "--gone 00000000"]) await cli.fails(`audit verify ${more}`, "", unseen);
    await cli.fails("--json audit verify", "", /^\{\s*"valid": ?false/);
    assert.equal(readFileSync(checkpoint, "utf8"), kept);
    assert.match(await verify(server, `${flags} --gone 00000000 --gone ${log}`), /known to be gone[^]*that were seen are valid/);
    assert.equal(JSON.parse(readFileSync(checkpoint, "utf8")).signingLogs.length, 2);
    assert.match(await cli.output("key uses key"), /\nincomplete/);
    assert.match(await cli.output(`key uses key --gone ${log}`), /known to be gone[^]*\nno such use$/);
  });
  // The checkpoint still knows of a log that the database has forgotten.
  site.edit(`DELETE FROM service_keys WHERE purpose = 'signing-log-replicas' AND version = ${parseInt(log, 16)}`);
  await serving(site, (server) => cliFor(server).fails(`audit verify ${flags}`, "", unseen));
});

test("a log whose end was cut stops the next start, and fails after start-epoch", { skip: postgres && "a replica serves" }, async () => {
  const site = newSite();
  await serving(site, (server) => succeeds(createKey(server, "key")));
  site.edit(`DELETE FROM audit WHERE sequence = ${numberOf(site, "TRUE")}`);
  await assert.rejects(site.start(), /older than/);
  await site.does("start-epoch");
  const server = await site.start();
  await fails(server, /audit log: \d+ entries, NOT VALID/).finally(() => server.stop());
});

test("erasure and retention leave the chain valid, and neither covers up an edit", async () => {
  const site = newSite();
  const checkpoint = newFile();
  const flags = `--checkpoint ${checkpoint} --save ${checkpoint}`;
  await serving(site, async (server) => {
    const cli = cliFor(server);
    for (const username of ["ada", "bob", "eve"]) {
      await succeeds(server.call("AdminService/CreateTicket", { username }));
      await succeeds(server.call("AdminService/UpdateUser", { username, create: true }));
    }
    await verify(server, `--save ${checkpoint}`);
    await cli.output("user erase ada");
    assert.doesNotMatch(await cli.output("audit"), /\bada\b/);
    await verify(server, flags);

    const [bob, eve] = ["bob", "eve"].map((name) => numberOf(site, `detail = '${name}'`));
    site.edit(`UPDATE audit SET detail = '' WHERE sequence = ${eve}; UPDATE audit SET actor = 'other' WHERE sequence = ${bob}`);
    await cli.output("user erase bob");
    assert.doesNotMatch(await cli.output("audit"), /\bbob\b/);
    await fails(server, new RegExp(`entry ${bob}: edited.*\n.*entry ${eve}: edited`));
  });
  const last = numberOf(site, "TRUE");
  await serving(
    site,
    async (server) => {
      await succeeds(createKey(server, "later"));
      await until(() => numberOf(site, "sequence = (SELECT MIN(sequence) FROM audit)") > last);
      // To a checkpoint that is younger than the retention, this is an old branch of the log put in its place.
      const { auditLog } = JSON.parse(readFileSync(checkpoint, "utf8"));
      const young = { ...auditLog, time: new Date(Date.parse(auditLog.time) + 3_600_000) };
      await fails(server, new RegExp(`entries ${young.sequence} to \\d+: removed`), `--checkpoint ${fileWith(JSON.stringify({ auditLog: young }))}`);
      assert.match(await verify(server, flags), /valid\n.*retention has deleted.*\n.*could not be compared/);
    },
    ["--limits-audit-retention=1s"],
  );
});

test("the first release's entries verify, through maintenance commands, a new master key and a restore", async () => {
  const { site } = releasedSite();
  const before = numberOf(site, "TRUE");
  const [checkpoint, backup, newKey] = [newFile(), newFile(), newFile()];
  const key = ["--master-key-file", newKey];
  await site.does("rotate-master-key", newKey);
  await site.does("reset-admin-token", "--leaked", ...key);
  await site.does("start-epoch", ...key);
  let server = await site.start(key);
  assert.match(await verify(server, `--save ${checkpoint}`), new RegExp(`up to ${before} are from before the chain`));
  await site.does("backup", backup, ...key);
  await server.stop();

  const check = async (start) => {
    server = await start;
    await succeeds(createKey(server, "after"));
    const { auditLog } = JSON.parse(await cliFor(server).output(`--json audit verify --checkpoint ${checkpoint}`));
    assert.deepEqual(auditLog.problems, []);
    await server.stop();
  };
  const restored = newSite({ masterKey: readFileSync(newKey) });
  await restored.does("restore", backup);
  for (const name of readdirSync(site.dataDir).filter((name) => name.startsWith("signing"))) {
    copyFileSync(site.path(name), restored.path(name));
  }
  await check(restored.start());
  await serving(newSite(), (other) => fails(other, /another deployment's/, `--checkpoint ${checkpoint}`));
  if (!postgres) return;
  const database = createDatabase(postgres);
  await run(program("curvetd"), ["move-to-postgresql", "--data-dir", site.dataDir, "--database", database, ...key]);
  await check(startServer({ dataDir: site.dataDir, database, flags: key }));
});

test("what two replicas write at once verifies at either, in pages", { skip: !postgres && "needs PostgreSQL" }, async (t) => {
  const site = newSite();
  const first = await site.start();
  t.after(() => first.stop());
  const files = ["--master-key-file", site.path("master.key")];
  const second = await startServer({ database: site.database, flags: files, adminTokenFile: site.path("admin-token") });
  t.after(() => second.stop());
  await Promise.all(
    [first, second, first, second].map(async (server, lane) => {
      for (let i = 0; i < 40; i++) await succeeds(createKey(server, `${lane}-${i}`));
    }),
  );
  for (const server of [first, second]) {
    let [pageToken, entries] = ["", 0];
    do {
      const page = await succeeds(server.call("AuditService/VerifyAuditLog", { pageToken, pageSize: 17 }));
      assert.deepEqual(page.problems, []);
      [pageToken, entries] = [page.nextPageToken, entries + Number(page.entries)];
    } while (pageToken);
    assert.equal(entries, numberOf(site, "TRUE"));
  }
});
