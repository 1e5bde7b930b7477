// Starts a real curvetd on loopback, in a directory of its own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { createDatabase, newMasterKey } from "./postgres.mjs";

export const root = fileURLToPath(new URL("../../..", import.meta.url));

/** The path of curvetd or curvet. CURVET_BIN picks another build, such as the sanitized one. */
export const program = (name) => resolve(process.env.CURVET_BIN ?? join(root, "build/bin"), name);

export const sanitized = program("").includes("sanitize");

/** The environment without the developer's own curvet settings. */
export const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("CURVET_")),
);

export const base64 = (bytes) => Buffer.from(bytes).toString("base64");

/** A directory that is removed when the process ends. */
export function scratchDir() {
  const dir = mkdtempSync(join(tmpdir(), "curvet-"));
  process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
  return dir;
}
process.setMaxListeners(0);

/** If set, the directory of a test cluster in which every server keeps its database. */
export const postgres = process.env.CURVET_TEST_POSTGRES;
const databases = new Map();

function databaseOf(dataDir) {
  if (postgres && !databases.has(dataDir)) {
    databases.set(dataDir, createDatabase(postgres));
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    writeFileSync(join(dataDir, "master.key"), newMasterKey(), { mode: 0o600 });
  }
  return databases.get(dataDir);
}

/** `database` is a URL, or "" for SQLite whatever the suite runs on. `through` is a command that runs it. */
export async function startServer({
  dataDir = join(scratchDir(), "data"),
  database = databaseOf(dataDir),
  adminTokenFile = join(dataDir, "admin-token"),
  flags = [],
  env,
  grpc,
  name = "curvetd",
  http,
  through = [],
} = {}) {
  const listen = ["grpc", "http", "metrics"].flatMap((port) => [
    `--${port}-listen`,
    { grpc, http }[port] ?? "127.0.0.1:0",
  ]);
  const [command, ...words] = [...through, program(name), "--data-dir", dataDir, ...listen, ...flags];
  const child = spawn(command, words, {
    // Without a drain, or each stop would wait for the connections that fetch keeps.
    env: { ...cleanEnv, CURVET_LIMITS_DRAIN_TIME: "0", ...(database && { CURVET_DATABASE: database }), ...env },
  });
  process.on("exit", () => child.kill("SIGKILL"));
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  const closed = once(child, "close");
  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    closed.then(([code]) => Promise.reject(new Error(`curvetd exited with ${code}: ${log}`))),
  ]);
  const addresses = JSON.parse(line);
  const adminToken = adminTokenFile && readFileSync(adminTokenFile, "utf8").trim();
  const url = `http://${addresses.http}`;
  /** In bytes, by its name in /proc, such as "RssAnon". */
  const memory = (name) =>
    1024 * new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1];

  return {
    ...addresses,
    url,
    dataDir,
    adminToken,
    pid: child.pid,
    log: () => log,
    memory,
    /** For a server that ends by itself. */
    exitCode: async () => (await closed)[0],

    /** Allows it `bytes` more memory and a minute of processor time. ASan's needs are its own. */
    cap(bytes) {
      if (sanitized) return;
      execFileSync("prlimit", [`--pid=${child.pid}`, `--data=${memory("VmData") + bytes}:`, "--cpu=60:"]);
    },

    /** Calls "KeyService/GetKey" or the like as Connect JSON. `token: null` sends none. */
    async call(method, request, { token = adminToken } = {}) {
      const response = await fetch(`${url}/curvet.v1.${method}`, {
        method: "POST",
        headers: {
          "content-type": "application/json",
          ...(token && { authorization: `Bearer ${token}` }),
        },
        body: JSON.stringify(request),
      });
      return { status: response.status, body: await response.json() };
    },

    /** Fails unless a graceful stop is clean, which is how a sanitizer's report surfaces. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      const [code] = await closed;
      if (signal === "SIGTERM" && code !== 0)
        throw new Error(`curvetd exited with ${code}: ${log}`);
    },
  };
}
