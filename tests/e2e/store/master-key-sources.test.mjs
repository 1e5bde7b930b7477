// Runs: e2e, postgres, sanitizers
// The master key under an HSM, and from a command.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import { succeeds } from "../support/calls.mjs";
import { newHsm, newSpy, PIN } from "../support/hsm.mjs";
import { newFile, newSite } from "../support/operations.mjs";
import { newMasterKey } from "../support/postgres.mjs";
import { createKey, sign, until } from "../support/replicas.mjs";
import { fileWith, run, savedForms } from "../support/run.mjs";
import { cleanEnv, postgres, program, sanitized, scratchDir, startServer } from "../support/server.mjs";

const hsm = newHsm("one", "two");
Object.assign(cleanEnv, hsm.env);

const ANY_PORTS = ["grpc", "http", "metrics"].map((port) => `--${port}-listen=127.0.0.1:0`);
const underHsm = (...key) => ["--master-key-hsm", hsm.uri(...key)];
const byCommand = (command) => ["--master-key-command", command];
const printer = (key = newMasterKey()) => `cat ${fileWith(key)}`;
const contents = (dir) => readdirSync(dir).map((name) => [name, readFileSync(`${dir}/${name}`)]);

/** A site with one signing key. `signs` starts it, and checks that the key is the same. */
async function siteWithKey(flags, options) {
  const site = newSite(options);
  const signature = async (server) => (await succeeds(sign(server, "key"))).signature;
  const first = await site.start(flags);
  await succeeds(createKey(first, "key"));
  const expected = await signature(first);
  assert.ok(expected);
  await first.stop();
  const signs = async (server) => assert.equal(await signature(server), expected);
  const serves = async (source) => {
    const server = await site.start(source);
    await signs(server);
    await server.stop();
    return server.log();
  };
  return { ...site, signs, serves };
}

/** A first start that must fail before it makes its directory. Gives its log. */
async function failsToStart(flags, complaint, { code = 1, env } = {}) {
  const dataDir = newFile();
  const result = await run(program("curvetd"), ["--data-dir", dataDir, ...ANY_PORTS, ...flags], { env });
  assert.match(JSON.parse(result.stderr.trim().split("\n").at(-1)).error, complaint);
  assert.deepEqual([result.code, result.stdout, existsSync(dataDir)], [code, "", false]);
  return result.stderr;
}

for (const [name, source, other] of [
  ["an HSM", underHsm("one"), underHsm("two")],
  ["a command", byCommand(printer()), byCommand(printer())],
]) {
  test(`with ${name}, a deployment starts, backs up and restores, and has no key file`, async () => {
    const site = await siteWithKey(source, { masterKey: null });
    assert.doesNotMatch(await site.serves(source), /plain master key/);
    const backup = newFile();
    await site.does("backup", backup, ...source);
    await site.does("reset-admin-token", ...source);
    await assert.rejects(site.start(), /master\.key is missing.*--master-key-command or --master-key-hsm/);
    await assert.rejects(site.start(other), /is not the (master key of this database|key that wraps)/);

    const restored = newSite({ masterKey: null });
    await restored.refuses(["restore", backup, ...other], /is not the (one that was in use|key that wraps)/);
    await restored.does("restore", backup, ...source);
    await restored.does("start-epoch", ...source);
    assert.equal((await restored.does("check", ...source)).rows.keys, 1);
    const server = await restored.start(source);
    await succeeds(server.call("KeyService/EnableKey", { name: "key" }));
    await site.signs(server);
    await server.stop();

    const issuer = { name: "curvet-pin-issuer", database: "", dataDir: scratchDir(), flags: [...source, "--realm=r"] };
    for (let start = 0; start < 2; start++) await (await startServer(issuer)).stop();
    for (const { dataDir } of [site, restored, issuer]) assert.ok(!existsSync(`${dataDir}/master.key`));
  });
}

