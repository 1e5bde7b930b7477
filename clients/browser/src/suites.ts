// What the modules that hash to a curve share.
import { type Message, dstOf, messageOf } from "./bytes.js";
import { CurvetError } from "./error.js";
import type { Instance } from "./wasm/instance.js";
import { expectOk } from "./wasm/status.js";

export interface HashInput<Suite extends string> {
  suite: Suite;
  /** The domain separation tag, which names your protocol. */
  dst: Message;
  message: Message;
}

/** The entry of `table` that the argument `field` names. */
export function choose<Name extends string, Entry>(
  field: string,
  table: Record<Name, Entry>,
  name: Name,
): Entry {
  if (Object.hasOwn(table, name)) return table[name];
  throw CurvetError.invalid(field, `must be one of ${Object.keys(table).join(", ")}`);
}

/** `name` is an export made by WASM_EXPORT_HASH, or one with the same arguments and then `more`. */
export function hashWith(
  core: Instance,
  name: string,
  pointSize: number,
  input: Omit<HashInput<string>, "suite">,
  ...more: number[]
): Uint8Array<ArrayBuffer> {
  const dst = dstOf(input.dst);
  const message = messageOf("message", input.message);
  const output = new Uint8Array(pointSize);
  expectOk(core.call(name, { output }, message, message.length, dst, dst.length, ...more));
  return output;
}
