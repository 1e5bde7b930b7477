// Runs: own-cluster
// Two replicas are restarted in turn under load. The clients do only what any balancer does: they
// go to the other replica if one refuses the connection, or by HTTP/2 a stream that it has not seen.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { connect } from "node:http2";
import { test } from "node:test";
import { succeeds } from "../support/calls.mjs";
import { createCluster } from "../support/postgres.mjs";
import { createKey, newDeployment, until } from "../support/replicas.mjs";
import { bearer, encode, frame } from "../support/wire.mjs";

const SIGN = "/curvet.v1.SigningService/Sign";

function httpClient() {
  const agent = new Agent({ keepAlive: true });
  return async (server) => {
    const call = request(server.url + SIGN, { agent, method: "POST", headers: { ...bearer(server), "content-type": "application/json" } });
    const [response] = await once(call.end('{"key":"key","message":""}'), "response");
    await once(response.resume(), "end");
    assert.equal(response.statusCode, 200);
  };
}

function grpcClient() {
  const sessions = new Map();
  return async (server) => {
    let session = sessions.get(server.grpc);
    if (!session || session.closed || session.destroyed) {
      sessions.set(server.grpc, (session = connect(`http://${server.grpc}`).on("error", () => {})));
      await once(session, "connect");
    }
    const stream = session.request({ ":method": "POST", ":path": SIGN, "content-type": "application/grpc", te: "trailers", ...bearer(server) });
    let status;
    for (const event of ["response", "trailers"]) stream.on(event, (fields) => (status = fields["grpc-status"]));
    await once(stream.end(frame(encode([1, "key"], [2, ""]))).resume(), "close");
    assert.equal(status, "0");
  };
}

test("a rolling restart under load fails no call, on either port", { timeout: 120_000 }, async (t) => {
  const deployment = newDeployment(createCluster());
  const flags = ["--limits-connection-age=1s", "--limits-drain-time=30s"];
  const replicas = [await deployment.start({ flags }), await deployment.start({ flags })];
  t.after(() => Promise.all(replicas.map((replica) => replica.stop("SIGKILL"))));
  await succeeds(createKey(replicas[0], "key"));

  const made = { httpClient: 0, grpcClient: 0 };
  const failures = [];
  let stopped = false;
  const load = [httpClient, grpcClient].flatMap((newClient) =>
    Array.from({ length: 4 }, async () => {
      const call = newClient();
      for (let i = 0; !stopped && i < 200_000; i++) {
        await call(replicas[i % 2]).then(
          () => made[newClient.name]++,
          (error) => /ECONNREFUSED|REFUSED_STREAM/.test(error) || failures.push(`${newClient.name}: ${error}`),
        );
      }
    }),
  );
  const progress = () => {
    const before = { ...made };
    return until(() => Object.keys(made).every((name) => made[name] > before[name] + 100));
  };
  try {
    for (const i of [0, 1]) {
      await progress();
      const { grpc, http } = replicas[i];
      await replicas[i].stop();
      replicas[i] = await deployment.start({ flags, grpc, http });
    }
    await progress();
  } finally {
    stopped = true;
    await Promise.all(load);
  }
  assert.deepEqual(failures, []);
});
