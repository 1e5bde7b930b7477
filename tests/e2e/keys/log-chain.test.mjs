// Runs: e2e, postgres, sanitizers
// The signing log's chain shows each kind of tampering, and nothing that a bad day does to it.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { appendFileSync, copyFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { succeeds } from "../support/calls.mjs";
import { newFile, newSite, releasedSite } from "../support/operations.mjs";
import { createKey, sign, until } from "../support/replicas.mjs";
import { base64 } from "../support/server.mjs";

const SMALL = ["--limits-signing-log-bytes=1KiB"];

async function lastPage(server, method, request) {
  for (let pageToken = "", uses = []; ; ) {
    const page = await succeeds(server.call(`KeyUseService/${method}`, { ...request, pageToken }));
    uses.push(...(page.uses ?? []));
    pageToken = page.nextPageToken;
    if (!pageToken) return { ...page, uses };
  }
}
const verify = async (server, request) => (await lastPage(server, "VerifySigningLog", request)).report;
const usesOf = (server, request) => lastPage(server, "ListKeyUses", { key: "key", ...request });

async function isValid(server, entries, request) {
  const report = await verify(server, request);
  assert.deepEqual([report.problems, report.valid], [[], true]);
  assert.equal(Number(report.logs.find(({ seen }) => seen).entries), entries);
  return report;
}

async function isFound(server, problem, request) {
  const report = await verify(server, request);
  assert.match(report.problems.join("\n"), problem);
  assert.equal(report.valid, false);
}

const signMany = (server, count, text = "") =>
  succeeds(server.call("SigningService/BatchSign", { requests: Array.from({ length: count }, (_, i) => ({ key: "key", message: base64(text + i) })) }));
const archivesOf = (site) => readdirSync(site.dataDir).filter((name) => name.startsWith("signing-")).sort();
const linesOf = (path) => readFileSync(path, "utf8").split("\n").slice(0, -1);
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");
const stripped = (line) => line.replace(/,"address":"[^"]*"/, "").replace(/,"message_hmac".*/, "}");

async function started(flags, site = newSite()) {
  const server = await site.start(flags);
  await succeeds(createKey(server, "key"));
  return { site, server, log: site.path("signing.log") };
}

/** Five entries in each of `count` more files. */
async function fillArchives(site, server, count) {
  // An archive has two files while it is compressed.
  const made = () => new Set(archivesOf(site).map((name) => name.split(".log")[0])).size;
  for (let i = 0; i < count; i++) {
    const before = made();
    await signMany(server, 5);
    await until(() => made() > before && existsSync(site.path("signing.log")));
  }
}

test("an edited, removed, inserted, repeated, moved or stripped line is found", async () => {
  const { server, log } = await started();
  await signMany(server, 6);
  const lines = linesOf(log);
  for (const [changed, problem] of [
    [lines.with(2, lines[2].replace('"admin"', '"other"')), /signing.log, line 3: the line was edited/],
    [lines.toSpliced(2, 1), /line 3: entry 4 does not belong after entry 2/],
    [lines.slice(1), /entry 1 is missing, and retention did not/],
    [lines.slice(0, 4), /cut off: entries 5 to 6 are missing/],
    [[], /entries 1 to 6 are missing/],
    [lines.toSpliced(2, 0, lines[1]), /entry 2 does not belong after entry 2/],
    [lines.with(2, lines[3]).with(3, lines[2]), /entry 3 does not belong after entry 4/],
    [[...lines, stripped(lines[0])], /line 7: the line is not in the chain/],
    [[stripped(lines[0]).replace(/\d{4}/, "2001"), ...lines], /line 1: the line is not in the chain/],
    [lines.map(stripped), /line 1: the line is not in the chain/],
    [lines.toSpliced(2, 0, "junk"), /line 3: the line is not in the chain/],
    [lines.toSpliced(2, 0, lines[0].slice(0, 150)), /line 3: this is no whole line/],
  ]) {
    writeFileSync(log, textOf(changed));
    await isFound(server, problem);
    assert.equal((await usesOf(server)).complete, false);
  }
  // Seeded: no bit of the file is outside the chain.
  const text = Buffer.from(textOf(lines));
  for (let i = 0, seed = 1; i < 60; i++) {
    seed = (seed * 48271) % 0x7fffffff;
    const at = (seed >> 3) % (text.length - 1);
    writeFileSync(log, text.with(at, text[at] ^ (1 << (seed & 7))));
    assert.equal((await verify(server)).valid, false, `byte ${at}`);
  }
  writeFileSync(log, text);
  await isValid(server, 6);
  await server.stop();
});

