// A Kubernetes API server on loopback. It has no nodes and no controllers, so nothing runs on it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { selfSigned } from "../e2e/support/certificate.mjs";
import { newKeyPair } from "../e2e/support/key-pairs.mjs";
import { fileWith, run } from "../e2e/support/run.mjs";
import { scratchDir } from "../e2e/support/server.mjs";

// Neither program takes port 0.
async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** `kubectl` reaches only this server, and takes a warning for an error. */
export async function startApiServer() {
  const children = [];
  const stop = () => children.forEach((child) => child.kill("SIGKILL"));
  process.on("exit", stop);
  let log = "";
  function start(name, flags) {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = spawn(name, args, { env: { PATH: process.env.PATH } });
    child.stderr.on("data", (chunk) => (log = (log + chunk).slice(-4000)));
    children.push(child);
  }

  const [port, etcdPort, peerPort] = await freePorts(3);
  const [etcd, peer] = [etcdPort, peerPort].map((number) => `http://127.0.0.1:${number}`);
  start("etcd", {
    "data-dir": scratchDir(),
    "listen-client-urls": etcd,
    "advertise-client-urls": etcd,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
    "unsafe-no-fsync": true,
    "log-level": "error",
  });

  const { dir, cert } = await selfSigned();
  const token = randomUUID();
  const { privateKey } = newKeyPair("ec", { namedCurve: "P-256" });
  const accountKey = fileWith(privateKey.export({ type: "sec1", format: "pem" }));
  const issuer = `https://127.0.0.1:${port}`;
  start("kube-apiserver", {
    "etcd-servers": etcd,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "secure-port": port,
    "tls-cert-file": cert,
    "tls-private-key-file": `${dir}/key.pem`,
    "token-auth-file": fileWith(`${token},test,1,system:masters\n`),
    "authorization-mode": "RBAC",
    "service-account-issuer": issuer,
    "service-account-key-file": accountKey,
    "service-account-signing-key-file": accountKey,
    "service-cluster-ip-range": "10.96.0.0/24",
  });

  const cluster = { server: issuer, "certificate-authority": cert };
  const config = {
    "current-context": "test",
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    clusters: [{ name: "test", cluster }],
    users: [{ name: "test", user: { token } }],
  };
  const env = { KUBECONFIG: fileWith(JSON.stringify(config)) };
  const kubectl = (args, input) =>
    run("kubectl", ["--warnings-as-errors", ...args], { env, input });
  const deadline = Date.now() + 180_000;
  while ((await kubectl(["get", "--raw", "/readyz"])).code !== 0) {
    const alive = children.every((child) => child.exitCode === null);
    assert.ok(alive && Date.now() < deadline, `the API server did not start: ${log}`);
    await sleep(500);
  }
  return { kubectl, env, issuer, cert, stop };
}
