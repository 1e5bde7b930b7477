// A deployment in PostgreSQL, whose replicas share only a URL and two secret files.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { QUICK_SIGNUP } from "./calls.mjs";
import { createDatabase, newMasterKey } from "./postgres.mjs";
import { fileWith } from "./run.mjs";
import { base64, startServer } from "./server.mjs";

export function newDeployment(cluster) {
  const database = createDatabase(cluster);
  const keyFile = fileWith(newMasterKey());
  const tokenFile = fileWith(randomBytes(32).toString("hex"));
  const options = ({ flags = [], adminTokenFile = tokenFile, ...others } = {}) => ({
    database,
    adminTokenFile,
    env: { CURVET_MASTER_KEY_FILE: keyFile, CURVET_ADMIN_TOKEN_FILE: adminTokenFile },
    flags: [...QUICK_SIGNUP, ...flags],
    ...others,
  });
  return { cluster, database, options, start: (given) => startServer(options(given)) };
}

export const createKey = (server, name) =>
  server.call("KeyService/CreateKey", { name, algorithm: "ed25519" });

export const sign = (server, key, options) =>
  server.call("SigningService/Sign", { key, message: base64("a message") }, options);

/** Polls for up to 30 seconds. */
export async function until(condition) {
  const deadline = Date.now() + 30_000;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `never true: ${condition}`);
    await sleep(25);
  }
}
