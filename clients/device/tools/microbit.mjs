// Boots the micro:bit firmware in QEMU.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { adopt, DeviceConsole } from "./console.mjs";

// The table and the state pages, as in boards/microbit/memory.ld.
const STORAGE = { address: 238 * 1024, size: 18 * 1024 };

export const firmware = (name) =>
  fileURLToPath(new URL(`../../../build/m0/${name}.elf`, import.meta.url));

/** Runs QMP commands in turn, and waits for the last. */
async function runQmp(socket, ...commands) {
  socket.write(commands.map((command) => JSON.stringify(command)).join("\n"));
  let answers = 0;
  for await (const line of createInterface(socket)) {
    const message = JSON.parse(line);
    if (message.error) throw new Error(`QEMU: ${message.error.desc}`);
    if (message.return && ++answers === commands.length) return;
  }
  throw new Error("QEMU has stopped");
}

/**
 * Returns the device's console, with `powerOff`. `bridge` is the HOST:PORT that the UART connects
 * to. QEMU forgets its flash, so with `flash` the storage is kept in that file between boots.
 */
export async function bootMicrobit({ bridge, flash, image = firmware("microbit") }) {
  const flags = [
    ["-machine", "microbit", "-display", "none", "-monitor", "none", "-kernel", image],
    ["-serial", `tcp:${bridge},nodelay=on`],
    ["-semihosting-config", "enable=on,target=native"],
    ["-chardev", "socket,id=qmp,fd=3", "-mon", "chardev=qmp,mode=control"],
  ];
  if (flash && existsSync(flash)) {
    const file = flash.replaceAll(",", ",,");
    flags.push(["-device", `loader,file=${file},addr=${STORAGE.address},force-raw=on`]);
  }
  const qemu = spawn("qemu-system-arm", flags.flat(), {
    stdio: ["pipe", "pipe", "inherit", "pipe"],
  });
  await adopt(qemu);
  const closed = new Promise((resolve) => qemu.on("exit", resolve));

  const device = new DeviceConsole(qemu.stdin, qemu.stdout);
  device.powerOff = async () => {
    qemu.stdin.end(); // QEMU does nothing else while the firmware waits for its console.
    const save = { val: STORAGE.address, size: STORAGE.size, filename: flash };
    const commands = flash ? [{ execute: "memsave", arguments: save }] : [];
    await runQmp(qemu.stdio[3], { execute: "qmp_capabilities" }, ...commands);
    qemu.kill("SIGKILL"); // SIGTERM would make it print a farewell.
    await closed;
  };
  await device.reply();
  return device;
}
