// Runs: own-cluster
// Round trips, locks and connections: what one replica or one call may take of PostgreSQL.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { logIn, signUp, succeeds } from "../support/calls.mjs";
import { startFleet } from "../support/devices.mjs";
import { startLink } from "../support/link.mjs";
import { createCluster, databaseUrl, psql } from "../support/postgres.mjs";
import { createKey, newDeployment, sign, until } from "../support/replicas.mjs";
import { scratchDir } from "../support/server.mjs";
import { countTrips, newDevice } from "../support/trips.mjs";
import { freePort, openSocket } from "../support/wire.mjs";

const cluster = createCluster();
const password = "correct horse battery staple";
const times = (count, call) => Promise.all(Array.from({ length: count }, (_, i) => call(i)));

test("each kind of work keeps to its budget of round trips", async (t) => {
  const trips = await countTrips(t, cluster);
  t.diagnostic(JSON.stringify(trips));
  const budgets = { login: 12, signup: 12, device_login: 10, enroll_4096: 23, import_4096: 28 };
  for (const [name, budget] of Object.entries(budgets)) assert.ok(trips[name] <= budget, `${name}: ${trips[name]}`);
});

test("sign-ups, devices and OPRFs go on beside a write that holds the deployment's lock shared", async (t) => {
  const deployment = newDeployment(cluster);
  const fleet = await startFleet(t, deployment.options());
  const { server } = fleet;
  await succeeds(server.call("KeyService/CreateKey", { name: "oprf", algorithm: "ristretto255-oprf" }));
  const paired = await fleet.simulate();
  const { slot, code, realm } = await fleet.host.curvet("device", "pair", "paired");

  const holder = spawn("psql", ["-Xq", deployment.database], { stdio: ["pipe", "ignore", "inherit"] });
  holder.stdin.write("SELECT pg_advisory_lock_shared(109356082685300);\n");
  try {
    await until(() => psql(deployment.database, "SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND application_name = 'psql'"));
    const { ticket } = await succeeds(server.call("AdminService/CreateTicket", { username: "ada" }));
    await succeeds(signUp(server, "ada", password, ticket));
    await succeeds(server.call("OprfService/Evaluate", { key: "oprf", inputs: ["AA=="] }));
    await paired.run("pair", slot, code, realm);
    const enrolled = await fleet.enrolled("enrolled");
    for (const device of [paired, enrolled]) await device.run("login");
  } finally {
    holder.stdin.end();
  }
});

test("racing claims to one name, its twins, or one device key have one winner", async () => {
  const deployment = newDeployment(cluster);
  const { url } = await startLink(deployment, 20);
  const replicas = await times(3, () => deployment.start({ database: url }));
  const winners = (replies) => replies.filter(({ status }) => status === 200).length;
  const twins = ["bob", "BOB", "ｂob", "bｏb", "boｂ", "ｂｏｂ"];
  assert.equal(winners(await times(6, (i) => signUp(replicas[i % 3], twins[i], password))), 1);
  const { publicKey } = newDevice();
  const enroll = (i) => replicas[i % 3].call("DeviceService/EnrollDevices", { suite: "x25519", devices: [{ id: `${i}`, publicKey }] });
  assert.equal(winners(await times(6, enroll)), 1);
  await times(12, (i) => succeeds(signUp(replicas[i % 3], `user-${i}`, password)));
  assert.equal(psql(deployment.database, "SELECT SUM(credentials) FROM ksf_profiles"), "13");
  await Promise.all(replicas.map((replica) => replica.stop()));
});

test("calls wait for a connection when PostgreSQL, or the setting, allows few", async () => {
  psql(databaseUrl(cluster, "postgres"), "CREATE ROLE modest LOGIN PASSWORD 'p' CONNECTION LIMIT 3");
  psql(databaseUrl(cluster, "postgres"), "CREATE DATABASE modest OWNER modest");
  const refusing = { ...newDeployment(cluster), database: databaseUrl(cluster, "modest", "modest:p") };
  for (const [deployment, flags, most] of [[refusing, [], 3], [newDeployment(cluster), ["--limits-database-connections=1"], 1]]) {
    const server = await deployment.start({ database: (await startLink(deployment, 1)).url, flags });
    await times(30, async (i) => {
      await succeeds(createKey(server, `${i}`));
      await succeeds(server.call("KeyService/GetKey", { name: `${i}` }));
      await succeeds(server.call("AdminService/CreateTicket", { username: `${i}` }));
    });
    const sessions = "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'curvetd%'";
    assert.ok(psql(deployment.database.replace("modest:p", "curvet"), sessions) <= most);
    await server.stop();
    assert.doesNotMatch(server.log(), /lost the database/);
  }
});

test("cached keys sign while other calls wait for a silent PostgreSQL", async (t) => {
  const deployment = newDeployment(cluster);
  const near = await deployment.start();
  await succeeds(createKey(near, "cached"));
  await near.stop();
  const link = await startLink(deployment);
  const server = await deployment.start({ database: link.url });
  t.after(() => server.stop("SIGKILL"));
  await succeeds(sign(server, "cached"));
  link.cut = true;
  let answered = 0;
  const waiting = times(80, (i) => (i % 2 ? sign(server, "absent") : server.call("KeyService/GetKey", { name: "cached" })).then(() => answered++));
  await until(async () => /queue="database"} [1-9]/.test(await (await fetch(`http://${server.metrics}/metrics`)).text()));
  await succeeds(sign(server, "cached"));
  assert.equal(answered, 0);
  await waiting;
});

for (const mode of ["session", "transaction"]) {
  test(`behind PgBouncer in ${mode} mode it ${mode === "session" ? "works" : "refuses to start"}`, async (t) => {
    const deployment = newDeployment(cluster);
    const [dir, port] = [scratchDir(), await freePort()];
    chmodSync(dir, 0o755);
    const settings = ["[databases]", `* = host=${cluster} port=5432 user=curvet`, "[pgbouncer]", "listen_addr = 127.0.0.1"];
    settings.push(`listen_port = ${port}`, "unix_socket_dir =", "auth_type = any", `pool_mode = ${mode}`);
    writeFileSync(join(dir, "pgbouncer.ini"), settings.join("\n"));
    const pooler = spawn("pgbouncer", [...(process.getuid() === 0 ? ["-u", "nobody"] : []), join(dir, "pgbouncer.ini")], { stdio: "ignore" });
    t.after(() => pooler.kill("SIGKILL"));
    await until(() => openSocket(`127.0.0.1:${port}`).then(({ socket }) => socket.destroy(), () => false));

    const starting = deployment.start({ database: deployment.database.replace(/host=.*/, `host=127.0.0.1&port=${port}`) });
    if (mode === "transaction") return assert.rejects(starting, /pool_mode = session/);
    const server = await starting;
    await times(4, async (i) => {
      await succeeds(signUp(server, `user-${i}`, password));
      await logIn(server, `user-${i}`, password);
    });
    await server.stop();
  });
}
