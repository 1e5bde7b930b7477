// Sits between devices and a bridge, and decides what becomes of each frame.
import { once } from "node:events";
import { connect, createServer } from "node:net";

const END = 0xc0;

export const isReply = (frame) => frame[2] >= 0x80;

/** The type and body of a frame as it is on the wire. */
export function parseFrame(frame) {
  const text = frame.subarray(1, -1).toString("latin1");
  const bytes = Buffer.from(
    text.replaceAll("\xdb\xdc", "\xc0").replaceAll("\xdb\xdd", "\xdb"),
    "latin1",
  );
  return { type: bytes[1], body: bytes.subarray(4, -4) };
}

function relay(from, to, meddle) {
  let bytes = [];
  from.on("data", (chunk) => {
    for (const byte of chunk) {
      if (byte !== END) bytes.push(byte);
      if (byte !== END || bytes.length === 0) continue;
      for (const piece of meddle(Buffer.from([END, ...bytes, END]))) to.write(piece);
      bytes = [];
    }
  });
  from.on("error", () => {}).on("close", () => to.destroy());
}

/** `meddle` takes a frame, from either side, and returns the pieces to pass on in its place. */
export async function startWiretap(fleet, meddle) {
  const { hostname, port } = new URL(`tcp://${fleet.bridge.address}`);
  const server = createServer({ noDelay: true }, (device) => {
    const bridge = connect({ host: hostname, port, noDelay: true });
    relay(device, bridge, meddle);
    relay(bridge, device, meddle);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  fleet.atEnd(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}
