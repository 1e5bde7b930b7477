// Does a kubelet's work without a container: it gives the real programs a pod's arguments,
// variables and files. Only the mount points move, to a scratch directory, and the ports, to
// loopback. When the tests run as root, the programs run as the pod's user.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { program, scratchDir } from "../e2e/support/server.mjs";

export const isRoot = process.getuid() === 0;

/** `dataOf(kind, name)` gives the text of each key of a Secret or ConfigMap, or undefined. */
export function makePod(spec, dataOf) {
  const [container] = spec.containers;
  const { runAsUser, runAsGroup, fsGroup } = spec.securityContext;
  const top = scratchDir();
  chmodSync(top, 0o755);
  const inPod = (text) =>
    container.volumeMounts.some(({ mountPath }) => text.startsWith(mountPath)) ? top + text : text;
  function own(path, mode) {
    if (isRoot) chownSync(path, 0, fsGroup);
    chmodSync(path, mode);
  }

  for (const { name, mountPath } of container.volumeMounts) {
    const dir = inPod(mountPath);
    mkdirSync(dir, { recursive: true });
    const projected = spec.volumes.find((volume) => volume.name === name)?.projected;
    for (const { secret } of projected?.sources ?? []) {
      const files = dataOf("Secret", secret.name);
      assert.ok(files || secret.optional, `there is no secret ${secret.name}`);
      for (const [file, text] of Object.entries(files ?? {})) {
        writeFileSync(join(dir, file), text);
        own(join(dir, file), projected.defaultMode);
      }
    }
    own(dir, projected ? 0o755 : 0o2775);
  }

  // A container may open far more files than this machine may let us.
  const env = { CURVET_LIMITS_CONNECTIONS: "256" };
  for (const { configMapRef } of container.envFrom) {
    Object.assign(env, dataOf("ConfigMap", configMapRef.name));
  }
  for (const { name, value, valueFrom } of container.env) {
    const from = valueFrom?.secretKeyRef;
    env[name] = from ? dataOf("Secret", from.name)[from.key] : inPod(value);
  }
  for (const { name, containerPort } of container.ports) {
    const variable = `CURVET_${name.toUpperCase()}_LISTEN`;
    assert.equal(env[variable], `0.0.0.0:${containerPort}`);
    env[variable] = "127.0.0.1:0";
  }

  // The pod's user may be unable to reach the checkout.
  copyFileSync(program("curvetd"), join(top, "curvetd"));
  function curvetd(args) {
    const user = isRoot && { uid: runAsUser, gid: runAsGroup };
    const child = spawn(join(top, "curvetd"), args.map(inPod), { env, cwd: top, ...user });
    process.on("exit", () => child.kill("SIGKILL"));
    let log = "";
    child.stderr.on("data", (chunk) => (log += chunk));
    return { child, ended: once(child, "close").then(([code]) => ({ code, log })) };
  }

  return {
    inPod,
    exec: (args) => curvetd(args).ended,
    /** Gives the address of each named port. */
    async start() {
      assert.equal(container.command, undefined);
      const { child, ended } = curvetd(container.args ?? []);
      const [line] = await Promise.race([
        once(createInterface(child.stdout), "line"),
        ended.then(({ log }) => Promise.reject(new Error(log))),
      ]);
      return { ...JSON.parse(line), stop: () => (child.kill(), ended) };
    },
  };
}
