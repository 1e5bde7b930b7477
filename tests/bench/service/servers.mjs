// curvetd and Vault behind one interface: an Ed25519 key, an AES key, and a token that may only sign
// and encrypt with them.
import { spawnSync } from "node:child_process";
import { Agent, request as httpRequest } from "node:http";
import { join } from "node:path";
import { root, startServer } from "../../e2e/support/server.mjs";
import { startDevVault, VAULT_API, vaultApi } from "../../e2e/support/vault.mjs";

const agent = new Agent({ keepAlive: true });

/** JSON over HTTP/1.1. Without a body, a GET. */
function call(url, token, body) {
  const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
  return new Promise((resolve, reject) => {
    httpRequest(url, { method: body ? "POST" : "GET", headers, agent }, (response) => {
      let text = "";
      response.on("data", (chunk) => (text += chunk));
      response.on("end", () => {
        if (response.statusCode < 300) resolve(text && JSON.parse(text));
        else reject(new Error(`${url}: ${response.statusCode} ${text}`));
      });
    })
      .on("error", reject)
      .end(JSON.stringify(body));
  });
}

export async function startCurvet() {
  const server = await startServer({ flags: VAULT_API });
  const rpc = (method, token, body) => call(`${server.url}/curvet.v1.${method}`, token, body);
  const key = "bench";
  const created = await rpc("KeyService/CreateKey", server.adminToken, { name: key, algorithm: "ed25519" });
  await rpc("KeyService/CreateKey", server.adminToken, { name: "bench-aes", algorithm: "aes256-gcm" });
  const scope = { actions: ["keys.sign", "keys.encrypt"], keyPrefixes: [key] };
  const { secret } = await rpc("AdminService/CreateToken", server.adminToken, scope);
  return {
    pid: server.pid,
    publicKey: created.key.publicKey,
    stop: server.stop,
    transit: transit(server.url, secret),
    admin: vaultApi(server.url, server.adminToken),
    sign: async (message) => (await rpc("SigningService/Sign", secret, { key, message })).signature,
    async signBatch(messages) {
      const requests = messages.map((message) => ({ key, message }));
      const { results } = await rpc("SigningService/BatchSign", secret, { requests });
      return results.map(({ response }) => response.signature);
    },
  };
}

/** Vault's path and version, if it is on PATH or ./run has installed it. */
export function findVault() {
  for (const path of ["vault", join(root, "build/tools/vault/bin/vault")]) {
    const { status, stdout } = spawnSync(path, ["version"], { encoding: "utf8" });
    if (status === 0) return { path, version: /^[^\s,]+ [^\s,]+/.exec(stdout)[0] };
  }
  return undefined;
}

/** The two calls of Vault's API that either server answers, with a token that may make no other. */
function transit(url, token) {
  const api = async (route, body) => (await call(`${url}/v1/transit/${route}`, token, body)).data;
  return { sign: (body) => api("sign/bench", body), encrypt: (plaintext) => api("encrypt/bench-aes", { plaintext }) };
}

export async function startVault(path) {
  const { api, url, token, pid, stop } = await startDevVault(path);
  await api("POST transit/keys/bench", { type: "ed25519" });
  await api("POST transit/keys/bench-aes");
  const policy = ["sign/bench", "encrypt/bench-aes"].map((route) => `path "transit/${route}" { capabilities = ["update"] }`);
  await api("POST sys/policies/acl/signer", { policy: policy.join("\n") });
  const { auth } = await api("POST auth/token/create", { policies: ["signer"] });
  const scoped = transit(url, auth.client_token);
  const bare = ({ signature }) => signature.replace("vault:v1:", "");
  return {
    pid,
    publicKey: (await api("GET transit/keys/bench")).data.keys[1].public_key,
    stop,
    transit: scoped,
    admin: vaultApi(url, token),
    sign: async (input) => bare(await scoped.sign({ input })),
    signBatch: async (inputs) =>
      (await scoped.sign({ batch_input: inputs.map((input) => ({ input })) })).batch_results.map(bare),
  };
}
