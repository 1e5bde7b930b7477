import { refused, succeeds } from "./calls.mjs";
import { createKey, sign } from "./replicas.mjs";

/** The calls of WorkloadService, on a server that gets the key "ci/release". */
export async function workloadsOn(server) {
  await createKey(server, "ci/release");
  const create = (name, spec, { replace, ...options } = {}) =>
    server.call("WorkloadService/CreateRole", { name, replace, spec: { actions: ["keys.sign"], keyPrefixes: ["ci/"], ...spec } }, options);
  const login = async (role, jwt) => server.call("WorkloadService/Login", { role, jwt: await jwt }, { token: null });
  const signWith = (token, key = "ci/release") => sign(server, key, { token });
  return {
    create,
    login,
    signWith,
    role: async (...given) => (await succeeds(create(...given))).role,
    token: async (role, jwt) => (await succeeds(login(role, jwt))).secret,
    explain: async (role, jwt) => (await succeeds(server.call("WorkloadService/ExplainLogin", { role, jwt: await jwt }))).refusal ?? "",
    hasEnded: (token, reason = "TOKEN_INVALID") => refused(signWith(token), "unauthenticated", reason),
    isRefused: (role, jwt) => refused(login(role, jwt), "unauthenticated", "JWT_REFUSED"),
  };
}
