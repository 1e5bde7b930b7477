// How much one token's heaviest calls delay another's small ones. The ideal ratio is 1.
import { setTimeout as sleep } from "node:timers/promises";
import { succeeds } from "../../e2e/support/calls.mjs";
import { heavyCalls, keepSending, keystoreWith, newToken } from "../../e2e/support/heavy.mjs";
import { createKey, sign } from "../../e2e/support/replicas.mjs";
import { startServer } from "../../e2e/support/server.mjs";

const SAMPLES = 500;
const IN_FLIGHT = 4; // of each kind

/** `prepare(server)` does what comes before a call, and returns the call. */
async function compare(prepare) {
  const server = await startServer();
  const calls = [...(await heavyCalls(server)), ["KeyService/ImportKey", keystoreWith(1 << 20, 8)]];
  await succeeds(createKey(server, "small"));
  const hog = await newToken(server);
  const prepared = [];
  while (prepared.length < 3 * SAMPLES) prepared.push(await prepare(server));
  async function p99() {
    const times = [];
    for (const call of prepared.splice(0, SAMPLES)) {
      await sleep(5);
      const started = process.hrtime.bigint();
      await succeeds(call());
      times.push(Number(process.hrtime.bigint() - started));
    }
    return times.sort((a, b) => a - b)[Math.floor(0.99 * SAMPLES)];
  }
  await p99(); // to warm up
  const theirs = await p99();
  const leave = keepSending(server, hog.secret, calls, IN_FLIGHT);
  await sleep(1000);
  const ours = await p99();
  await leave();
  await server.stop("SIGKILL");
  return { unit: "ns", ours, theirs, peer: "curvetd when idle (99th percentile)" };
}

export const isolatedSign = () => compare((server) => () => sign(server, "small"));

export const isolatedRevoke = () =>
  compare(async (server) => {
    const { token } = await newToken(server, ["keys.sign"]);
    return () => server.call("AdminService/RevokeToken", { id: token.id });
  });
