// A device made of Node.js's cryptography and docs/internals/device-protocol.md alone, which can send any record.
import { createCipheriv, createDecipheriv, createHash, createPublicKey, diffieHellman, hkdfSync, sign } from "node:crypto";
import { succeeds } from "./calls.mjs";
import { newKeyPair } from "./key-pairs.mjs";
import { base64 } from "./server.mjs";

export const [TOKEN, TIME, WANT_REPORT_KEY, ACCEPTED, DOWN, WAITING, DECLINED, REPORT_VERSION] = [1, 2, 5, 6, 7, 8, 9, 10];
export const [WANT_TOKEN, UP, WANT_MESSAGE, RECEIVED, NO_TOKEN, ED25519_KEY] = [0x41, 0x44, 0x45, 0x46, 0x47, 0x48];

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const hash = (name, ...parts) => createHash(name).update(join(...parts)).digest();
const lv = (...items) => join(...items.flatMap((item) => [[item.length], item]));
const raw = ({ publicKey }) => Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url");
export const le64 = (number) => Buffer.from(new BigUint64Array([BigInt(number)]).buffer);

/** `records` is an object of values by their types. */
const encode = (records) =>
  join(...Object.entries(records).flatMap(([type, value]) => [[type, value.length & 255, value.length >> 8], value]));

function decode(bytes) {
  if (bytes.length === 0) return {};
  const end = 3 + bytes.readUInt16LE(1);
  return { [bytes[0]]: bytes.subarray(3, end), ...decode(bytes.subarray(end)) };
}

function cipherWith(key) {
  let count = 0;
  const start = (create, data) => create("chacha20-poly1305", key, join(Buffer.alloc(4), le64(count++)), { authTagLength: 16 }).setAAD(join(data));
  return {
    seal(plain, data = "") {
      const cipher = start(createCipheriv, data);
      return join(cipher.update(join(plain)), cipher.final(), cipher.getAuthTag());
    },
    open(sealed, data = "") {
      const cipher = start(createDecipheriv, data).setAuthTag(sealed.subarray(-16));
      return join(cipher.update(sealed.subarray(0, -16)), cipher.final());
    },
  };
}

/** The initiator's symmetric state in Noise. */
function handshake(prologue) {
  let chain = Buffer.from("Noise_XK_25519_ChaChaPoly_SHA256");
  let cipher;
  const derive = (input) => [0, 32].map((at) => Buffer.from(hkdfSync("sha256", input, chain, "", 64), at, 32));
  const state = {
    hash: hash("sha256", chain, prologue),
    mix(bytes) {
      state.hash = hash("sha256", state.hash, bytes);
      return bytes;
    },
    agree({ privateKey }, peer) {
      const publicKey = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "X25519", x: peer.toString("base64url") } });
      const keys = derive(diffieHellman({ privateKey, publicKey }));
      [chain, cipher] = [keys[0], cipherWith(keys[1])];
    },
    seal: (plain) => state.mix(cipher.seal(plain, state.hash)),
    open(sealed) {
      cipher.open(sealed, state.hash);
      state.mix(sealed);
    },
    split: () => derive(Buffer.alloc(0)).map(cipherWith),
  };
  return state;
}

/** Enrols a device. It calls `device.server`, which a test may replace. */
export async function channelDevice(server, id) {
  const [key, reportKey] = [newKeyPair("x25519"), newKeyPair("ed25519")];
  const enrolled = await succeeds(server.call("DeviceService/EnrollDevices", { suite: "x25519", devices: [{ id, publicKey: base64(raw(key)) }] }));
  const serverKey = Buffer.from(enrolled.serverKey.publicKey, "base64");
  const signed = (label, bytes) => sign(null, hash("sha3-256", lv(label, enrolled.realm), bytes), reportKey.privateKey);
  let flowId, sending, receiving, noise;

  /** The reply's message. A refusal throws its reason. */
  async function step(method, message, rest = { flowId }) {
    const { status, body } = await device.server.call(`DeviceService/${method}`, { ...rest, message: base64(message) }, { token: null });
    if (status !== 200) throw new Error(body.details[0].debug.reason);
    flowId = body.flowId;
    return Buffer.from(body.message, "base64");
  }

  const device = {
    server,
    async login(records = {}) {
      const ephemeral = newKeyPair("x25519");
      noise = handshake(lv("curvet-login-v1", enrolled.realm));
      noise.mix(serverKey);
      noise.mix(raw(ephemeral));
      noise.agree(ephemeral, serverKey);
      const second = await step("StartLogin", join(raw(ephemeral), noise.seal("")), { suite: "x25519" });
      const theirs = noise.mix(second.subarray(0, 32));
      noise.agree(ephemeral, theirs);
      noise.open(second.subarray(32));
      const ownKey = noise.seal(raw(key));
      noise.agree(key, theirs);
      const third = join(ownKey, noise.seal(encode(records)));
      [sending, receiving] = noise.split();
      return decode(receiving.open(await step("FinishLogin", third)));
    },
    exchange: async (records) => decode(receiving.open(await step("Exchange", sending.seal(encode(records))))),

    /** "ok", or why the server declined it. */
    async send(number, payload) {
      const reply = await device.exchange({ [UP]: join(le64(number), payload) });
      return reply[ACCEPTED]?.includes(UP) ? "ok" : `${reply[DECLINED]}`;
    },
    /** Acknowledges `earlier`, if it is given, and fetches the next message. */
    async receive(earlier) {
      const reply = await device.exchange({ [WANT_MESSAGE]: "", ...(earlier && { [RECEIVED]: le64(earlier.id) }) });
      const message = reply[DOWN];
      return message && { id: `${message.readBigUInt64LE()}`, payload: message.subarray(8), waiting: reply[WAITING].readUInt16LE() };
    },

    enableReports: () => device.exchange({ [ED25519_KEY]: join(raw(reportKey), signed("curvet-proof-v1", noise.hash)) }),
    report(counter, payload) {
      const start = join([2], raw(reportKey), le64(counter), payload);
      return join(start, signed("curvet-report-v1", start));
    },
  };
  return device;
}

/** One that has logged in. */
export async function openChannel(server, id) {
  const device = await channelDevice(server, id);
  await device.login({ [NO_TOKEN]: "" });
  return device;
}

export const readMessages = (server, request = {}) => succeeds(server.call("MessageService/ReadMessages", request));
export const textsOf = ({ messages }) => messages.map(({ payload }) => Buffer.from(payload, "base64").toString("latin1"));
export const sendMessage = (server, deviceId, payload, more) => server.call("MessageService/SendMessage", { deviceId, payload: base64(payload), ...more });
