// Checks deploy/ with each format's own tool, and against a real server. No container is run.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { selfSigned } from "../e2e/support/certificate.mjs";
import { fileWith, run, succeeds } from "../e2e/support/run.mjs";
import { program, root, scratchDir, startServer } from "../e2e/support/server.mjs";

const path = (name) => join(root, "deploy", name);
const read = (name) => readFileSync(path(name), "utf8");
const venv = (name) => join(root, "build/venv/bin", name);

async function readYaml(name) {
  const script = `import json, sys, ruamel.yaml
json.dump(ruamel.yaml.YAML(typ="safe").load(sys.stdin), sys.stdout)`;
  return JSON.parse(await succeeds(venv("python"), ["-c", script], { input: read(name) }));
}

test("the systemd unit is valid and hardened", async () => {
  const file = join(scratchDir(), "curvet.service");
  const unit = read("systemd/curvet.service").replace("/usr/bin/curvetd", program("curvetd"));
  const verify = ["verify", "--recursive-errors=yes", file];
  writeFileSync(file, unit.replace("ProtectHome", "ProtectHone"));
  assert.notEqual((await run("systemd-analyze", verify)).code, 0);
  writeFileSync(file, unit);
  await succeeds("systemd-analyze", verify);
  await succeeds("systemd-analyze", ["security", "--offline=yes", "--threshold=15", file]);
});

test("the packaged settings work with every example turned on", async () => {
  const dir = scratchDir();
  mkdirSync(join(dir, "tls"));
  const { cert } = await selfSigned(join(dir, "tls"));
  writeFileSync(join(dir, "curvet.toml"), read("systemd/curvet.toml").replace(/^#(?=\S)/gm, ""));
  const server = await startServer({ flags: ["--config", join(dir, "curvet.toml")] });
  await succeeds("curl", ["-fsS", "--cacert", cert, `https://${server.http}/readyz`]).finally(
    server.stop,
  );
});

test("the Compose file fits its schema, and its settings pass its health check", async (t) => {
  const schema = ["--builtin-schema", "vendor.compose-spec"];
  await succeeds(venv("check-jsonschema"), [...schema, path("compose.yaml")]);
  const { environment, healthcheck } = (await readYaml("compose.yaml")).services.curvet;
  const { dir } = await selfSigned();
  // startServer's flags move the three ports to loopback.
  const env = JSON.parse(JSON.stringify(environment).replaceAll("/etc/curvet/tls", dir));
  // A container may open far more files than this machine may let us.
  const server = await startServer({ env, flags: ["--limits-connections", "256"] });
  t.after(() => server.stop());
  const [, command, ...args] = healthcheck.test;
  const url = new URL(args.pop());
  assert.equal(`0.0.0.0:${url.port}`, env.CURVET_METRICS_LISTEN);
  url.host = server.metrics;
  await succeeds(command, [...args, url.href]);
  assert.doesNotMatch(server.log(), /"warn/);
});

test("every alert has a rule test, and passes it", async () => {
  await succeeds("promtool", ["check", "rules", "--lint-fatal", path("prometheus/alerts.yml")]);
  await succeeds("promtool", ["test", "rules", path("prometheus/alerts.test.yml")]);
  const names = (file, pattern) => read(file).match(pattern);
  assert.deepEqual(
    names("prometheus/alerts.test.yml", /(?<=- name: )\w+/g),
    names("prometheus/alerts.yml", /(?<=- alert: )\w+/g),
  );
});

/** Starts a Prometheus that scrapes `target`, and returns a function that counts a query's series. */
async function startPrometheus(t, target, cert) {
  const job = {
    job_name: "curvet",
    scrape_interval: "200ms",
    scheme: "https",
    tls_config: { ca_file: cert },
    static_configs: [{ targets: [target] }],
  };
  const child = spawn("prometheus", [
    `--config.file=${fileWith(JSON.stringify({ scrape_configs: [job] }))}`,
    `--storage.tsdb.path=${scratchDir()}`,
    "--web.listen-address=127.0.0.1:0",
  ]);
  t.after(() => child.kill("SIGKILL"));
  let address;
  for await (const line of createInterface(child.stderr)) {
    address = line.match(/"Listening on" address=(\S+)/)?.[1];
    if (address) break;
  }
  assert.ok(address, "Prometheus did not start");
  child.stderr.resume();
  return async (query) => {
    const response = await fetch(
      `http://${address}/api/v1/query?${new URLSearchParams({ query })}`,
    );
    if (response.status === 503) return 0; // It is still starting.
    const { data, error } = await response.json();
    assert.equal(error, undefined, query);
    return data.result.length;
  };
}

test("the dashboard's queries and the alerts' metrics find data from a real server", async (t) => {
  const { cert, flags } = await selfSigned();
  const server = await startServer({ flags });
  t.after(() => server.stop());
  const countSeries = await startPrometheus(t, server.metrics, cert);
  const cli = (...args) =>
    run(program("curvet"), ["--data-dir", server.dataDir, "--ca-file", cert, ...args]);
  await cli("key", "create", "orders", "--algorithm", "ed25519");

  const { panels, templating } = JSON.parse(read("grafana/curvet.json"));
  const [, metric, label] = templating.list[1].query.match(/^label_values\((\w+), (\w+)\)$/);
  const queries = new Set([
    `${metric}{${label}!=""}`,
    ...panels
      .flatMap((panel) => panel.targets)
      .map(({ expr }) => expr.replaceAll("$instance", ".+").replaceAll("$__rate_interval", "1m")),
    // With their selectors, but for the codes of failures that cannot be had on demand.
    ...read("prometheus/alerts.yml").match(/\b(curvet_\w+|up\b)(\{(method|job)=.*?\})?/g),
  ]);
  const order = fileWith("Pay Ada 10 coins.");
  for (const end = Date.now() + 60_000; queries.size && Date.now() < end; await sleep(500)) {
    for (const key of ["orders", "absent"]) await cli("sign", "--key", key, order);
    for (const query of queries) if (await countSeries(query)) queries.delete(query);
  }
  assert.deepEqual([...queries], []);
});
