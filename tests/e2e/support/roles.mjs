// A workload's role with an issuer of its own, for tests of the clients.
import { succeeds } from "./calls.mjs";
import { newIssuer } from "./issuer.mjs";
import { fileWith } from "./run.mjs";

/** By default it may do everything with keys. `file` holds a JWT that it takes. */
export async function addRole(server, name, more = {}) {
  const issuer = newIssuer();
  const spec = { ...issuer.spec(), actions: ["keys.*"], keyPrefixes: [""], ...more };
  const create = () => succeeds(server.call("WorkloadService/CreateRole", { name, spec }));
  await create();
  const jwt = await issuer.jwt();
  const file = fileWith(jwt);
  return {
    jwt,
    file,
    issuer,
    strangersJwt: await issuer.jwt({ sub: "stranger" }),
    env: { CURVET_ROLE: name, CURVET_JWT_FILE: file },
    async endTokens() {
      await succeeds(server.call("WorkloadService/DeleteRole", { name }));
      await create();
    },
  };
}

/** How many logins of workloads the server has answered. */
export async function loginsAt(server) {
  const metrics = await (await fetch(`http://${server.metrics}/metrics`)).text();
  const lines = metrics.matchAll(/^curvet_calls_total\{.*(?:WorkloadService\/Login|\/login)".* (\d+)$/gm);
  return [...lines].reduce((sum, [, count]) => sum + Number(count), 0);
}
