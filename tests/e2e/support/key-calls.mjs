// The calls of the key service, with bytes in place of base64.
import { succeeds } from "./calls.mjs";
import { base64 } from "./server.mjs";

const encoded = (request) =>
  Object.fromEntries(
    Object.entries(request).map(([name, value]) => [name, value instanceof Uint8Array ? base64(value) : value]),
  );
export const bytesOf = (text) => Buffer.from(text, "base64");

export function keyCalls(server) {
  let count = 0;
  const call = (method, request, options) => server.call(method, encoded(request), options);
  const keyOf = async (reply) => {
    const { key } = await succeeds(reply);
    return { ...key, publicKey: bytesOf(key.publicKey) };
  };
  const tryImport = (algorithm, file, more) =>
    call("KeyService/ImportKey", { name: `key-${count++}`, algorithm, privateKey: Buffer.from(file), ...more });
  return {
    call,
    tryImport,
    importKey: (...request) => keyOf(tryImport(...request)),
    create: (algorithm, more) => keyOf(call("KeyService/CreateKey", { name: `key-${count++}`, algorithm, ...more })),
    sign: async (request) => bytesOf((await succeeds(call("SigningService/Sign", request))).signature),
    verdict: async (request) => (await succeeds(call("SigningService/Verify", request))).reason || "VALID",
    exportPublic: async (name, format) =>
      bytesOf((await succeeds(call("KeyService/ExportPublicKey", { name, format }))).publicKey),
  };
}
