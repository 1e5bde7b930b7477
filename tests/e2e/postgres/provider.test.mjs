// Runs: own-cluster
// Each step of a login to an application may reach another replica.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startMailbox } from "../support/mailbox.mjs";
import { startSite } from "../support/pages.mjs";
import { createCluster, psql } from "../support/postgres.mjs";
import { providerAt, startProvider } from "../support/provider.mjs";
import { newDeployment, until } from "../support/replicas.mjs";

const [deployment, mailbox] = [newDeployment(createCluster()), await startMailbox()];
const a = await startProvider({ start: deployment.start, flags: mailbox.flags });
const b = await providerAt(await deployment.start({ flags: ["--public-url", a.issuer, ...mailbox.flags] }), a.issuer);
after(() => Promise.all([a.server.stop(), b.server.stop()]));
const isIdle = () => psql(deployment.database, "SELECT id FROM outbox UNION ALL SELECT NULL FROM grants WHERE page_session IS NULL") === "";
const race = (call) => Promise.all(Array.from({ length: 8 }, (_, i) => call(i % 2)));

test("the cookie, the code and the tokens work on either, and a code works once", async () => {
  let logouts = 0;
  const { port } = await startSite((_, response) => response.end(String(logouts++)));
  const app = await a.newApp({ backChannelLogoutUri: `http://127.0.0.1:${port}/` });
  const apps = [app, b.appWith(app)];
  const browser = await a.newBrowser();
  const tokens = await apps[0].exchange((await apps[1].authorize(b.browserWith(browser.cookie))).code);
  assert.equal((await b.userInfo(tokens.access_token)).status, 200);
  const refreshed = await race((i) => apps[i].refresh(tokens.refresh_token));
  assert.deepEqual(new Set(refreshed.map(({ status, refresh_token }) => status + refresh_token)), new Set([200 + refreshed[0].refresh_token]));

  const { code } = await app.authorize(browser);
  assert.equal((await race((i) => apps[i].exchange(code))).filter(({ status }) => status === 200).length, 1);
  // The code's second use ended its login. If the logout came soon enough, one notice would serve both.
  await until(() => logouts > 0 && isIdle());
  assert.equal(logouts, 1);

  await b.browserWith(browser.cookie).post("/account/logout");
  assert.equal((await a.userInfo(tokens.access_token)).status, 401);
  await until(() => logouts > 1 && isIdle());
  assert.equal(logouts, 2);
});

test("each mail is sent once, and parallel requests keep to the user's limit", async () => {
  const { username } = await a.newUser({ email: "ada@example.com" });
  await race((i) => [a, b][i].server.call("PasswordService/RequestPasswordReset", { usernameOrEmail: username }));
  await until(isIdle);
  assert.equal(new Set(mailbox.waiting("ada@example.com").map(({ link }) => link)).size, 5);
  assert.equal(mailbox.waiting("ada@example.com").length, 5);
});