test("a deployment moves between all sources, and each backup opens with the source of its time", async () => {
  const site = await siteWithKey([]);
  const [command, file] = [printer(), newFile()];
  let old = ["--master-key-file", site.path("master.key")];
  await site.refuses(["check", ...underHsm("one")], /no HSM wraps.*--to-hsm/);
  const backups = [];
  for (const [to, source] of [
    [["--to-hsm", hsm.uri("one")], underHsm("one")],
    [["--to-hsm", hsm.uri("two")], underHsm("two")],
    [["--to-command", command], byCommand(command)],
    [[file], ["--master-key-file", file]],
  ]) {
    backups.push([newFile(), old]);
    await site.does("backup", backups.at(-1)[0], ...old);
    const { code, stderr } = await site.command("rotate-master-key", ...to, ...old);
    assert.equal(code, 0, stderr);
    assert.equal(stderr.includes(site.path("master.key")), to[0] !== file, "it names the plain key that is left");
    if (postgres) await site.does("finish-rotation", ...source);
    await site.refuses(["check", ...old], /does not open|is not the key that wraps|no HSM wraps/);
    await site.refuses(["rotate-master-key", ...to, ...source], /that is in use/);
    assert.equal(/plain master key is still on this disk/.test(await site.serves(source)), to[0] !== file);
    assert.equal(site.select("SELECT version FROM keyring").length, to[0] === "--to-hsm" ? 2 : 1);
    old = source;
  }
  for (const [backup, source] of backups) await newSite({ masterKey: null }).does("restore", backup, ...source);
});

// strace kills it as a thread enters its Nth sync, for every N.
test("a move that is killed at any sync leaves one source that opens it", { skip: (postgres || sanitized) && "runs once, on SQLite" }, async (t) => {
  const site = await siteWithKey([]);
  const opens = async (source) => (await site.command("check", ...source)).code === 0;
  const pristine = newFile();
  const file = newFile();
  let old = [];
  for (const [to, source] of [
    [["--to-hsm", hsm.uri("one")], underHsm("one")],
    [[file], ["--master-key-file", file]],
  ]) {
    const move = ["rotate-master-key", ...to, ...old];
    await run("cp", ["-aT", site.dataDir, pristine]);
    const outcomes = [];
    for (const call of ["fsync", "fdatasync"]) {
      for (let n = 1; ; n++) {
        for (const path of [site.dataDir, file]) rmSync(path, { recursive: true, force: true });
        await run("cp", ["-a", pristine, site.dataDir]);
        const strace = ["-fo", "/dev/null", "-e", `trace=${call}`, "-e", `inject=${call}:signal=KILL:when=${n}`];
        const { code, stderr } = await run("strace", [...strace, program("curvetd"), ...move, ...site.flags]);
        if (code === 0) break;
        assert.equal(code, null, stderr);
        outcomes.push(await opens(source));
        if (!outcomes.at(-1)) await site.does("check", ...old);
        assert.match((await site.command(...move)).stderr, /old master key opens nothing/);
      }
    }
    t.diagnostic(`moved after each kill: ${outcomes}`);
    assert.equal(new Set(outcomes).size, 2);
    await site.serves(source);
    old = source;
  }
});

test("replicas need only the HSM's URI, and serve through a move", { skip: !postgres && "about PostgreSQL" }, async () => {
  const site = await siteWithKey(underHsm("one"), { masterKey: null });
  const replica = (flags) => startServer({ database: site.database, adminTokenFile: site.path("admin-token"), flags });
  const old = await replica(underHsm("one"));
  await site.does("rotate-master-key", "--to-hsm", hsm.uri("two"), ...underHsm("one"));
  const renewed = await replica(underHsm("two"));
  await site.signs(old);
  await site.refuses(["finish-rotation", ...underHsm("two")], /still runs on the old master key/);
  await old.stop();
  await until(async () => (await site.command("finish-rotation", ...underHsm("two"))).code === 0);
  await site.signs(renewed);
  await renewed.stop();

  const [local, { database }] = [await siteWithKey(underHsm("one"), { masterKey: null, sqlite: true }), newSite()];
  const move = ["move-to-postgresql", "--data-dir", local.dataDir, "--database", database, ...underHsm("one")];
  assert.equal((await run(program("curvetd"), move)).code, 0);
  const moved = await startServer({ dataDir: local.dataDir, database, flags: underHsm("one") });
  await local.signs(moved);
  await moved.stop();
});

