// The key that outlives a password. core/include/curvet/data_key.h has the format.
import { randomBytes } from "./bytes.js";
import { CurvetError } from "./error.js";
import type { Reply } from "./rpc.js";
import type { Loaded } from "./wasm/load.js";
import { Status } from "./wasm/status.js";

export const DATA_KEY_SIZE = 64;
const WRAPPED_SIZE = 93;
const RANDOM_SIZE = 12;

export function wrapDataKey(core: Loaded, dataKey: Uint8Array, exportKey: Uint8Array): Uint8Array {
  const output = new Uint8Array(WRAPPED_SIZE);
  core.instance.call("wrap_data_key", { output }, dataKey, exportKey, randomBytes(RANDOM_SIZE));
  return output;
}

/** From FinishLogin's reply. Until a data key has been wrapped, it is the export key. */
export function dataKeyOf(core: Loaded, reply: Reply, exportKey: Uint8Array) {
  if (!reply.optionalText("wrappedDataKey")) return exportKey.slice();
  const wrapped = reply.bytes("wrappedDataKey", WRAPPED_SIZE);
  const output = new Uint8Array(DATA_KEY_SIZE);
  if (core.instance.call("unwrap_data_key", { output }, wrapped, exportKey) !== Status.OK) {
    throw new CurvetError("DATA_KEY_INVALID", "The stored data key is not under this password.");
  }
  return output;
}
