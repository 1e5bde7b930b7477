// How much the time of a login tells a stranger about whether a user exists. The ideal ratio is 1.
import { client } from "@serenity-kit/opaque";
import { QUICK_SIGNUP, passwordCall, refused, signUp, succeeds } from "../../e2e/support/calls.mjs";
import { fromPeer } from "../../e2e/support/peer-server.mjs";
import { startServer } from "../../e2e/support/server.mjs";

const USERS = 8;
const PAIRS = 4000;
const WARM_UP = 200;
// Raised so that no call is throttled.
const LIMITS = [
  "password-guesses",
  "password-failures-in-a-row",
  "pin-failures",
  "pin-failures-in-a-row",
  "logins-per-second",
  "address-logins-per-second",
  "address-login-burst",
].map((name) => `--limits-${name}=100000`);

const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

/**
 * The median time of a call on loopback, one at a time, with the two kinds in random order.
 * `prepare(kind, user)` does what comes before the call, and returns the call.
 */
async function compare(server, peer, prepare) {
  const times = { ours: [], none: [] };
  for (let pair = 0; pair < WARM_UP + PAIRS; pair++) {
    for (const kind of Math.random() < 0.5 ? ["ours", "none"] : ["none", "ours"]) {
      const call = await prepare(kind, pair % USERS);
      const started = process.hrtime.bigint();
      await call();
      if (pair >= WARM_UP) times[kind].push(Number(process.hrtime.bigint() - started));
    }
  }
  await server.stop();
  return { unit: "ns", ours: median(times.ours), theirs: median(times.none), peer };
}

export async function unknownUserTiming() {
  const server = await startServer({ flags: [...QUICK_SIGNUP, ...LIMITS] });
  for (let i = 0; i < USERS; i++) await succeeds(signUp(server, `ours-${i}`, "the password"));
  const ke1 = fromPeer(client.startLogin({ password: "a guess" }).startLoginRequest);
  const prepare = (kind, user) => () =>
    succeeds(passwordCall(server, "StartLogin", { username: `${kind}-${user}`, ke1 }));
  return compare(server, "curvetd, for an unknown name (median StartLogin)", prepare);
}

/** A PIN login looks its user up only at the end. */
export async function unknownBrowserTiming() {
  const server = await startServer({ flags: LIMITS });
  const call = (method, body) => succeeds(server.call(`PinService/${method}`, body));
  // Every guess is wrong, so any points will do.
  const pointIn = async (group) => {
    const input = { suite: `BLS12381${group}_XMD:SHA-256_SSWU_RO_`, dst: btoa("x"), message: "" };
    return (await succeeds(server.call("CurveService/HashToCurve", input))).point;
  };
  const [request, verifier] = [await pointIn("G1"), await pointIn("G2")];
  const starts = { ours: [], none: [] };
  for (let i = 0; i < USERS; i++) {
    const { invitation } = await call("InviteUser", { username: `ours-${i}`, create: true });
    const { flowId, userId, credentialId } = await call("StartEnrollment", { invitation });
    await call("FinishEnrollment", { flowId, verifier });
    starts.ours.push({ userId, credentialId, request });
    starts.none.push({ ...starts.ours[i], userId: crypto.randomUUID() });
  }
  const proof = Buffer.alloc(32).toString("base64");
  return compare(
    server,
    "curvetd, for an unknown user (median FinishLogin)",
    async (kind, user) => {
      const { flowId } = await call("StartLogin", starts[kind][user]);
      const finish = () => server.call("PinService/FinishLogin", { flowId, proof });
      return () => refused(finish(), "unauthenticated", "INVALID_CREDENTIALS");
    },
  );
}