test("a checkpoint shows an end that was cut off with the server's own record, or a log that was replaced", async () => {
  let { site, server, log } = await started();
  await signMany(server, 6);
  const { checkpoints } = await isValid(server, 6);
  const lines = linesOf(log);
  async function startWith(kept) {
    await server.stop();
    writeFileSync(log, textOf(kept));
    rmSync(site.path("signing.chain"));
    server = await site.start();
  }
  await startWith(lines.slice(0, 3));
  await isFound(server, /cut off: it has 3 entries, and the checkpoint has 6/, { checkpoints });
  await signMany(server, 5, "other");
  await isFound(server, /entry 6 is not the checkpoint's/, { checkpoints });
  writeFileSync(log, textOf([...lines, ...linesOf(log).slice(6)]));
  await isFound(server, /entry 7 does not belong after entry 6/, { checkpoints });
  await startWith(lines.map(stripped));
  await isFound(server, /no earlier release wrote it/);
  await startWith([]);
  const { valid, problems, notes } = await verify(server, { checkpoints });
  assert.deepEqual([valid, problems], [false, []]);
  assert.match(notes[0], /the checkpoint has entry 6 of log \w+, whose files are not here/);
  assert.equal((await usesOf(server)).complete, false);
  await server.stop();
});

test("a file from before the log was put back is not taken for a copy", async () => {
  let { site, server, log } = await started();
  await signMany(server, 2);
  await server.stop();
  const earlier = [log, site.path("signing.chain")].map((path) => [path, readFileSync(path)]);
  server = await site.start();
  await signMany(server, 2, "lost");
  await server.stop();
  renameSync(log, site.path("recovered"));
  for (const [path, bytes] of earlier) writeFileSync(path, bytes);
  server = await site.start();
  await signMany(server, 2);
  renameSync(site.path("recovered"), `${log}.old`);
  await isFound(server, /log.old, line 4: another file has another entry 4/);
  await signMany(server, 1);
  assert.match((await usesOf(server)).blindSpots[0], /log.old repeats entries of another file/);
  await server.stop();
});

test("a chained log that a restore has forgotten is not taken for an earlier release's", async () => {
  let { site, server } = await started();
  await signMany(server, 2);
  await server.stop();
  site.edit("DELETE FROM service_keys WHERE purpose = 'signing-log-replicas'");
  server = await site.start();
  assert.equal((await usesOf(server, { key: "another" })).complete, true);
  await server.stop();
});

test("kills, torn lines and logrotate raise no alarm", async () => {
  let { site, server, log } = await started();
  let entries = 0;
  let checkpoints = [];
  for (const [signal, change] of [
    ["SIGTERM", () => {}],
    ["SIGKILL", () => {}],
    ["SIGKILL", () => appendFileSync(log, '{"time":"20')],
    ["SIGKILL", () => appendFileSync(log, Buffer.alloc(100_000))],
    ["SIGKILL", () => truncateSync(log, readFileSync(log).length - 1)],
    ["SIGKILL", () => (truncateSync(log, readFileSync(log).length - 20), entries--)],
    ["SIGKILL", () => renameSync(log, `${log}.1`)],
    ["SIGTERM", () => (writeFileSync(`${log}.2.gz`, gzipSync(readFileSync(`${log}.1`))), renameSync(log, `${log}.1`))],
  ]) {
    await signMany(server, 2);
    entries += 2;
    await server.stop(signal);
    change();
    server = await site.start();
    ({ checkpoints } = await isValid(server, entries, { checkpoints }));
  }
  await signMany(server, 2);
  renameSync(log, `${log}-20300102`);
  await until(() => existsSync(log));
  await signMany(server, 2);
  copyFileSync(log, `${log}.copy`);
  await isValid(server, entries + 4, { checkpoints });
  truncateSync(log);
  await succeeds(sign(server, "key"));
  assert.deepEqual((await isValid(server, entries + 5, { checkpoints })).notes, ["lines torn by a crash or a full disk: 3"]);
  const { uses, complete } = await usesOf(server, { pageSize: 3 });
  assert.deepEqual([uses.map(({ entry }) => entry - 1), complete], [[...Array(entries + 5).keys()], true]);
  await server.stop();
});

test("a removed archive is found, but not one that retention deleted", async () => {
  let { site, server } = await started(SMALL);
  await fillArchives(site, server, 3);
  const { checkpoints } = await isValid(server, 15);
  await until(() => archivesOf(site).every((name) => name.endsWith(".gz")));
  const [first, second, third] = archivesOf(site).map(site.path);
  for (const [archive, problem] of [
    [first, /entries 1 to 5 are missing, and retention did not/],
    [second, /entries 6 to 10 are missing before this line/],
    [third, /cut off: entries 11 to 15 are missing/],
  ]) {
    const bytes = readFileSync(archive);
    writeFileSync(archive, gzipSync(gunzipSync(bytes).toString().replace("admin", "other")));
    await isFound(server, /\.gz, line 1: the line was edited/);
    rmSync(archive);
    await isFound(server, problem);
    assert.equal((await verify(server, { archivesMoved: true })).valid, archive === first);
    assert.equal((await usesOf(server)).complete, false);
    writeFileSync(archive, bytes);
  }
  await server.stop();

  server = await site.start(["--limits-signing-log-retention=1s"]);
  await until(() => archivesOf(site).length === 0);
  await server.stop();
  server = await site.start();
  await succeeds(sign(server, "key"));
  assert.match((await isValid(server, 1, { checkpoints })).notes[0], /retention has deleted log \w+ up to entry 15/);
  const { uses, blindSpots } = await usesOf(server);
  assert.match(blindSpots[0], /retention has deleted/);
  assert.equal((await usesOf(server, { startTime: uses[0].time })).complete, true);
  await server.stop();
});

test("an earlier release's lines stay usable, and no later line passes for one", async () => {
  const { site } = releasedSite();
  const hash = "66687aadf862bd776c8fc18b8e9f8e20089714856ee233b3902a591d0d5f2925"; // of 32 zero bytes
  const old = (day) => JSON.stringify({ time: `2020-01-0${day}T00:00:00.000Z`, actor: "admin", key: "key", key_version: 1, signature_sha256: hash });
  writeFileSync(site.path("signing-20200101T000000.000Z.log.gz"), gzipSync(textOf([old(1)])));
  writeFileSync(site.path("signing.log"), `${textOf([old(2), '{"ti', old(3)])}{"time":"2020-01-`);
  await site.does("reset-admin-token");
  const { server, log } = await started([], site);
  await signMany(server, 2);
  assert.match((await isValid(server, 2)).notes[0], /earlier release, which cannot be checked: 3/);
  const { uses, complete, blindSpots } = await usesOf(server, { signature: base64(Buffer.alloc(32)) });
  assert.deepEqual([uses.map(({ time }) => time[9]), complete], [["1", "2", "3"], false]);
  assert.match(blindSpots[0], /an earlier release kept the log/);

  const lines = linesOf(log);
  writeFileSync(log, textOf([...lines, old(4)]));
  await isFound(server, /line 7: the line is not in the chain/);
  writeFileSync(log, textOf(lines.map(stripped)));
  await isFound(server, /entries 1 to 2 are missing/);
  await server.stop();
});

test("the chain and the messages' digests survive a new master key and a restore", async () => {
  let { site, server } = await started();
  await succeeds(sign(server, "key"));
  await server.stop();
  const newKey = newFile();
  await site.does("rotate-master-key", newKey);
  copyFileSync(newKey, site.path("master.key"));
  if (site.database) await site.does("finish-rotation");
  const backup = newFile();
  await site.does("backup", backup);
  server = await site.start();
  await succeeds(sign(server, "key"));
  const { checkpoints } = await isValid(server, 2);
  await server.stop();

  const restored = newSite({ masterKey: readFileSync(site.path("master.key")) });
  await restored.does("restore", backup);
  for (const name of ["signing.log", "signing.chain"]) copyFileSync(site.path(name), restored.path(name));
  server = await restored.start();
  await succeeds(server.call("RestoreService/ConfirmHeld", { kind: "HELD_KIND_KEY", ids: ["key"] }));
  await succeeds(sign(server, "key"));
  await isValid(server, 3, { checkpoints });
  const digest = createHash("sha256").update("a message").digest("base64");
  const { uses, complete } = await usesOf(server, { messageDigests: [digest] });
  assert.deepEqual([uses.length, complete], [3, true]);
  await server.stop();
});
