// Runs: quick, sanitizers
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { newSite } from "../support/operations.mjs";
import { fileWith, run, savedForms } from "../support/run.mjs";
import { program, root, scratchDir, startServer } from "../support/server.mjs";

/** The batch limit of a server started with these options, read from its refusal. */
async function batchLimit(options) {
  const server = await startServer(options);
  const { body } = await server.call("SigningService/BatchSign", { requests: Array(9).fill({}) });
  await server.stop();
  return Number(/limit of (\d+)/.exec(body.message)[1]);
}

test("a flag overrides a variable, which overrides the file", async () => {
  const CURVET_CONFIG = fileWith("[limits]\nbatch_items = 1\n");
  const env = { CURVET_CONFIG, CURVET_LIMITS_BATCH_ITEMS: "2" };
  assert.equal(await batchLimit({ env: { ...env, CURVET_LIMITS_BATCH_ITEMS: "" } }), 1);
  assert.equal(await batchLimit({ env }), 2);
  assert.equal(await batchLimit({ env, flags: ["--limits-batch-items=3"] }), 3);
});

test("the file reads the same however it was saved", async () => {
  const text = 'cors_origins = ["https://a.example"]\n\n[limits] # é\n  batch_items = 5\nidle_timeout = "2m"\n';
  for (const form of savedForms(text)) {
    assert.equal(await batchLimit({ flags: ["--config", fileWith(form)] }), 5);
  }
});

test("a path in the file is relative to the file", async () => {
  const file = fileWith('master_key_file = "beside.key"\n');
  await (await startServer({ flags: ["--config", file] })).stop();
  assert.ok(existsSync(join(dirname(file), "beside.key")));
});

test("a bad setting stops the start, says how to mend it, and writes nothing", async () => {
  const config = (text) => ["--config", fileWith(text)];
  for (const [flags, message] of [
    [config('\nsignpu = "open"'), /:2: unknown key signpu; did you mean signup\?/],
    [config("[limits]\nbatch-item = 1"), /did you mean limits.batch_items\?/],
    [config("[limit]\nbatch_items = 1"), /did you mean limits.batch_items\?/],
    [config('[tls]\nsignup = "open"'), /unknown key tls.signup; did you mean signup\?/],
    [config("signup = true"), /signup must be a string/],
    [config("[limits]\nbatch_items = -1"), /batch_items must be a whole number from 1/],
    [config('signup = "open"\nsignup = "ticket"'), /:2: /],
    [["--config", join(scratchDir(), "none.toml")], /cannot read .*none.toml/],
    [["--drain-time", "0"], /did you mean --limits-drain-time\?/],
    [["--datadir", "x"], /did you mean --data-dir\?/],
    [["serve"], /serve is not a command or a flag/],
    [["--signup", "closed"], /--signup must be ticket or open/],
    [["--realm"], /--realm needs a value/],
    [["--limits-idle-timeout", "5 years"], /must be a duration/],
    [["--ksf-passes", "1"], /from 2 to 10/],
    [["--cors-origins", "*"], /exact origins/],
    ...["192.0.2.1/24", "0.0.0.0/0", "proxy.example.com"].map((bad) => [["--trusted-proxies", bad], /takes IP addresses and ranges/]),
    ...["0", "90", "6m", "d"].map((bad) => [["--limits-audit-retention", bad], /must be days or hours/]),
    [config("[limits]\nsigning_log_retention = 90"), /must be days or hours/],
    [["--master-key-file", "pkcs11:token=t;object=k"], /--master-key-file must be a path, but is a URI/],
    [config('master_key_file = "awskms://alias/k"'), /:1: master_key_file must be a path, but is a URI/],
    [["--master-key-file", "ab".repeat(32)], /^(?!.*abab).*is the secret itself/s],
    [["--admin-token-file", `0x${"ab".repeat(24)}`], /is the secret itself/],
    [["--admin-token-file", '"token"'], /is in quotes/],
    [["--master-key-file=~/master.key"], /no shell has expanded/],
    [["--master-key-file", "${SECRETS}/master.key"], /no shell has expanded/],
    [["--token-audience", '"api"'], /is in quotes/],
    [["--http-listen", "9768"], /expected HOST:PORT/],
    ...["grpc", "http", "metrics"].map((port) => [[`--${port}-listen`, "0.0.0.0:0"], /needs TLS/]),
  ]) {
    const dataDir = join(scratchDir(), "data");
    await assert.rejects(startServer({ dataDir, flags }), message);
    assert.ok(!existsSync(dataDir));
  }
});

