// Runs: e2e, postgres, sanitizers
// Refreshing survives lost replies and races, and still notices a second holder.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { decodeJwt } from "jose";
import { succeeds } from "../support/calls.mjs";
import { fails, startDeployment } from "../support/users.mjs";

const deployment = await startDeployment(["--limits-address-login-burst=10000"]);
const { server, admin, newUser } = deployment;
const { password, sessions } = deployment.client;
after(() => server.stop());

test("a refresh keeps the login's claims, and may be repeated until its successor is used", async () => {
  const first = await password.login(await newUser("ada"));
  const second = await sessions.refresh(first);
  const again = await sessions.refresh(first);
  assert.equal(again.refreshToken, second.refreshToken);
  assert.ok(await admin.introspect(again));
  const third = await sessions.refresh(second);
  assert.equal(new Set([first, second, third].map(({ refreshToken }) => refreshToken)).size, 3);
  const [before, now] = [first, third].map(({ token }) => decodeJwt(token));
  for (const claim of ["sub", "sid", "amr", "auth_time"]) assert.deepEqual(now[claim], before[claim]);
  assert.notEqual(now.jti, before.jti);

  await fails(sessions.refresh(first), "REFRESH_TOKEN_REUSED");
  await fails(sessions.refresh(third), "SESSION_ENDED");
  await fails(sessions.list(third), "SESSION_ENDED");
  assert.equal(await admin.introspect(third), undefined);
});

test("parallel uses of one refresh token all get one successor", async () => {
  const { refreshToken } = await password.login(await newUser("parallel"));
  const refresh = () => succeeds(server.call("SessionService/Refresh", { refreshToken }));
  const replies = await Promise.all(Array.from({ length: 8 }, refresh));
  assert.equal(new Set(replies.map(({ session }) => session.refreshToken)).size, 1);
  await sessions.refresh(replies[0].session);
});

test("a late retry replaces the unused successor, whose use then ends the session", async (t) => {
  const { server, client, newUser } = await startDeployment(["--limits-refresh-grace=1s"]);
  t.after(() => server.stop());
  const first = await client.password.login(await newUser("late"));
  const lost = await client.sessions.refresh(first);
  // Repeats do not prolong the grace.
  let replacement = lost;
  for (let i = 0; i < 6 && replacement.refreshToken === lost.refreshToken; i++) {
    await sleep(300);
    replacement = await client.sessions.refresh(first);
  }
  assert.notEqual(replacement.refreshToken, lost.refreshToken);

  const other = await client.password.login(await newUser("patient"));
  await client.sessions.refresh(other);
  await fails(client.sessions.refresh(lost), "REFRESH_TOKEN_REUSED");
  await fails(client.sessions.refresh(replacement), "SESSION_ENDED");
  await sleep(1050);
  await client.sessions.refresh(await client.sessions.refresh(other));
});
