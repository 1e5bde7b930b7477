// Follows docs/operating/deploy.md on a real API server, then runs the pod that it stored as processes.
import assert from "node:assert/strict";
import { createPublicKey, verify } from "node:crypto";
import { chmodSync, chownSync, copyFileSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { selfSigned } from "../e2e/support/certificate.mjs";
import * as postgres from "../e2e/support/postgres.mjs";
import { fileWith, run, succeeds } from "../e2e/support/run.mjs";
import { program, root, scratchDir } from "../e2e/support/server.mjs";
import { startApiServer } from "./api-server.mjs";
import { isRoot, makePod } from "./pod.mjs";

const { kubectl, env, issuer, cert: clusterCa, stop } = await startApiServer();
after(stop);
const cluster = postgres.createCluster();
const { dir: home, cert } = await selfSigned();
symlinkSync(join(root, "deploy"), join(home, "deploy"));
for (const name of ["postgresql-ca.pem", "ca.pem"]) copyFileSync(cert, join(home, name));
copyFileSync(clusterCa, join(home, "cluster-ca.pem"));

const guide = readFileSync(join(root, "docs/operating/deploy.md"), "utf8");
const [, steps] = guide.match(/^## Kubernetes$.*?^```sh$(.*?)^```$/ms);
const script = steps.replace(/postgresql:[^']*/, postgres.createDatabase(cluster));
await succeeds("bash", ["-ec", script], { cwd: home, env, timeout: 180_000 });

const kinds = "statefulset,service,hpa,pdb,networkpolicy,secret,configmap";
const { items } = JSON.parse((await kubectl(["get", "-n", "curvet", "-o", "json", kinds])).stdout);
const all = (kind) => items.filter((item) => item.kind === kind);
const [replicas] = all("StatefulSet");
const { spec, metadata } = replicas.spec.template;
const [container] = spec.containers;

function dataOf(kind, name) {
  const data = all(kind).find((item) => item.metadata.name === name)?.data;
  if (kind !== "Secret" || !data) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));
}

test("the manifests pass a dry run, which catches a misspelt field and a soft pod", async () => {
  const manifests = (await kubectl(["kustomize", join(root, "deploy/kubernetes")])).stdout;
  const dryRun = (text) => kubectl(["apply", "--dry-run=server", "-f", "-"], text);
  const { code, stderr } = await dryRun(manifests);
  assert.equal(code, 0, stderr);
  for (const [from, to, complaint] of [
    ["readinessProbe:", "readynessProbe:", /unknown field .*readynessProbe/],
    ["PrivilegeEscalation: false", "PrivilegeEscalation: true", /PodSecurity "restricted/],
  ]) {
    const result = await dryRun(manifests.replace(from, to));
    assert.match(result.stderr, complaint);
    assert.notEqual(result.code, 0);
  }
});

// The API server checks each object alone.
test("the objects name one another, and the image's user", () => {
  const [{ spec: policy }] = all("NetworkPolicy");
  const services = all("Service");
  for (const selector of [
    ...services.map((service) => service.spec.selector),
    all("PodDisruptionBudget")[0].spec.selector.matchLabels,
    policy.podSelector.matchLabels,
  ]) {
    assert.deepEqual(selector, metadata.labels);
  }
  const ports = new Set(container.ports.map(({ name }) => name));
  const served = services.flatMap((service) => service.spec.ports).map((port) => port.targetPort);
  const admitted = policy.ingress.flatMap((rule) => rule.ports).map(({ port }) => port);
  assert.deepEqual([new Set(served), new Set(admitted)], [ports, ports]);
  assert.ok(services.some((service) => service.metadata.name === replicas.spec.serviceName));
  assert.deepEqual(all("HorizontalPodAutoscaler")[0].spec.scaleTargetRef, {
    apiVersion: replicas.apiVersion,
    kind: replicas.kind,
    name: replicas.metadata.name,
  });

  const image = readFileSync(join(root, "deploy/Containerfile"), "utf8").split("\n");
  const { runAsUser, runAsGroup } = spec.securityContext;
  assert.ok(image.includes(`USER ${runAsUser}:${runAsGroup}`));
  assert.ok(image.includes('ENTRYPOINT ["curvetd"]'));
});

test("a pod has time to finish its calls when it is stopped", async () => {
  const usage = await succeeds(program("curvetd"), ["--help"]);
  const [, seconds] = usage.match(/--limits-stop-timeout.*\n.*\[(\d+)s\]/);
  const pause = container.lifecycle.preStop.sleep.seconds;
  const [age, drain] = ["CONNECTION_AGE", "DRAIN_TIME"].map((name) =>
    parseInt(container.env.find((variable) => variable.name === `CURVET_LIMITS_${name}`).value),
  );
  assert.ok(drain >= 1.2 * age);
  assert.ok(pause + drain + Number(seconds) + 2 < spec.terminationGracePeriodSeconds);
});

test("Prometheus can find a replica that is not ready", () => {
  const { clusterIP, publishNotReadyAddresses } = all("Service").find(({ metadata }) => metadata.name === "curvet-all").spec;
  assert.deepEqual([clusterIP, publishNotReadyAddresses], ["None", true]);
});

test("the network policy lets a replica reach issuers and mail", () => {
  const open = all("NetworkPolicy")[0].spec.egress.filter(({ to }) => !to).flatMap(({ ports }) => ports);
  assert.deepEqual(open.map(({ port }) => port).sort((a, b) => a - b), [443, 465, 587, 5432, 6443]);
});

async function passes(server, probe) {
  const { scheme, port, path } = container[probe].httpGet;
  const url = `${scheme}://${server[port]}${path}`;
  return (await run("curl", ["-fsS", "--cacert", cert, url])).code === 0;
}

async function becomesReady(server, wanted) {
  const deadline = Date.now() + 120_000;
  while ((await passes(server, "readinessProbe")) !== wanted) {
    assert.ok(Date.now() < deadline, `readiness did not become ${wanted}`);
    await sleep(200);
  }
}

if (isRoot) {
  chownSync(cluster, statSync(cluster).uid, spec.securityContext.runAsGroup);
  chmodSync(cluster, 0o710);
}

test("the example job logs in with a JWT of its service account, and signs", async (t) => {
  const server = await makePod(spec, dataOf).start();
  t.after(server.stop);
  const section = guide.match(/^### Pods that sign$.*?^## /ms)[0];
  const [byDiscovery, byCopy] = [...section.matchAll(/^```sh$(.*?)^```$/gms)].map(([, code]) => code);
  const reach = { PATH: `${program("")}:${process.env.PATH}`, CURVET_SERVER: server.grpc };
  const administer = (code) =>
    succeeds("bash", ["-ec", code.replace("https://kubernetes.default.svc.cluster.local", issuer)], {
      cwd: home,
      env: { ...env, ...reach, issuer, CURVET_CA_FILE: "ca.pem", CURVET_TOKEN_FILE: "admin-token" },
    });
  await administer(byDiscovery);

  // The kubelet's work.
  const get = async (...words) => JSON.parse((await kubectl(["get", "-n", "shop", "-o", "json", ...words])).stdout);
  const pod = (await get("job", "sign")).spec.template.spec;
  const [{ command, env: variables, volumeMounts }] = pod.containers;
  const [{ serviceAccountToken: projected }, { configMap }] = pod.volumes[0].projected.sources;
  const volume = scratchDir();
  const inPod = (text) => text.replace(volumeMounts[0].mountPath, volume);
  for (const [name, text] of Object.entries((await get("configmap", configMap.name)).data)) writeFileSync(join(volume, name), text);
  async function runJob(account = pod.serviceAccountName, audience = ["--audience", projected.audience]) {
    const jwt = await kubectl(["create", "token", "-n", "shop", account, ...audience, `--duration=${projected.expirationSeconds}s`]);
    writeFileSync(join(volume, projected.path), jwt.stdout);
    const own = Object.fromEntries(variables.map(({ name, value }) => [name, inPod(value)]));
    return run(command[0], command.slice(1).map(inPod), { env: { ...own, ...reach } });
  }

  const publicKey = createPublicKey(await administer("curvet key export shop-orders"));
  async function signs() {
    const { stdout, stderr } = await runJob();
    assert.ok(verify(null, readFileSync(inPod(command.at(-1))), publicKey, Buffer.from(stdout, "base64")), stderr);
  }
  await signs();
  await kubectl(["create", "serviceaccount", "-n", "shop", "other"]);
  assert.match((await runJob("other")).stderr, /JWT_REFUSED/);
  assert.match((await runJob(pod.serviceAccountName, [])).stderr, /JWT_REFUSED/);

  await administer(`kubectl delete clusterrolebinding issuer-discovery${byCopy}`);
  await signs();
});

test("pods serve one deployment with their own settings, files and probes", async (t) => {
  const start = async (pod) => {
    const server = await pod.start();
    t.after(server.stop);
    return server;
  };
  const cli = (server, tokenFile, ...args) =>
    succeeds(program("curvet"), [
      ...["--server", `grpcs://${server.grpc}`, "--ca-file", cert, "--token-file", tokenFile],
      ...args,
    ]);
  const token = join(home, "admin-token");
  const [order, signature] = [fileWith("Pay Ada 10 coins."), fileWith("")];

  const pod = makePod(spec, dataOf);
  const first = await start(pod);
  for (const probe of ["startupProbe", "livenessProbe", "readinessProbe"]) {
    assert.ok(await passes(first, probe), probe);
  }
  await cli(first, token, "key", "create", "orders", "--algorithm", "ed25519");
  await cli(first, token, "sign", "--key", "orders", "--out", signature, order);
  assert.match(readFileSync(pod.inPod("/var/lib/curvet/signing.log"), "utf8"), /"orders"/);

  // The token's secret is deleted, and a setting is changed so that the outage below can be short.
  const later = makePod(spec, (kind, name) => {
    if (kind === "ConfigMap") return { ...dataOf(kind, name), CURVET_LIMITS_DATABASE_GRACE: "2s" };
    return name === "curvet-admin-token" ? undefined : dataOf(kind, name);
  });
  const second = await start(later);
  await becomesReady(second, true);
  await cli(second, token, "verify", "--key", "orders", "--signature-file", signature, order);

  const [, reset] = guide.match(/exec curvet-0 -- curvetd (reset-admin-token .*)/);
  const { code, log } = await pod.exec(reset.split(" "));
  assert.equal(code, 0, log);
  assert.match(await cli(first, pod.inPod(reset.split(" ").at(-1)), "key", "list"), /orders/);
  const stopped = await first.stop();
  assert.equal(stopped.code, 0);
  assert.doesNotMatch(stopped.log, /"(warn|error)/);

  await postgres.crashCluster(cluster);
  await becomesReady(second, false);
  assert.ok(await passes(second, "livenessProbe"), "a restart would not bring the database back");
  await postgres.startCluster(cluster);
  await becomesReady(second, true);
});
