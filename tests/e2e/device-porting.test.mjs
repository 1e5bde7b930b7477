// The list of sources in docs/porting.md, built by hand with each compiler, logs in.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { bootMicrobit } from "../../clients/device/tools/microbit.mjs";
import { newPath, startFleet } from "./support/devices.mjs";
import { run } from "./support/run.mjs";
import { root } from "./support/server.mjs";

const [, list] = readFileSync(join(root, "docs/porting.md"), "utf8").match(
  /```sh\n(includes=[^`]+)/,
);
const COMPILERS = [
  ["arm-none-eabi-gcc", "x25519"],
  ["clang-19 --target=armv6m-none-eabi -fshort-enums -isystem /usr/include/newlib", "curve9767"],
];

for (const [compiler, suite] of COMPILERS) {
  test(
    `${compiler.split(" ")[0]} builds the ${suite} firmware`,
    { timeout: 300_000 },
    async (t) => {
      const out = newPath();
      mkdirSync(out);
      const script = `set -e; cd "$ROOT"
      ${suite === "x25519" ? list : list.split("# For the X25519")[0]}
      cpu="-mcpu=cortex-m0plus -mthumb"; here=clients/device
      for file in "\${sources[@]}" $here/firmware/*.c $here/boards/microbit/board.c; do
        ${compiler} $cpu -Os -Wall -Wextra -Werror -ffunction-sections -fdata-sections \
          -DFIRMWARE_${suite.toUpperCase()} "\${includes[@]}" -I$here/firmware \
          -c $file -o "$OUT/\${file//\\//_}.o"
      done
      arm-none-eabi-gcc $cpu -nostartfiles --specs=nano.specs -Wl,--gc-sections \
        -L$here/firmware -T$here/boards/microbit/memory.ld "$OUT"/*.o -o "$OUT/firmware.elf"`;
      const { code, stderr } = await run("bash", ["-c", script], { env: { ROOT: root, OUT: out } });
      assert.equal(code, 0, stderr);

      const fleet = await startFleet(t);
      const device = await bootMicrobit({
        bridge: fleet.bridge.address,
        image: join(out, "firmware.elf"),
      });
      fleet.atEnd(device.powerOff);
      await fleet.pair(device, "ported", "--suite", suite);
      const token = await device.run("login");
      assert.equal((await fleet.verify(token)).device_id, "ported");
    },
  );
}
