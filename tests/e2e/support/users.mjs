// A real server, with the npm package as its users' client and as their administrator.
import assert from "node:assert/strict";
import { QUICK_SIGNUP } from "./calls.mjs";
import { startServer } from "./server.mjs";
import { importPackage } from "./wasm.mjs";

const { Curvet } = await importPackage("curvet");
const { CurvetAdmin } = await importPackage("curvet/admin");

export const fails = (promise, reason, more) => assert.rejects(promise, { reason, ...more });

export async function startDeployment(flags = [], { dataDir, defaults = QUICK_SIGNUP } = {}) {
  const server = await startServer({ dataDir, flags: [...defaults, ...flags] });
  const connect = (options) => Curvet.connect({ url: server.url, ...options });
  const client = await connect();
  return {
    server,
    connect,
    client,
    admin: new CurvetAdmin({ url: server.url, token: server.adminToken }),

    /** Signs up, and gives the credentials. */
    async newUser(username, password = "correct horse battery staple") {
      await client.password.register({ username, password });
      return { username, password };
    },
  };
}
