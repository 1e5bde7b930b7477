// Drives the console of the example firmware, on any board.
import { once } from "node:events";
import { createInterface } from "node:readline";

/** The firmware's "error STATUS [REASON]". */
export class DeviceError extends Error {}

export class DeviceConsole {
  #input;
  #lines;

  constructor(input, output) {
    this.#input = input;
    this.#lines = createInterface(output)[Symbol.asyncIterator]();
    input.on("error", () => {}); // A device that has died is reported by its missing reply.
  }

  /** The result in the next line. The first line says how the device started. */
  async reply() {
    const { value: line, done } = await this.#lines.next();
    if (done) throw new Error("the device has stopped");
    if (line !== "ok" && !line.startsWith("ok "))
      throw new DeviceError(line.replace(/^error /, ""));
    return line.slice(3);
  }

  run(...words) {
    this.#input.write(`${words.join(" ")}\n`);
    return this.reply();
  }
}

/** Ties a child's life to this process's, and returns a function that ends it. */
export async function adopt(child) {
  await once(child, "spawn");
  const kill = () => child.kill("SIGKILL");
  process.on("exit", kill);
  const closed = once(child, "close").then(() => process.off("exit", kill));
  return () => {
    child.kill();
    return closed;
  };
}
