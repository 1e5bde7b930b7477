// How many round trips to PostgreSQL each kind of work takes, for a budget in CI and the benchmarks.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { server as peer } from "@serenity-kit/opaque";
import { logIn, signUp, succeeds } from "./calls.mjs";
import { startFleet } from "./devices.mjs";
import { startLink } from "./link.mjs";
import { psql } from "./postgres.mjs";
import { newDeployment, until } from "./replicas.mjs";
import { base64 } from "./server.mjs";

const password = "correct horse battery staple";
const newName = () => randomBytes(8).toString("hex");
export const newDevice = () => ({ id: newName(), publicKey: base64(Buffer.concat([randomBytes(31), Buffer.from([1])])) });

/** Each is the least of several runs, since the replica's own upkeep adds trips at random. */
export async function countTrips(t, cluster) {
  const deployment = newDeployment(cluster);
  const link = await startLink(deployment);
  const fleet = await startFleet(t, deployment.options({ database: link.url }));
  const { server } = fleet;
  let counted = 0;
  async function counting(work, kind = "trips") {
    const before = link[kind];
    const result = await work();
    counted += link[kind] - before;
    return result;
  }
  async function least(runs, work) {
    const counts = [];
    while (counts.length < runs) {
      counted = 0;
      await work();
      counts.push(counted);
    }
    return Math.min(...counts);
  }
  // The client's Argon2id blocks the link, and upkeep piles up meanwhile. That goes first.
  const calls = { call: (...given) => sleep(10).then(() => counting(() => server.call(...given))) };
  const isHeadSaved = () =>
    psql(deployment.database, "SELECT sequence = (SELECT MAX(sequence) FROM audit) FROM audit_ends WHERE name = 'head'") === "t";

  await succeeds(signUp(server, "ada", password));
  let { knownClientToken } = await logIn(server, "ada", password);
  const device = await fleet.enrolled("meter");
  const many = (make) => Array.from({ length: 4096 }, make);
  const record = base64(Buffer.concat([Buffer.from(peer.getPublicKey(peer.createSetup()), "base64url"), Buffer.alloc(160)]));
  const serverSetup = peer.createSetup();
  // A batch is one write. Every replica then reads its audit entries and saves their head, which is not the call's cost.
  const batch = (method, request) =>
    least(2, async () => {
      await until(isHeadSaved);
      await counting(() => succeeds(server.call(method, request())), "writeTrips");
    });
  return {
    login: await least(12, async () => ({ knownClientToken } = await logIn(calls, "ada", password, knownClientToken))),
    signup: await least(12, async () => {
      const username = newName();
      const { ticket } = await succeeds(calls.call("AdminService/CreateTicket", { username }));
      await succeeds(signUp(calls, username, password, ticket));
    }),
    device_login: await least(12, () => counting(() => device.run("login"))),
    enroll_4096: await batch("DeviceService/EnrollDevices", () => ({ suite: "x25519", devices: many(newDevice) })),
    import_4096: await batch("AdminService/ImportUsers", () => ({
      serverSetup,
      users: many(() => ({ username: newName(), registrationRecord: record })),
    })),
  };
}
