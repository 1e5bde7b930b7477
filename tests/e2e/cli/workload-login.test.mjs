// Runs: e2e, sanitizers
// The CLI and its agent log in from a file with a JWT, and renew their token.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { recipe, shellFor } from "../support/recipes.mjs";
import { addRole, loginsAt } from "../support/roles.mjs";
import { cliFor, fileWith, run, savedForms } from "../support/run.mjs";
import { cleanEnv, program, scratchDir, startServer } from "../support/server.mjs";

const server = await startServer();
after(() => server.stop());
await cliFor(server).output("key create shop-orders");
const role = await addRole(server, "checkout", { keyPrefixes: ["shop-"] });
// Beside the server, so that the admin token would be at hand.
const curvet = (line, env, input) =>
  run(program("curvet"), line.split(" "), { env: { CURVET_DATA_DIR: server.dataDir, ...env }, input });

test("the recipes sign with the role's rights, and no more", async () => {
  const shell = shellFor(server, { places: { "/run/secrets/curvet/jwt": role.file } });
  const before = await loginsAt(server);
  const output = await shell.run(
    "echo {} >order.json",
    recipe("cli.md", "Logging in as a workload"),
    "curvet sign --key shop-orders order.json",
  );
  assert.match(output, /^([\w+/]{86}==\n)\1$/);
  assert.equal((await loginsAt(server)) - before, 2);
  assert.match((await curvet("key create other", role.env)).stderr, /KEY_NOT_ALLOWED/);
});

test("the JWT may be saved by any editor, or come on stdin", async () => {
  for (const text of savedForms(`${role.jwt}\n`)) {
    for (const file of [fileWith(text), "-"]) {
      const { stdout, stderr } = await curvet(`key list --role checkout --jwt-file ${file}`, {}, text);
      assert.match(stdout, /shop-orders/, stderr);
    }
  }
});

test("each mistake is named, and the JWT is not", async () => {
  for (const [env, cause] of [
    [{ CURVET_TOKEN: server.adminToken }, /not both/],
    [{ CURVET_TOKEN_FILE: join(server.dataDir, "admin-token") }, /not both/],
    [{ CURVET_ROLE: "" }, /go together/],
    [{ CURVET_JWT_FILE: "" }, /go together/],
    [{ CURVET_JWT_FILE: role.jwt }, /not the JWT itself/],
    [{ CURVET_JWT_FILE: fileWith(`Bearer ${role.jwt}`) }, /one token and nothing else/],
    [{ CURVET_JWT_FILE: fileWith(role.strangersJwt) }, /JWT_REFUSED/],
    [{ CURVET_SERVER: "grpc://curvet.invalid:9767" }, /only with TLS/],
  ]) {
    const { code, stdout, stderr } = await curvet("--json key list", { ...role.env, ...env });
    assert.match(stderr, cause);
    assert.doesNotMatch(stdout + stderr, /eyJ/);
    assert.equal(code, 2);
  }
  assert.match((await curvet("workload login")).stderr, /give --role and --jwt-file/);
});

test("a credential that is empty never leads to the admin token", async () => {
  for (const name of ["CURVET_TOKEN", "CURVET_TOKEN_FILE", "CURVET_ROLE", "CURVET_JWT_FILE"]) {
    assert.match((await curvet("key list", { [name]: "" })).stderr, new RegExp(`${name} is set but empty`));
  }
  for (const flag of ["--token-file", "--role", "--jwt-file"]) {
    assert.match((await curvet(`key list ${flag} `)).stderr, new RegExp(`${flag}: is empty`));
  }
  assert.match((await curvet("key list", { ...role.env, CURVET_TOKEN: "", CURVET_TOKEN_FILE: "" })).stdout, /shop-orders/);
  assert.match((await curvet("key list", { CURVET_TOKEN: server.adminToken, CURVET_ROLE: "" })).stdout, /shop-orders/);
});

test("the agent's clients share a token, which it replaces from the file when it ends", async (t) => {
  const socket = join(scratchDir(), "agent.sock");
  const before = await loginsAt(server);
  const agent = spawn(program("curvet"), ["ssh-agent", "--socket", socket], {
    env: { ...cleanEnv, ...role.env, CURVET_SERVER: server.grpc },
  });
  t.after(() => agent.kill("SIGKILL"));
  await Promise.race([once(agent.stdout, "data"), once(agent, "close")]);
  const lists = async () => (await run("ssh-add", ["-l"], { env: { SSH_AUTH_SOCK: socket } })).stdout.includes("shop-orders");
  const allList = async () => (await Promise.all(Array.from({ length: 8 }, lists))).every(Boolean);

  await role.endTokens();
  assert.ok(await allList());
  writeFileSync(role.file, role.strangersJwt);
  assert.ok(await allList());
  assert.equal((await loginsAt(server)) - before, 2);

  await role.endTokens();
  assert.ok(!(await lists()));
  writeFileSync(role.file, role.jwt);
  assert.ok(await lists());
});
