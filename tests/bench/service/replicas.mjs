// Whether logins and sign-ups grow with the number of replicas. One machine cannot show that with its processors,
// so each round trip to PostgreSQL is made slow enough to be the limit. The ideal ratio is 0.25.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { client } from "@serenity-kit/opaque";
import { succeeds } from "../../e2e/support/calls.mjs";
import { startLink } from "../../e2e/support/link.mjs";
import { fromPeer } from "../../e2e/support/peer-server.mjs";
import { createCluster } from "../../e2e/support/postgres.mjs";
import { newDeployment } from "../../e2e/support/replicas.mjs";
import { fileWith, succeeds as prints } from "../../e2e/support/run.mjs";
import { base64, program } from "../../e2e/support/server.mjs";
import { countTrips } from "../../e2e/support/trips.mjs";
import { bearer } from "../../e2e/support/wire.mjs";
import { newNoiseDevice } from "./noise.mjs";

const DELAY_MS = 2;
const IN_FLIGHT = 16; // on each replica

/** The time between logins, while `curvet bench` keeps all the replicas busy. */
async function timePerLogin(replicas) {
  const load = ["bench", "login", "--rate=0", "--duration=20", `--concurrency=${IN_FLIGHT}`, "--json"];
  const reports = await Promise.all(
    replicas.map(({ grpc, adminToken }) =>
      prints(program("curvet"), ["--server", grpc, "--token-file", fileWith(adminToken), ...load]),
    ),
  );
  return 1e9 / reports.reduce((total, report) => total + JSON.parse(report).perSecond, 0);
}

/** The same for any work. `newWorker(call)` gives a function that does it once. */
const timePer = (newWorker) => async (replicas) => {
  const agent = new Agent({ keepAlive: true }); // fetch would take more of the processors
  const caller = (server) => async (method, body) => {
    const headers = { ...bearer(server), "content-type": "application/json" };
    const call = request(`${server.url}/curvet.v1.${method}`, { agent, method: "POST", headers });
    const [response] = await once(call.end(JSON.stringify(body)), "response");
    return succeeds({ status: response.statusCode, body: await json(response) });
  };
  const workers = await Promise.all(replicas.flatMap((server) => Array.from({ length: IN_FLIGHT }, () => newWorker(caller(server)))));
  const started = performance.now();
  let done = 0;
  await Promise.all(
    workers.map(async (work) => {
      for (; performance.now() - started < 10_000; done++) await work();
    }),
  );
  agent.destroy();
  return (1e6 * (performance.now() - started)) / done;
};

// The server cannot tell that every user has the same record, which spares this process Argon2id.
function newSignUp(call) {
  const registrationRequest = fromPeer(client.startRegistration({ password: "p" }).registrationRequest);
  const registrationRecord = base64(Buffer.concat([Buffer.from(registrationRequest, "base64"), Buffer.alloc(160)]));
  return async () => {
    const username = randomUUID();
    const { ticket } = await call("AdminService/CreateTicket", { username });
    const { flowId } = await call("PasswordService/StartRegistration", { username, registrationRequest, ticket });
    await call("PasswordService/FinishRegistration", { flowId, registrationRecord });
  };
}

export const loginsOnReplicas = () => compare(timePerLogin);
export const signUpsOnReplicas = () => compare(timePer(newSignUp));
export const devicesOnReplicas = () => compare(timePer(newNoiseDevice));

let trips;
/** `before` is what the count was in the first release. */
export const tripsOf = (name, before) => async () => {
  const stops = [];
  trips ??= await countTrips({ after: (stop) => stops.push(stop) }, createCluster());
  for (const stop of stops) await stop();
  return { unit: "trips", ours: trips[name], theirs: before, peer: "the first release, as counted then" };
};

async function compare(timeOn) {
  const deployment = newDeployment(createCluster());
  const { url } = await startLink(deployment, DELAY_MS);
  const flags = ["--limits-address-logins-per-second=1000"];
  const replicas = [];
  while (replicas.length < 4) replicas.push(await deployment.start({ database: url, flags }));
  const [theirs, ours] = [await timeOn(replicas.slice(0, 1)), await timeOn(replicas)];
  await Promise.all(replicas.map((replica) => replica.stop()));
  return { unit: "ns", ours, theirs, peer: `one replica (${DELAY_MS} ms from PostgreSQL)` };
}
