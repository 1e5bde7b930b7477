// Runs: e2e
// curvet/session in Chromium's tabs, against the real server, on a bad network.
/* global heard, network, sessions */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { decodeJwt } from "jose";
import { launchChromium, serveFolder } from "../support/browser.mjs";
import { root } from "../support/server.mjs";
import { fails, startDeployment } from "../support/users.mjs";
import { packageDir } from "../support/wasm.mjs";
import { eventually } from "../support/wire.mjs";

const site = await serveFolder(packageDir);
const flags = [`--cors-origins=${site.origin}`, "--limits-address-login-burst=10000"];
const usual = await startDeployment(flags);
const brief = await startDeployment([...flags, "--limits-login-token-lifetime=2s"]);
const browser = await launchChromium();
after(() => Promise.all([browser.close(), usual.server.stop(), brief.server.stop()]));

/** A browser's profile. In its tabs, `network` says what happens to requests and to replies. */
async function newProfile(t, { server, client, newUser, admin } = usual, timeout = 30_000) {
  const context = await browser.newContext();
  t.after(() => context.close());
  async function load(tab, faults = {}) {
    await tab.goto(`${site.origin}/package.json`);
    await tab.evaluate(async ([url, timeout, faults]) => {
      const { SessionManager } = await import("/dist/session.js");
      Object.assign(globalThis, { network: { requests: 0, ...faults }, heard: [] });
      async function badFetch(to, init) {
        network.requests++;
        if (network.down) throw new TypeError("the request is lost");
        const reply = await fetch(to, init);
        if (network.drops) throw new TypeError("the reply is lost");
        if (network.holds && to.endsWith("/Refresh")) {
          await new Promise((resolve, reject) => ([network.release, init.signal.onabort] = [resolve, reject]));
        }
        return reply;
      }
      globalThis.sessions = new SessionManager({ url, timeout, fetch: badFetch });
      sessions.subscribe((login) => heard.push(login?.username ?? null));
    }, [server.url, timeout, faults]);
    await tab.waitForFunction(() => heard.length > 0);
    return tab;
  }
  return {
    load,
    open: async (faults) => load(await context.newPage(), faults),
    isLive: async ({ token }) => Boolean(await admin.introspect({ token })),
    async logIn(tab, username) {
      const tokens = await client.password.login(await newUser(username));
      await tab.evaluate((login) => sessions.start(login), { token: tokens.token, refreshToken: tokens.refreshToken, username });
      return tokens;
    },
  };
}

const hears = (tab, username) => tab.waitForFunction((username) => heard.at(-1) === username, username);
const current = (tab) => tab.evaluate(() => sessions.current().catch(({ reason }) => reason));
const setNetwork = (tab, faults) => tab.evaluate((faults) => void Object.assign(network, faults), faults);

test("a login lasts across reloads and tabs, and every tab hears of a logout", async (t) => {
  const { open, load, logIn, isLive } = await newProfile(t);
  const [first, second] = [await open(), await open()];
  assert.equal(await current(first), undefined);
  const { token } = await logIn(first, "ada");
  await hears(second, "ada");
  const { sid: id, sub: userId } = decodeJwt(token);
  assert.deepEqual(await current(await load(first)), { id, userId, username: "ada", token });
  assert.equal(await first.evaluate(() => network.requests + localStorage.length), 0);

  assert.equal(await second.evaluate(() => sessions.logout()), true);
  await hears(first, null);
  assert.equal(await isLive({ token }), false);
});

test("four tabs refresh for 200 rounds with dropped replies, and nobody is logged out", async (t) => {
  const { open, logIn, isLive } = await newProfile(t);
  const tabs = [await open(), await open(), await open(), await open()];
  const seen = new Set([(await logIn(tabs[0], "tabs")).token]);
  let dropped = 0;
  for (let round = 0; round < 200; round++) {
    const renew = async (drops) => {
      network.drops = drops;
      const login = await sessions.renew().catch(({ reason }) => reason);
      network.drops = false;
      return login === "NETWORK_ERROR" ? { ...(await sessions.renew()), dropped: true } : login;
    };
    const logins = await Promise.all(tabs.map((tab, i) => tab.evaluate(renew, Boolean((round >> i) & 1))));
    for (const login of logins) assert.ok(!seen.has(login.token) && (await isLive(login)), `round ${round}`);
    for (const login of logins) seen.add(login.token);
    dropped += logins.filter((login) => login.dropped).length;
  }
  assert.ok(dropped >= 50, `only ${dropped} replies were dropped`);
  for (const tab of tabs) assert.equal(await tab.evaluate(() => heard.lastIndexOf(null) > 0), false);
});

