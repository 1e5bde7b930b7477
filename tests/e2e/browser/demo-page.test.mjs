// Runs: e2e
// The demo page on a shared computer and a bad network. Its own check has the flows that go well.
/* global document, innerHeight */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { driver } from "../../../clients/browser/demo/check-flows.mjs";
import { launchChromium } from "../support/browser.mjs";
import { QUICK_SIGNUP, signUp, succeeds } from "../support/calls.mjs";
import { cliFor } from "../support/run.mjs";
import { root, scratchDir, startServer } from "../support/server.mjs";
import { eventually } from "../support/wire.mjs";

const PASSWORD = "correct horse battery staple";
const dataDir = join(scratchDir(), "data");
const backend = spawn(process.execPath, [join(root, "clients/browser/demo/server.mjs"), dataDir]);
process.on("exit", () => backend.kill());
const [origin] = await once(createInterface(backend.stdout), "line");
const server = await startServer({ dataDir, flags: [...QUICK_SIGNUP, `--cors-origins=${origin}`, "--pin-codes=recover"] });
backend.stdin.write(`${JSON.stringify({ http: server.http })}\n`);
const browser = await launchChromium();
after(() => Promise.all([browser.close(), server.stop(), backend.kill()]));

const sessionsOf = async (username) => JSON.parse(await cliFor(server).output(`--json user sessions ${username}`)).sessions.length;

async function tabIn(context) {
  const page = await context.newPage();
  await page.goto(origin);
  await page.locator("#sign-up-form > button:enabled").waitFor({ state: "attached" });
  return { page, ...driver(page) };
}

/** A phone, on which a new user has logged in. */
async function loggedIn(t, username) {
  const context = await browser.newContext({ viewport: { width: 320, height: 480 } });
  t.after(() => context.close());
  await succeeds(signUp(server, username, PASSWORD));
  const tab = await tabIn(context);
  await tab.logIn(username, PASSWORD);
  return { context, ...tab };
}

const statusIsOnScreen = (page) =>
  page.evaluate(() => {
    const { top, bottom } = document.getElementById("status").getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight + 1;
  });

test("a reload and a second tab stay logged in, until the session ends", async (t) => {
  const { context, page, sees, open, submit } = await loggedIn(t, "ada");
  await open("Sessions");
  await page.reload();
  await sees("#session-title", "Logged in as ada");
  await sees("#session-list", "This session");
  await open("PIN");
  await submit("pin", ["048213"], "Log in again");
  const second = await tabIn(context);
  await second.press("Call /api/me");
  await second.sees("#route-result", "200");

  await cliFor(server).output("user logout ada");
  await second.open("Sessions");
  for (const tab of [page, second.page]) await tab.locator("#log-in-form").waitFor();
  await sees("#status", "Your session has ended");
});

test("a logout leaves nothing for the next user, in any tab", async (t) => {
  const { context, page, open, submit, logOut } = await loggedIn(t, "bob");
  await open("PIN");
  await submit("pin", ["048213"], "recovery code");
  assert.ok(await statusIsOnScreen(page));
  await eventually(async () => (await sessionsOf("bob")) === 1); // not the password's too
  const second = await tabIn(context);
  await second.submit("token", [], "You have a new token");
  for (const tab of [page, second.page]) {
    await driver(tab).open("Password");
    await tab.fill("#current-password", PASSWORD);
    await tab.locator("#change-form").getByLabel("Show password").check();
  }
  await logOut();
  for (const tab of [page, second.page]) {
    await tab.locator("#log-in-form").waitFor();
    const left = await tab.evaluate(() => [...document.querySelectorAll("input:not([type=checkbox])")].map(({ value }) => value).join(""));
    assert.deepEqual([left, await tab.textContent("#wire"), await tab.getAttribute("#current-password", "type")], ["", "", "password"]);
    assert.doesNotMatch(await tab.textContent("body"), /bob|auth_time|recovery code away/);
  }
});

test("a logout that the network loses is not shown as done", async (t) => {
  const { context, page, press, sees, logIn } = await loggedIn(t, "cy");
  await context.setOffline(true);
  await press("Log out");
  await sees("#status.failed", "could not be told");
  await logIn("cy", PASSWORD, "Check your connection");
  assert.ok(await statusIsOnScreen(page));
  await page.locator("#admin summary").press("Enter");
  await sees("#admin-result", "Check your connection");
  assert.equal(await sessionsOf("cy"), 1);
  await context.setOffline(false);
  await eventually(async () => (await sessionsOf("cy")) === 0);
});

test("a reply that comes after a logout changes nothing for the next user", async (t) => {
  const { page, open, submit, logIn, logOut, sees } = await loggedIn(t, "dee");
  await succeeds(signUp(server, "eve", PASSWORD));
  const held = new Promise((resolve) => page.route("**/FinishPasswordChange", resolve));
  await open("Password");
  await submit("change", [PASSWORD, "another password", "another password"], "Working");
  const route = await held;
  await logOut();
  await logIn("eve", PASSWORD);
  await route.continue();
  await submit("token", [], "You have a new token");
  await sees("#session-title", "Logged in as eve");
  assert.doesNotMatch(await page.textContent("#wire"), /PasswordChange|dee/);
});

test("a change whose last reply is lost is shown as done, and a new password is checked", async (t) => {
  const { page, open, submit } = await loggedIn(t, "fay");
  await open("Password");
  const isValid = async (...values) => {
    for (const [i, id] of ["current-password", "next-password", "next-password-again"].entries()) await page.fill(`#${id}`, values[i]);
    return page.locator("#change-form").evaluate((form) => form.checkValidity());
  };
  assert.deepEqual([await isValid(PASSWORD, "1", "1"), await isValid(PASSWORD, "long enough", "long enougj")], [false, false]);

  await page.route("**/FinishPasswordChange", (route) => route.abort());
  await submit("change", [PASSWORD, "long enough", "long enough"], "Check your connection");
  await page.route("**/FinishPasswordChange", (route) => route.fetch().then(() => route.abort()));
  await submit("change", [], "Your password is changed");
});
