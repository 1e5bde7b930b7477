// Runs: quick, sanitizers
// curvet ssh-agent, with OpenSSH and git as its clients.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { after, test } from "node:test";
import { recipe, shellFor } from "../support/recipes.mjs";
import { cliFor } from "../support/run.mjs";
import { cleanEnv, program, startServer } from "../support/server.mjs";

let server = await startServer();
after(() => server.stop());
const cli = cliFor(server);

async function startAgent(t, ...flags) {
  const { path } = shellFor(server);
  const socket = path("agent.sock");
  const words = ["--data-dir", server.dataDir, "ssh-agent", "--socket", socket, ...flags];
  const agent = { socket, log: "", shell: shellFor(server, { env: { SSH_AUTH_SOCK: socket } }) };
  agent.start = async () => {
    const child = (agent.child = spawn(program("curvet"), words, { env: cleanEnv }));
    t.after(() => child.kill("SIGKILL"));
    child.stderr.on("data", (chunk) => (agent.log += chunk));
    await Promise.race([once(child.stdout, "data"), once(child, "close")]);
  };
  await agent.start();
  return agent;
}

test("the recipes sign a commit and a certificate", async () => {
  const output = await shellFor(server).run(
    "git init -q . && git config user.name Ada && git config user.email ada@example.com",
    "ssh-keygen -q -t ed25519 -N '' -f id_ed25519",
    ...["Starting the agent", "Signing commits", "Signing certificates"].map((name) => recipe("ssh.md", name)),
    "ssh-keygen -L -f id_ed25519-cert.pub", // which checks the signature
  );
  assert.match(output, /Good "git" signature for ada@example\.com/);
  assert.match(output, /Signing CA: ED25519/);
});

test("each kind of key signs, and only those are offered", async (t) => {
  const served = ["ecdsa-p256-sha256", "ecdsa-p384-sha384", "rsa-2048", "rsa-pkcs1-2048-sha512"];
  for (const algorithm of [...served, "rsa-pss-2048-sha256", "bip340", "aes256-gcm"]) {
    await cli.output(`key create ${algorithm} -a ${algorithm}`);
  }
  const agent = await startAgent(t);
  const comments = (await agent.shell.run("ssh-add -L")).match(/\S+(?=:1$)/gm);
  assert.deepEqual(comments, ["ada", ...served, "ssh-ca"]);
  for (const name of served) {
    await agent.shell.run(`curvet key export ${name} --format ssh >key.pub
      echo "ada $(cat key.pub)" >signers
      for i in 1 2 3 4 5 6; do
        echo $i | ssh-keygen -Y sign -n file -f key.pub >signature
        echo $i | ssh-keygen -Y verify -n file -f signers -I ada -s signature
      done`);
  }
  const certify = (hash) => agent.shell.attempt(`curvet key export rsa-2048 --format ssh >ca.pub
    ssh-keygen -U -t ${hash} -s ca.pub -I ada key.pub && ssh-keygen -L -f key-cert.pub`);
  assert.match((await certify("rsa-sha2-256")).stdout, /using rsa-sha2-256/);
  assert.notEqual((await certify("ssh-rsa")).code, 0);
  assert.match(agent.log, /SHA-1/);
  assert.notEqual((await agent.shell.attempt("ssh-add -D")).code, 0);
  await cli.fails("key export bip340 --format ssh", "", /cannot be ssh/);
});

test("it fails quickly while the server is down or silent, and recovers by itself", async (t) => {
  const agent = await startAgent(t, "--key", "ada");
  await agent.shell.run("curvet key export ada --format ssh >ada.pub");
  const signs = async () => (await agent.shell.attempt("timeout 20 ssh-add -T ada.pub")).code;
  assert.equal(await signs(), 0);
  await server.stop();
  assert.equal(await signs(), 1);
  assert.match(agent.log, /no server is running/);
  server = await startServer({ dataDir: server.dataDir }); // on other ports
  assert.equal(await signs(), 0);

  process.kill(server.pid, "SIGSTOP");
  const whileSilent = await signs();
  process.kill(server.pid, "SIGCONT");
  assert.deepEqual([whileSilent, await signs()], [1, 0]);
  await cli.output("key disable ada");
  assert.equal(await signs(), 1);
  await cli.output("key enable ada");
});

test("its socket is private, survives bad clients, and replaces only a dead one", async (t) => {
  const agent = await startAgent(t, "--key", "ada");
  assert.equal(statSync(agent.socket).mode & 0o777, 0o600);
  const silent = connect(agent.socket);
  t.after(() => silent.destroy());
  for (const hex of ["ffffffff", "00000000", "000000050dffffffff"]) {
    await once(connect(agent.socket).end(Buffer.from(hex, "hex")).resume(), "close");
  }
  assert.match(await agent.shell.run("ssh-add -l"), /^256 \S+ ada:1 \(ED25519\)\n$/);
  await cli.fails(`ssh-agent --socket ${agent.socket}`, "", /in use/);

  await (agent.child.kill("SIGKILL") && once(agent.child, "close"));
  await agent.start();
  await agent.shell.run("ssh-add -l");
  await (agent.child.kill() && once(agent.child, "close"));
  assert.ok(!existsSync(agent.socket));
  writeFileSync(agent.socket, "precious");
  await cli.fails(`ssh-agent --socket ${agent.socket}`, "", /not a socket/);
  await cli.fails(`ssh-agent --socket ${agent.socket}2 --key absent`, "", /KEY_NOT_FOUND/);
});
