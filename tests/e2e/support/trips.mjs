// How many round trips to PostgreSQL each kind of work takes, for a budget in CI and the benchmarks.
import { randomBytes } from "node:crypto";
import { server as peer } from "@serenity-kit/opaque";
import { logIn, signUp, succeeds } from "./calls.mjs";
import { startFleet } from "./devices.mjs";
import { startLink } from "./link.mjs";
import { newDeployment } from "./replicas.mjs";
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
  async function least(runs, work, kind = "trips") {
    const counts = [];
    while (counts.length < runs) {
      const before = link[kind];
      await work();
      counts.push(link[kind] - before);
    }
    return Math.min(...counts);
  }

  await succeeds(signUp(server, "ada", password));
  let { knownClientToken } = await logIn(server, "ada", password);
  const device = await fleet.enrolled("meter");
  const many = (make) => Array.from({ length: 4096 }, make);
  const record = base64(Buffer.concat([Buffer.from(peer.getPublicKey(peer.createSetup()), "base64url"), Buffer.alloc(160)]));
  const serverSetup = peer.createSetup();
  // A batch is one write. Every replica then reads its audit entries, which is not the call's cost.
  const batch = (method, request) => least(2, () => succeeds(server.call(method, request())), "writeTrips");
  return {
    login: await least(12, async () => ({ knownClientToken } = await logIn(server, "ada", password, knownClientToken))),
    signup: await least(12, async () => {
      const username = newName();
      const { ticket } = await succeeds(server.call("AdminService/CreateTicket", { username }));
      await succeeds(signUp(server, username, password, ticket));
    }),
    device_login: await least(12, () => device.run("login")),
    enroll_4096: await batch("DeviceService/EnrollDevices", () => ({ suite: "x25519", devices: many(newDevice) })),
    import_4096: await batch("AdminService/ImportUsers", () => ({
      serverSetup,
      users: many(() => ({ username: newName(), registrationRecord: record })),
    })),
  };
}
