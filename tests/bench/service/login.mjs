// How much the time of StartLogin tells a stranger about whether a user exists. The ideal ratio is 1.
import { client } from "@serenity-kit/opaque";
import { QUICK_SIGNUP, passwordCall, signUp, succeeds } from "../../e2e/support/calls.mjs";
import { fromPeer } from "../../e2e/support/peer-server.mjs";
import { startServer } from "../../e2e/support/server.mjs";

const USERS = 8;
const PAIRS = 4000;
const WARM_UP = 200;
// Raised so that no call is throttled.
const LIMITS = [
  "password-guesses",
  "password-failures-in-a-row",
  "logins-per-second",
  "address-logins-per-second",
  "address-login-burst",
].map((name) => `--limits-${name}=100000`);

const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

/** The median time of a call on loopback, one at a time, with the two kinds in random order. */
export async function unknownUserTiming() {
  const server = await startServer({ flags: [...QUICK_SIGNUP, ...LIMITS] });
  for (let i = 0; i < USERS; i++) await succeeds(signUp(server, `ours-${i}`, "the password"));
  const ke1 = fromPeer(client.startLogin({ password: "a guess" }).startLoginRequest);
  const times = { ours: [], none: [] };
  for (let pair = 0; pair < WARM_UP + PAIRS; pair++) {
    for (const kind of Math.random() < 0.5 ? ["ours", "none"] : ["none", "ours"]) {
      const started = process.hrtime.bigint();
      await succeeds(passwordCall(server, "StartLogin", { username: `${kind}-${pair % USERS}`, ke1 }));
      if (pair >= WARM_UP) times[kind].push(Number(process.hrtime.bigint() - started));
    }
  }
  await server.stop();
  return {
    unit: "ns",
    ours: median(times.ours),
    theirs: median(times.none),
    peer: "curvetd, for an unknown name (median StartLogin)",
  };
}
