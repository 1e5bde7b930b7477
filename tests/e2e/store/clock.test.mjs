// Runs: e2e, postgres, sanitizers
// Nothing that cannot be undone happens on the word of a clock that has just jumped.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { renameSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { decodeJwt } from "jose";
import { logIn, QUICK_SIGNUP, refused, signUp, startLogin, succeeds } from "../support/calls.mjs";
import { newIssuer } from "../support/issuer.mjs";
import { newFile, newSite } from "../support/operations.mjs";
import { psql } from "../support/postgres.mjs";
import { createKey, until } from "../support/replicas.mjs";
import { postgres, sanitized, scratchDir, startServer } from "../support/server.mjs";
import { workloadsOn } from "../support/workloads.mjs";

const PASSWORD = "correct horse battery staple";
const DAY = 86_400;
const options = { concurrency: true, skip: sanitized && "libfaketime cannot be loaded beside ASan" };

/** A site whose database's clock is `setClock` seconds from the real one. */
function siteWithClock(t) {
  const site = newSite();
  const flags = [...QUICK_SIGNUP, "--limits-flow-lifetime=5s"];
  const file = newFile();
  let { database } = site;
  let env;
  if (postgres) {
    database += "&options=-csearch_path%3Dpublic,pg_catalog";
  } else {
    const LD_PRELOAD = execFileSync("faketime", ["-m", "now", "printenv", "LD_PRELOAD"], { encoding: "utf8" }).trim();
    env = { LD_PRELOAD, FAKETIME_TIMESTAMP_FILE: file, FAKETIME_NO_CACHE: "1", FAKETIME_DONT_FAKE_MONOTONIC: "1" };
  }
  const setClock = (seconds) => {
    const shifted = `SELECT pg_catalog.clock_timestamp() + interval '${seconds} seconds'`;
    if (postgres) {
      psql(site.database, `CREATE OR REPLACE FUNCTION public.clock_timestamp() RETURNS timestamptz AS $$${shifted}$$ LANGUAGE sql`);
    }
    writeFileSync(`${file}.new`, seconds < 0 ? `${seconds}` : `+${seconds}`);
    renameSync(`${file}.new`, file);
  };
  setClock(0);
  const start = async (more = [], dataDir = site.dataDir) => {
    const secrets = ["--master-key-file", site.path("master.key")];
    const adminTokenFile = site.path("admin-token");
    const server = await startServer({ dataDir, database, env, adminTokenFile, flags: [...flags, ...secrets, ...more] });
    t.after(() => server.stop("SIGKILL"));
    return server;
  };
  return { ...site, setClock, start };
}

/** A deleted key, a key that rotates daily, and a session. */
async function makeThings(server) {
  for (const name of ["deleted", "rotating"]) await succeeds(createKey(server, name));
  await succeeds(server.call("KeyService/DeleteKey", { name: "deleted" }));
  await succeeds(server.call("KeyService/ScheduleRotation", { name: "rotating", period: `${DAY}s` }));
  await succeeds(signUp(server, "ada", PASSWORD));
  return (await logIn(server, "ada", PASSWORD)).session;
}

const refresh = (server, { refreshToken }) => server.call("SessionService/Refresh", { refreshToken }, { token: null });
const getKey = (server, name) => server.call("KeyService/GetKey", { name });
const alarmed = (server) => until(() => server.log().includes('"alarm":"clock_jump"'));
const daysAhead = (time) => (new Date(time) - Date.now()) / DAY / 1000;

/** Logs in, guesses, and makes what expires. Then lets the schedules and a sweep run. */
async function workUnderWrongClock(server) {
  const { session } = await logIn(server, "ada", PASSWORD);
  const { token } = await succeeds(server.call("AdminService/CreateToken", { actions: ["keys.read"], keyPrefixes: [""], lifetime: "3600s" }));
  await succeeds(server.call("AdminService/CreateResetTicket", { username: "ada" }));
  await startLogin(server, "ada", "a wrong guess");
  await sleep(5500);
  return { session, token };
}

async function expectNoDamage(site, server, session) {
  const latest = (query) => Math.max(...site.select(query).map((time) => daysAhead(Number(time))));
  await until(() => latest("SELECT expire_time FROM tickets") < 0.05);
  assert.ok(latest("SELECT expire_time FROM api_tokens WHERE id <> 'admin'") < 0.05);
  assert.ok(latest("SELECT expire_time FROM sessions") < 30.01);
  await succeeds(server.call("KeyService/UndeleteKey", { name: "deleted" }));
  assert.equal((await succeeds(getKey(server, "rotating"))).key.version, 1);
  await succeeds(refresh(server, session));
  await logIn(server, "ada", PASSWORD);
  await server.stop();
  await site.does("check");
}