test("a wrong PIN is tried once, and a token's last try never", async () => {
  const site = await siteWithKey(underHsm("one"), { masterKey: null });
  const before = contents(site.dataDir);
  const logins = async (pin, complaint) => {
    const spy = newSpy();
    const flags = underHsm("one", { module: spy.module, pin: fileWith(pin) });
    assert.ok(!(await failsToStart(flags, complaint, { code: 2, env: spy.env })).includes(pin));
    return spy.count("C_Login");
  };
  assert.equal(await logins("not the secret", /incorrect.*tried once/), 1);
  await site.refuses([...ANY_PORTS, ...underHsm("one", { pin: fileWith("wrong") })], /tried once/, 2);
  assert.deepEqual(contents(site.dataDir), before);
  const bare = newHsm(); // A token without a user refuses with a code that is not about the PIN.
  bare.eraseToken();
  await failsToStart(underHsm("one"), /cannot log in.*0x102.*tried once/, { code: 2, env: bare.env });
  await hsm.withFlag(0x20000, async () => assert.equal(await logins(PIN, /would lock the token/), 0));
  await hsm.withFlag(0x40000, async () => assert.equal(await logins(PIN, /PIN is locked/), 0));

  for (const text of ["", "\n", `${PIN} \n`, `"${PIN}"`, `${PIN}\n${PIN}`, "1".repeat(2000)]) {
    await failsToStart(underHsm("one", { pin: fileWith(text) }), /must hold the PIN alone/, { code: 2 });
  }
  for (const text of [PIN, `${PIN}\n  \n`, ...savedForms(`${PIN}\n`)]) {
    await site.does("check", ...underHsm("one", { pin: `file://${fileWith(text)}` }));
  }
});

test("the server keeps no module loaded, and the wrapped key is authenticated", async () => {
  assert.match(hsm.tool("--list-objects"), /never extractable/);
  const site = newSite({ masterKey: null, sqlite: true });
  const server = await site.start(underHsm("one"));
  const children = await run("ps", ["-o", "pid=", "--ppid", `${server.pid}`]);
  assert.deepEqual([children.stdout, children.stderr], ["", ""]);
  await server.stop();
  const [wrapped] = site.select("SELECT hex(wrapped) FROM keyring WHERE version = 0");
  const flipped = (at) => Buffer.from(wrapped, "hex").map((byte, i) => byte ^ (i === at)).toString("hex");
  for (const value of [...[0, 1, 13, 60].map(flipped), wrapped.slice(0, -2), "00".repeat(5000)]) {
    site.edit(`UPDATE keyring SET wrapped = X'${value}' WHERE version = 0`);
    await site.refuses(["check", ...underHsm("one")], /is damaged|is not the key that wraps/);
  }
});

test("an HSM that is absent, or badly named, stops the start with the cause", async () => {
  await failsToStart(underHsm("one", { module: newFile() }), /cannot load the module.*No such file/);
  await failsToStart(underHsm("one", { token: "other" }), /no such token/);
  await failsToStart(underHsm("three"), /no such AES key/);
  await failsToStart(underHsm("one", { pin: newFile() }), /cannot open/);
  await failsToStart(underHsm("one"), /module does not start/, { env: { SOFTHSM2_CONF: newFile() } });
  const silent = newFile(); // SoftHSM waits for ever to read its configuration from this.
  await run("mkfifo", [silent]);
  const env = { SOFTHSM2_CONF: silent, CURVET_LIMITS_MASTER_KEY_TIMEOUT: "1s" };
  await failsToStart(underHsm("one"), /its module did not answer within 1s/, { env });

  const twins = newHsm("twin", "twin");
  await failsToStart(underHsm("twin"), /several keys match/, { env: twins.env });
  twins.addToken();
  await failsToStart(underHsm("twin"), /several tokens match/, { env: twins.env });

  const uri = hsm.uri("one");
  for (const [text, complaint] of [
    [`${uri}&pin-value=hunter2`, /may not hold the PIN/],
    [uri.replace("?", ";pin-value=hunter2?"), /may not hold the PIN/],
    [uri.replace("?", ";pin=hunter2?"), /attribute that is unknown/],
    [uri.replace("token=curvet;", ""), /needs token=/],
    [uri.replace(";object=one", ""), /needs object=/],
    [uri.split("?")[0], /needs \?module-path=/],
    [hsm.uri("one", { pin: "hunter2" }), /needs &pin-source=/],
    [`"${uri}"`, /in quotes/],
    [hsm.uri("my key"), /write it as %20/],
    ["hunter2", /does not parse/],
  ]) {
    assert.doesNotMatch(await failsToStart(["--master-key-hsm", text], complaint, { code: 2 }), /hunter2/);
  }
});