test("it renews in time by itself, outlasts an outage, and notices the session's end", async (t) => {
  const { open, logIn, isLive } = await newProfile(t, brief);
  const tab = await open();
  await tab.evaluate(() => {
    const now = Date.now;
    Date.now = () => now() + 3 * 86_400_000; // a wrong clock
  });
  const first = await logIn(tab, "brief");
  await tab.waitForFunction(() => network.requests === 1 && heard.length === 3);
  assert.notEqual((await current(tab)).token, first.token);

  await setNetwork(tab, { down: true });
  await eventually(async () => (await current(tab)) === "NETWORK_ERROR");
  await setNetwork(tab, { down: false });
  assert.ok(await isLive(await current(tab)));

  await brief.admin.revokeSessions({ username: "brief" });
  await hears(tab, null);
});

test("a late reply undoes no logout, and mixes no users", async (t) => {
  const { open, logIn, isLive } = await newProfile(t);
  const [slow, other] = [await open({ holds: true }), await open()];
  for (const next of [null, "second"]) {
    const earlier = await logIn(other, `before-${next}`);
    const renewing = slow.evaluate(() => sessions.renew());
    await slow.waitForFunction(() => network.release);
    await (next ? logIn(other, next) : other.evaluate(() => sessions.logout()));
    await hears(slow, next);
    await slow.evaluate(() => (network.release = network.release()));
    assert.equal((await renewing)?.username, next ?? undefined);
    assert.equal((await current(other))?.username, next ?? undefined);
    await eventually(async () => !(await isLive(earlier)));
  }
});

test("a logout that the network loses says so, and is delivered after a reload", async (t) => {
  const { open, load, logIn, isLive } = await newProfile(t);
  const tab = await open({ down: true });
  const tokens = await logIn(tab, "offline");
  assert.equal(await tab.evaluate(() => sessions.logout()), false);
  assert.deepEqual([await current(tab), await isLive(tokens)], [undefined, true]);
  await load(tab);
  await eventually(async () => !(await isLive(tokens)));
});

test("a call that hangs times out, and holds no other tab up for good", async (t) => {
  const { open, logIn, isLive } = await newProfile(t, usual, 1000);
  const [hung, other] = [await open({ holds: true }), await open()];
  await logIn(other, "hung");
  assert.match(await hung.evaluate(() => sessions.renew().catch(({ message }) => message)), /did not answer in time/);
  assert.ok(await isLive(await other.evaluate(() => sessions.renew())));
  assert.equal(await other.evaluate(() => sessions.start({ token: "a.b.c", refreshToken: "d" }).catch(({ field }) => field)), "token");
  assert.equal((await current(other)).username, "hung");
});

test("the guide's code works, and outside a page the manager says that it cannot", async (t) => {
  const tab = await (await newProfile(t)).open();
  const [, code] = readFileSync(join(root, "docs/using/sessions.md"), "utf8").match(/^```js\n(import \{ SessionManager.*?)^```/ms);
  const user = await usual.newUser("guide");
  const script = `import { Curvet } from "/dist/index.js";
    const url = "${usual.server.url}", client = await Curvet.connect({ url });
    const { username, password } = ${JSON.stringify(user)};
    const render = (login) => heard.push(login?.username), fetch = (_, { headers }) => heard.push(headers.authorization);
    ${code.replace("curvet/session", "/dist/session.js")}
    heard.push("done");`;
  await tab.addScriptTag({ type: "module", content: script });
  await tab.waitForFunction(() => heard.includes("done"));
  assert.match((await tab.evaluate(() => heard)).join(), /guide.*Bearer ey/);

  const { SessionManager } = await import(join(packageDir, "dist/session.js"));
  await fails((async () => new SessionManager({ url: usual.server.url }))(), "UNSUPPORTED");
});