test("a workload is no stranger to a replica whose clock differs from the database's", { skip: !postgres && "about PostgreSQL" }, async (t) => {
  for (const seconds of [3600, -3600]) {
    const site = siteWithClock(t);
    site.setClock(seconds);
    const w = await workloadsOn(await site.start(["--limits-address-login-burst=2", "--limits-address-logins-per-second=1"]));
    const issuer = newIssuer();
    await w.role("pod", issuer.spec());
    const token = await w.token("pod", issuer.jwt({ iat: undefined, exp: Math.floor(Date.now() / 1000) + DAY }));
    await Promise.all(Array.from({ length: 20 }, () => succeeds(w.signWith(token))));
  }
});

test("a wrong clock", options, async (t) => {
  const cases = [];
  for (const days of [365, -365, 3]) {
    cases.push(t.test(`that is ${days} days ahead for a while does no damage`, async () => {
      const site = siteWithClock(t);
      const server = await site.start();
      const session = await makeThings(server);
      assert.doesNotMatch(server.log(), /alarm/);
      site.setClock(days * DAY);
      await alarmed(server);
      const meanwhile = await workUnderWrongClock(server);
      const metrics = await (await fetch(`http://${server.metrics}/metrics`)).text();
      assert.match(metrics, /^curvet_alarm{alarm="clock_jump"} 1$/m);
      const { exp, nbf } = decodeJwt(meanwhile.session.token);
      assert.ok(exp - nbf < 3600);
      assert.equal(Math.round(daysAhead(1000 * exp)) + 0, days === 3 ? 3 : 0);
      site.setClock(0);
      await expectNoDamage(site, server, session);
    }));
  }

  cases.push(t.test("that is a year ahead at a start does no damage", async () => {
    const site = siteWithClock(t);
    let server = await site.start();
    const session = await makeThings(server);
    await server.stop();
    site.setClock(365 * DAY);
    await (await site.start()).stop();
    server = await site.start();
    await alarmed(server);
    await refused(refresh(server, session), "unavailable", "CLOCK_IN_DOUBT");
    await workUnderWrongClock(server);
    await server.stop();
    site.setClock(0);
    await expectNoDamage(site, await site.start(), session);
  }));

  cases.push(t.test("that is behind for longer than the hold does no damage", async () => {
    const site = siteWithClock(t);
    const flags = ["--limits-clock-hold=1s"];
    let server = await site.start(flags);
    const session = await makeThings(server);
    await server.stop();
    for (const days of [-365, 0, -365, 0]) {
      site.setClock(days * DAY);
      server = await site.start(flags);
      if (days !== 0) await succeeds(server.call("KeyService/DeleteKey", { name: "rotating" }));
      await sleep(2200);
      if (days === 0) await succeeds(server.call("KeyService/UndeleteKey", { name: "rotating" }));
      await succeeds(getKey(server, "deleted"));
      await succeeds(refresh(server, session));
      await server.stop();
    }
  }));

  const shared = { skip: !postgres && "about PostgreSQL" };
  cases.push(t.test("that one replica has adopted is not undone by another", shared, async () => {
    const site = siteWithClock(t);
    site.setClock(-30 * DAY);
    const earlier = await site.start();
    site.setClock(0);
    await alarmed(earlier);
    const later = await site.start([], scratchDir());
    for (const [name, server] of Object.entries({ earlier, later })) {
      await succeeds(createKey(server, name));
      await succeeds(server.call("KeyService/DeleteKey", { name }));
    }
    await sleep(2200);
    for (const time of site.select("SELECT destroy_time FROM keys")) assert.ok(daysAhead(Number(time)) > 6.9);
  }));

  cases.push(t.test("that proves right is obeyed once the hold is over", async () => {
    const site = siteWithClock(t);
    const server = await site.start(["--limits-clock-hold=2s"]);
    const session = await makeThings(server);
    site.setClock(365 * DAY);
    await until(async () => (await getKey(server, "deleted")).status === 404);
    await refused(refresh(server, session), "unauthenticated", "SESSION_ENDED");
    const { iat } = decodeJwt((await logIn(server, "ada", PASSWORD)).session.token);
    assert.equal(Math.round(daysAhead(1000 * iat)), 365);
    await server.stop();
  }));
  await Promise.all(cases);
});
