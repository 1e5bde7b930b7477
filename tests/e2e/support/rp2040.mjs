// The RP2040 firmware under rp2040js. That has no boot ROM and no flash controller, so this plays
// the ROM's part, as the RP2040 datasheet describes it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { PassThrough } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { RP2040 } from "rp2040js";
import { DeviceConsole } from "../../../clients/device/tools/console.mjs";
import { firmware } from "../../../clients/device/tools/microbit.mjs";

const FLASH = 0x10000000;
const BOOT_STAGE = 0x20041f00;
const RX_FULL = 1 << 6;

/** 2 MiB of flash with the firmware programmed. */
export function programmedFlash() {
  const flash = Buffer.alloc(2 << 20, 0xff);
  const elf = readFileSync(firmware("rp2040"));
  for (let i = 0; i < elf.readUInt16LE(44); i++) {
    const [type, offset, , address, size] = [0, 4, 8, 12, 16].map((at) =>
      elf.readUInt32LE(elf.readUInt32LE(28) + 32 * i + at),
    );
    if (type === 1 && size > 0) elf.copy(flash, address - FLASH, offset, offset + size);
  }
  return flash;
}

function checkBootStage(flash) {
  let crc = -1;
  for (const byte of flash.subarray(0, 252)) {
    crc ^= byte << 24;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  }
  assert.equal(flash.readInt32LE(252), crc, `boot.S must end in 0x${(crc >>> 0).toString(16)}`);
}

/** Each function of the ROM is a breakpoint and a return. Returns whether flash is mapped. */
function installRom(chip, flash) {
  let mapped = false;
  const functions = {
    search: (_, code) => {
      const index = Object.keys(functions).indexOf(String.fromCharCode(code & 0xff, code >> 8));
      assert.ok(index > 0);
      chip.core.registers[0] = 0x101 + 4 * index;
    },
    IF: () => {},
    EX: () => (mapped = false),
    CX: () => (mapped = true),
    FC: () => chip.flash.set(flash.subarray(-(32 << 10)), flash.length - (32 << 10)),
    RE: (offset, size) => {
      assert.ok(!mapped && offset % 4096 === 0 && size % 4096 === 0);
      flash.fill(0xff, offset, offset + size);
    },
    RP: (offset, from, size) => {
      assert.ok(!mapped && offset % 256 === 0 && size % 256 === 0 && from >= 0x20000000);
      for (let i = 0; i < size; i++) flash[offset + i] &= chip.readUint8(from + i);
    },
  };
  chip.bootrom[0x18 / 4] = 0x101;
  Object.keys(functions).forEach(
    (_, index) => (chip.bootrom[0x100 / 4 + index] = 0x4770be00 + index),
  );
  chip.onBreak = (index) => Object.values(functions)[index](...chip.core.registers);
  return () => mapped;
}

/** Returns a function that moves what `input` has received into the UART, as far as it fits. */
function attach(uart, input, output) {
  const waiting = [];
  input.on("data", (bytes) => waiting.push(...bytes));
  uart.onByte = (byte) => output.write(Buffer.of(byte));
  return () => {
    while (waiting.length > 0 && !(uart.flags & RX_FULL)) uart.feedByte(waiting.shift());
  };
}

/** As bootMicrobit. The firmware's writes change `flash`. */
export async function bootRp2040({ bridge, flash }) {
  const chip = new RP2040();
  chip.logger = {
    debug() {},
    info() {},
    warn() {},
    error: (...words) => assert.fail(words.join(" ")),
  };
  checkBootStage(flash);
  chip.flash.set(flash);
  chip.sram.set(flash.subarray(0, 256), BOOT_STAGE - 0x20000000);
  const isMapped = installRom(chip, flash);
  chip.core.SP = chip.core.PC = BOOT_STAGE;

  const { hostname, port } = new URL(`tcp://${bridge}`);
  const link = connect({ host: hostname, port, noDelay: true });
  const [typed, printed] = [new PassThrough(), new PassThrough()];
  const feeds = [attach(chip.uart[0], link, link), attach(chip.uart[1], typed, printed)];

  let powered = true;
  async function execute() {
    for (let then = performance.now(); powered; await nextTurn()) {
      for (let i = 0; i < 20_000; i++) {
        if (chip.core.PC >>> 28 === 1 && !isMapped()) assert.fail("it ran from unmapped flash");
        chip.core.executeInstruction();
      }
      const now = performance.now(); // The firmware's timeouts follow the real clock.
      chip.clock.tick(1e6 * (now - then));
      then = now;
      for (const feed of feeds) feed();
    }
  }
  const running = execute().finally(() => printed.end());

  const device = new DeviceConsole(typed, printed);
  device.baudRates = () => chip.uart.map((uart) => uart.baudRate);
  device.powerOff = async () => {
    powered = false;
    link.destroy();
    await running;
  };
  await device.reply();
  return device;
}
