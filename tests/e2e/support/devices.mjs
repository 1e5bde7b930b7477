// A server with a bridge, and devices to connect to it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { adopt, DeviceConsole } from "../../../clients/device/tools/console.mjs";
import { Host } from "../../../clients/device/tools/host.mjs";
import { run } from "./run.mjs";
import { cleanEnv, program, scratchDir, startServer } from "./server.mjs";

const scratch = scratchDir();
let files = 0;

export const newPath = () => join(scratch, `file-${files++}`);

/** Checks the firmware's "error ..." line. */
export const failsWith = (command, message) => assert.rejects(command, { message });

/** Starts curvet-simulated-device. A `timeout` this long means that a slow machine causes no retry. */
export async function simulate({ bridge, flash = newPath(), timeout = 10_000, flags = [] }) {
  const link = bridge ? ["--connect", bridge] : [];
  const child = spawn(
    program("curvet-simulated-device"),
    ["--flash", flash, "--timeout-ms", timeout, ...link, ...flags],
    { stdio: ["pipe", "pipe", "inherit"] },
  );
  const powerOff = await adopt(child);
  const device = Object.assign(new DeviceConsole(child.stdin, child.stdout), { flash, powerOff });
  await device.reply();
  return device;
}

/** Everything that it starts ends with the test `t`. */
export async function startFleet(t, options) {
  const server = await startServer(options);
  const host = new Host(program("curvet"), ["--data-dir", server.dataDir], {
    ...cleanEnv,
    ...(options?.adminTokenFile && { CURVET_TOKEN_FILE: options.adminTokenFile }),
  });
  const reports = newPath();
  const bridge = await host.startBridge("--listen", "127.0.0.1:0", "--reports", reports);
  const stops = [() => fleet.server.stop(), bridge.stop];
  t.after(async () => {
    for (const stop of stops.reverse()) await stop();
  });

  const fleet = {
    server,
    host,
    bridge,
    reports,
    atEnd: (stop) => stops.push(stop),

    /** Runs `curvet device ...` as a person would, and returns its exit code and text. */
    cli: (words, runOptions) =>
      run(program("curvet"), ["--data-dir", server.dataDir, "device", ...words], runOptions),

    show: async (id) => (await host.curvet("device", "show", id)).device,

    async simulate(deviceOptions) {
      const device = await simulate({ bridge: bridge.address, ...deviceOptions });
      stops.push(device.powerOff);
      return device;
    },

    async enrolled(id, deviceOptions) {
      const device = await fleet.simulate(deviceOptions);
      await host.enrol(device, id);
      return device;
    },

    async pair(device, id, ...flags) {
      const { slot, code, realm } = await host.curvet("device", "pair", id, ...flags);
      await device.run("pair", slot, code, realm);
    },

    /** The token's claims, once an independent library has accepted it. */
    async verify(token, audience = "curvet-device") {
      const keys = createRemoteJWKSet(new URL("/.well-known/jwks.json", fleet.server.url));
      return (await jwtVerify(token, keys, { issuer: "curvet", audience })).payload;
    },
  };
  return fleet;
}