test("no setting that is nearly right ends in a key file", async () => {
  const file = ["--master-key-file", newFile()];
  for (const [flags, complaint, env] of [
    [[...file, ...byCommand("true")], /master_key_file and master_key_command are both set/],
    [file, /master_key_file and master_key_hsm are both set/, { CURVET_MASTER_KEY_HSM: hsm.uri("one") }],
    [[...underHsm("one"), "--config", fileWith('master_key_command = "true"')], /are both set/],
    [byCommand(""), /master_key_command is empty/],
    [["--master-key-hsm="], /master_key_hsm is empty/],
    [[], /did you mean CURVET_MASTER_KEY_COMMAND/, { CURVET_MASTER_KEY_CMD: "true" }],
    [[], /did you mean CURVET_MASTER_KEY_HSM/, { CURVET_KEY_URI: hsm.uri("one") }],
    [["rotate-master-key"], /needs one of FILE/],
    [["rotate-master-key", newFile(), "--to-command", "true"], /needs one of FILE/],
  ]) {
    await failsToStart(flags, complaint, { code: 2, env });
  }
});

test("a command that misbehaves stops the start, and what it printed stays secret", async () => {
  const key = newMasterKey().trim();
  for (const [command, complaint] of [
    [`echo ${key}; echo 'access denied' >&2; exit 3`, /exited with status 3; its stderr: access denied$/],
    [`set -x; echo ${key}; kill -9 $$`, /ended by signal 9.*echo \[hidden\]/s],
    [key, /status 127.*\[hidden\].*not found/],
    [`set -x; key=$(echo ${key} | fold -w 60); false`, /key=\[hidden\]/],
    [`cat keys/${key}`, /\[hidden\].*No such file/],
    ["true", /printed 0 bytes that are not a master key/],
    ["cat", /printed 0 bytes/],
    [`echo ${key.slice(0, 32)}`, /printed 33 bytes that are not/],
    [`echo '{"Plaintext": "${key}"}'`, /not a master key/],
    [`yes ${key}`, /printed more than 4096 bytes/],
    [`yes ${key} | head -n 10000 >&2; false`, /exited with status 1/],
  ]) {
    assert.ok(!(await failsToStart(byCommand(command), complaint)).includes(key.slice(0, 12)));
  }
  const site = newSite({ masterKey: null });
  await assert.rejects(site.start(byCommand("openssl rand -hex 32")), /prints another key each time/);
  for (const fetch of ["false", 'echo "$UNSET"']) {
    await assert.rejects(site.start(byCommand(`${fetch} | sha256sum | cut -c -64`)), /SHA-256 of nothing/);
  }
  await site.refuses(["check", ...byCommand(`echo ${key}`)], /no database|holds no deployment/);
});

test("a command that hangs is killed with its children, at the limit or on SIGTERM", async () => {
  const hang = (pidFile) => byCommand(`sleep 100 & echo $! >${pidFile}.draft; mv ${pidFile}.draft ${pidFile}; wait`);
  await failsToStart([...hang(newFile()), "--limits-master-key-timeout=1s"], /did not answer within 1s/);

  const pidFile = newFile();
  const flags = ["--data-dir", newFile(), ...ANY_PORTS, ...hang(pidFile), "--limits-master-key-timeout=90s"];
  const server = spawn(program("curvetd"), flags, { env: cleanEnv, stdio: "ignore" });
  await until(() => existsSync(pidFile));
  server.kill();
  assert.deepEqual(await once(server, "close"), [1, null]);
  const pid = readFileSync(pidFile, "utf8").trim();
  await until(async () => /^Z?$/.test((await run("ps", ["-o", "state=", "-p", pid])).stdout.trim()));
});

test("a command's output is read as a key's file is, and it inherits the variables", async () => {
  const site = await siteWithKey([]);
  const key = site.masterKey.trim();
  for (const text of [key, `${key}\r\n`, ...savedForms(`${Buffer.from(key, "hex").toString("base64")}\n`)]) {
    await site.does("check", ...byCommand(printer(text)));
  }
  // It leaves a process behind that holds its stdout until the check is over, as an agent would.
  const env = { KEY: key, CURVET_MASTER_KEY_COMMAND: 'while kill -0 $PPID; do sleep 0.1; done & echo "$KEY" | cat' };
  assert.equal((await run(program("curvetd"), ["check", ...site.flags], { env })).code, 0);
});
