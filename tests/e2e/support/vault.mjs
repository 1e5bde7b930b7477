// Vault's HTTP API, and a real Vault to compare with.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { scratchDir } from "./server.mjs";
import { eventually, freePort } from "./wire.mjs";

export const VAULT_API = ["--vault-api", "true"];

/** `line` is like "PUT transit/keys/a". A body that is a string is sent as it is. */
export const vaultApi = (url, token) => async (line, body, headers) => {
  const [method, path] = line.split(" ");
  const response = await fetch(`${url}/v1/${path}`, {
    method,
    headers: { ...(token && { "x-vault-token": token }), ...headers },
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });
  const text = await response.text();
  return { status: response.status, ...(text && JSON.parse(text)) };
};

/** Runs `vault server`, with no setting of the developer's, until its log has `sign`. */
export async function runVault(flags, sign, { path = "vault", env } = {}) {
  const child = spawn(path, ["server", ...flags], { env: { PATH: process.env.PATH, HOME: scratchDir(), ...env } });
  process.on("exit", () => child.kill("SIGKILL"));
  const closed = once(child, "close");
  let log = "";
  for (const output of [child.stdout, child.stderr]) output.on("data", (chunk) => (log += chunk));
  await eventually(() => {
    if (child.exitCode !== null) throw new Error(`Vault exited: ${log}`);
    return log.includes(sign);
  });
  return { pid: child.pid, stop: () => child.kill() && closed };
}

/** In dev mode, with Transit mounted: its storage is memory, and it has no audit device. */
export async function startDevVault(path) {
  const [address, token] = [`127.0.0.1:${await freePort()}`, randomUUID()];
  const flags = ["-dev", "-dev-no-store-token", `-dev-listen-address=${address}`];
  const vault = await runVault(flags, "Root Token:", { path, env: { VAULT_DEV_ROOT_TOKEN_ID: token } });
  const url = `http://${address}`;
  const api = vaultApi(url, token);
  await api("POST sys/mounts/transit", { type: "transit" });
  return { ...vault, url, token, api };
}
