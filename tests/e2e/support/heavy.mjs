// The heaviest calls that the default limits allow, for the tests and benchmarks of isolation.
import { succeeds } from "./calls.mjs";
import { createKey } from "./replicas.mjs";
import { base64 } from "./server.mjs";

export const newToken = (server, actions = ["*"]) =>
  succeeds(server.call("AdminService/CreateToken", { actions, keyPrefixes: [""] }));

/** A keystore that asks for 128 * n * r bytes. No passphrase opens it. */
export const keystoreWith = (n, r) => ({
  name: "imported",
  algorithm: "bls12-381-minpk-pop",
  passphrase: "not its passphrase",
  privateKey: base64(
    JSON.stringify({
      version: 4,
      crypto: {
        kdf: { function: "scrypt", params: { dklen: 32, n, r, p: 1, salt: "00" }, message: "" },
        checksum: { function: "sha256", params: {}, message: "00".repeat(32) },
        cipher: { function: "aes-128-ctr", params: { iv: "00".repeat(16) }, message: "00".repeat(32) },
      },
    }),
  ),
});

/** A failing batch on a key with many versions, an aggregate of 4,096, and 4,096 RSA signatures. */
export async function heavyCalls(server) {
  const message = base64("a message");
  const sign = (key, bytes) => succeeds(server.call("SigningService/Sign", { key, message: bytes }));
  const create = (name, algorithm) => succeeds(server.call("KeyService/CreateKey", { name, algorithm }));
  await succeeds(createKey(server, "versions"));
  for (let i = 0; i < 100; i++) await succeeds(server.call("KeyService/RotateKey", { name: "versions" }));
  const wrong = { key: "versions", message, signature: (await sign("versions", "")).signature };
  const { key } = await create("bls", "bls12-381-minpk-pop");
  await create("rsa", "rsa-pkcs1-2048-sha256");
  const many = (item) => Array(4096).fill(item);
  return [
    ["SigningService/BatchVerify", { requests: many(wrong) }],
    [
      "BlsService/AggregateVerify",
      { algorithm: key.algorithm, publicKeys: many(key.publicKey), messages: many(message), signature: (await sign("bls", "")).signature },
    ],
    ["SigningService/BatchSign", { requests: many({ key: "rsa", message }) }],
  ];
}

/** Keeps `each` of every call in flight, for at most 100 rounds. The result ends that. */
export function keepSending(server, token, calls, each) {
  const stopped = new AbortController();
  const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
  const senders = calls.flatMap(([method, request]) => {
    const options = { method: "POST", headers, body: JSON.stringify(request), signal: stopped.signal };
    return Array.from({ length: each }, async () => {
      for (let i = 0; i < 100; i++) await (await fetch(`${server.url}/curvet.v1.${method}`, options)).arrayBuffer();
    });
  });
  const ended = Promise.allSettled(senders);
  return () => (stopped.abort(), ended);
}
