// A device that only logs in, quickly enough to keep replicas busy: Noise XK from Node's crypto.
import * as crypto from "node:crypto";
import { newKeyPair } from "../../e2e/support/key-pairs.mjs";
import { base64 } from "../../e2e/support/server.mjs";

const NAME = Buffer.from("Noise_XK_25519_ChaChaPoly_SHA256");
const EMPTY = Buffer.alloc(0);

function newPair() {
  const { privateKey, publicKey } = newKeyPair("x25519");
  return { privateKey, raw: Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url") };
}

const hmac = (key, bytes) => crypto.createHmac("sha256", key).update(bytes).digest();
const keyOf = (raw) =>
  crypto.createPublicKey({ key: { kty: "OKP", crv: "X25519", x: raw.toString("base64url") }, format: "jwk" });

/** Enrols a device by `call(method, request)`, and gives the function that logs it in. */
export async function newNoiseDevice(call) {
  const [own, ephemeral] = [newPair(), newPair()]; // A real device makes the second for each login.
  const suite = "x25519";
  const devices = [{ id: crypto.randomUUID(), publicKey: base64(own.raw) }];
  const { serverKey, realm } = await call("DeviceService/EnrollDevices", { suite, devices });
  const serverRaw = Buffer.from(serverKey.publicKey, "base64");
  const first = crypto.diffieHellman({ privateKey: ephemeral.privateKey, publicKey: keyOf(serverRaw) });

  return async () => {
    let [hash, chain, key, nonce] = [NAME, NAME];
    const mix = (bytes) => (hash = crypto.createHash("sha256").update(hash).update(bytes).digest());
    const mixKey = (secret) => {
      const seed = hmac(chain, secret);
      chain = hmac(seed, Buffer.of(1));
      [key, nonce] = [hmac(seed, Buffer.concat([chain, Buffer.of(2)])), 0];
    };
    const seal = (plain) => {
      const iv = Buffer.alloc(12).fill(nonce++, 4, 5);
      const cipher = crypto.createCipheriv("chacha20-poly1305", key, iv, { authTagLength: 16 }).setAAD(hash);
      const sealed = Buffer.concat([cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
      mix(sealed);
      return sealed;
    };
    mix(Buffer.from(["curvet-login-v1", realm].map((item) => String.fromCharCode(item.length) + item).join("")));
    [serverRaw, ephemeral.raw].forEach(mix);
    mixKey(first);
    const reply = await call("DeviceService/StartLogin", { suite, message: base64(Buffer.concat([ephemeral.raw, seal(EMPTY)])) });
    const theirs = Buffer.from(reply.message, "base64").subarray(0, 32);
    const publicKey = keyOf(theirs);
    mix(theirs);
    mixKey(crypto.diffieHellman({ privateKey: ephemeral.privateKey, publicKey }));
    seal(EMPTY); // as the server did
    const name = seal(own.raw);
    mixKey(crypto.diffieHellman({ privateKey: own.privateKey, publicKey }));
    await call("DeviceService/FinishLogin", { flowId: reply.flowId, message: base64(Buffer.concat([name, seal(EMPTY)])) });
  };
}