test("an argument that is nearly right is refused, and never echoes a value", async () => {
  const url = "postgresql://curvet:hunter2@db/curvet";
  for (const [words, message] of [
    [["check", "-http-listen", "127.0.0.1:0"], /the check failed.*did you mean --http-listen\?/],
    [["reset-admin-token", `--leaked=${url}`], /--leaked takes no value/],
    [["check", "--leaked"], /unknown flag --leaked/],
    [[`--version=${url}`], /unknown flag --version/],
    [["check", `--databse=${url}`], /did you mean --database\?/],
    [["check", url], /a URL has no flag/],
    [["check", "--"], /unknown flag --/],
    [["check", "--realm", "--signup", "open"], /--realm needs a value/],
    [["backup", "--realm=", "a", "b"], /b is not a command or a flag/],
  ]) {
    const { code, stderr } = await run(program("curvetd"), [...words, "--data-dir", scratchDir()]);
    assert.equal(code, 2, stderr);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /hunter2/);
  }
});

test("a port in use stops the start", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  await assert.rejects(startServer({ flags: ["--grpc-listen", server.grpc] }), /already in use.*--grpc-listen/);
});

test("a variable that is nearly a setting stops the start", async () => {
  for (const [name, value, meant] of [
    ["CURVET_DATABASE_URL", "postgresql://curvet:hunter2@db/curvet", "CURVET_DATABASE"],
    ["CURVET_PG", "postgres://curvet:hunter2@db/curvet", "CURVET_DATABASE"],
    ["CURVET_DB_URL", '"postgresql://curvet:hunter2@db/curvet"', "CURVET_DATABASE"],
    ["CURVET_MASTERKEY", "hunter2", "CURVET_MASTER_KEY_FILE"],
    ["CURVET_MASTER_KEY", "hunter2", "CURVET_MASTER_KEY_FILE"],
    ["CURVET_ADMIN_TOKEN_PATH", "token", "CURVET_ADMIN_TOKEN_FILE"],
    ["CURVET_CONFIG_FILE", "curvet.toml", "CURVET_CONFIG"],
    ["CURVET_DATABASE_CONNECTIONS", "5", "CURVET_LIMITS_DATABASE_CONNECTIONS"],
    ["CURVET_SINGUP", "open", "CURVET_SIGNUP"],
  ]) {
    const dataDir = join(scratchDir(), "data");
    const message = new RegExp(`^(?!.*hunter2).*unknown variable ${name}; did you mean ${meant}\\?`, "s");
    await assert.rejects(startServer({ dataDir, database: "", env: { [name]: value } }), message);
    assert.ok(!existsSync(dataDir));
  }
});

test("CURVET_CPU=portable is obeyed, and other programs' variables are left alone", async (t) => {
  const others = ["TOKEN", "TOKEN_FILE", "SERVER", "API", "SERVICE_HOST", "DATABASE_SERVICE_PORT", "DATABASE_PORT"];
  const env = {
    ...Object.fromEntries(others.map((name) => [`CURVET_${name}`, name.endsWith("E_PORT") ? "tcp://10.0.0.1:1" : "1"])),
    CURVET_CPU: "portable",
    CURVET_REALM: "example.org",
    CURVET_REALM_OWNER: "ada",
  };
  const server = await startServer({ env });
  t.after(() => server.stop());
  assert.match(await (await fetch(`http://${server.metrics}/metrics`)).text(), /cpu="portable"/);
  assert.deepEqual(server.log().match(/CURVET_\w+/g), ["CURVET_REALM_OWNER", "CURVET_REALM"]);
});

test("a database on another machine needs an sslmode", async () => {
  for (const database of ["postgresql://curvet@db.invalid/curvet", "postgresql://localhost,db.invalid/curvet"]) {
    await assert.rejects(startServer({ database }), /add sslmode=verify-full&sslrootcert=/);
  }
});

test("a realm in quotes is not stored, but one that was stored still starts", async () => {
  const site = newSite();
  await assert.rejects(site.start(["--realm", '"example.org"']), /the realm is in quotes/);
  await (await site.start(["--realm", "example.org"])).stop();
  await assert.rejects(site.start(["--realm", "'example.org'"]), /the realm is in quotes/);

  const path = (name) => join(root, "tests/compatibility/quoted-realm", name);
  const stored = newSite({ masterKey: readFileSync(path("throwaway.key")) });
  await stored.does("restore", path("curvet.backup"));
  await (await stored.start(["--realm", '"example.org"'])).stop();
});

test("the manual names every setting", async () => {
  const manual = readFileSync(join(root, "docs/operating/server.md"), "utf8");
  const { stdout } = await run(program("curvetd"), ["--help"]);
  const flags = stdout.match(/(?<=^ {2}--)\S+(?= )/gm).filter((flag) => flag !== "config");
  assert.ok(flags.length > 40);
  for (const flag of flags) {
    assert.match(manual, new RegExp(`\`${flag.replace(/^limits-/, "").replaceAll("-", "[._]")}\``), flag);
  }
});
