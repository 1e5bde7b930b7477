// curvetd and Vault behind one interface: an Ed25519 key, and a token that may only sign with it.
import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Agent, request as httpRequest } from "node:http";
import { join } from "node:path";
import { root, scratchDir, startServer } from "../../e2e/support/server.mjs";
import { eventually, freePort } from "../../e2e/support/wire.mjs";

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
  const server = await startServer();
  const rpc = (method, token, body) => call(`${server.url}/curvet.v1.${method}`, token, body);
  const key = "bench";
  const created = await rpc("KeyService/CreateKey", server.adminToken, { name: key, algorithm: "ed25519" });
  const scope = { actions: ["keys.sign"], keyPrefixes: [key] };
  const { secret } = await rpc("AdminService/CreateToken", server.adminToken, scope);
  return {
    pid: server.pid,
    publicKey: created.key.publicKey,
    stop: server.stop,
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

/** In dev mode: its storage is memory, and it has no audit device. */
export async function startVault(path) {
  const address = `127.0.0.1:${await freePort()}`;
  const rootToken = randomUUID();
  const child = spawn(path, ["server", "-dev", "-dev-no-store-token", `-dev-listen-address=${address}`], {
    env: { PATH: process.env.PATH, HOME: scratchDir(), VAULT_DEV_ROOT_TOKEN_ID: rootToken },
  });
  process.on("exit", () => child.kill("SIGKILL"));
  const closed = once(child, "close");
  let log = "";
  for (const output of [child.stdout, child.stderr]) output.on("data", (chunk) => (log += chunk));
  await eventually(() => {
    if (child.exitCode !== null) throw new Error(`Vault exited: ${log}`);
    return log.includes("Root Token:");
  });

  const api = (route, token, body) => call(`http://${address}/v1/${route}`, token, body);
  await api("sys/mounts/transit", rootToken, { type: "transit" });
  await api("transit/keys/bench", rootToken, { type: "ed25519" });
  const policy = 'path "transit/sign/bench" { capabilities = ["update"] }';
  await api("sys/policies/acl/signer", rootToken, { policy });
  const { auth } = await api("auth/token/create", rootToken, { policies: ["signer"] });
  const sign = async (body) => (await api("transit/sign/bench", auth.client_token, body)).data;
  const bare = ({ signature }) => signature.replace("vault:v1:", "");
  return {
    pid: child.pid,
    publicKey: (await api("transit/keys/bench", rootToken)).data.keys[1].public_key,
    stop: () => child.kill() && closed,
    sign: async (input) => bare(await sign({ input })),
    signBatch: async (inputs) =>
      (await sign({ batch_input: inputs.map((input) => ({ input })) })).batch_results.map(bare),
  };
}
