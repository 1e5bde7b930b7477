// Protobuf, gRPC and HTTP by hand, so that tests can send what no library would.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { connect as connectHttp2 } from "node:http2";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);

/** A protobuf message from [field number, value] pairs. A number becomes a varint. */
export const encode = (...fields) =>
  Buffer.concat(
    fields.flatMap(([number, value]) => {
      if (typeof value === "number") return [Buffer.from([number << 3, ...varint(value)])];
      const bytes = Buffer.from(value);
      return [Buffer.from([(number << 3) | 2, ...varint(bytes.length)]), bytes];
    }),
  );

/** A message with gRPC's five-byte prefix. */
export function frame(message) {
  const head = Buffer.alloc(5);
  head.writeUInt32BE(message.length, 1);
  return Buffer.concat([head, message]);
}

/** An HTTP/2 frame. */
export function http2Frame(type, flags, stream, payload = Buffer.alloc(0)) {
  const head = Buffer.from([0, 0, 0, type, flags, 0, 0, 0, 0]);
  head.writeUIntBE(payload.length, 0, 3);
  head.writeUInt32BE(stream, 5);
  return Buffer.concat([head, payload]);
}

/** A client's preface and its empty settings. */
export const HTTP2_GREETING = Buffer.concat([Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"), http2Frame(4, 0, 0)]);

/** The frame that opens a gRPC call. */
export function grpcHead(stream, path, token) {
  const headers = {
    ":method": "POST",
    ":scheme": "http",
    ":authority": "curvet",
    ":path": path,
    "content-type": "application/grpc",
    te: "trailers",
    authorization: `Bearer ${token}`,
  };
  const literal = (text) => [text.length, ...Buffer.from(text)];
  return http2Frame(1, 4, stream, Buffer.from(Object.entries(headers).flatMap((pair) => [0, ...pair.flatMap(literal)])));
}

/** The stable reason in a Connect error. */
export const reasonOf = (body) => body.details[0].debug.reason;

/** The same, from a grpc-status-details-bin value. */
export const grpcReason = (details = "") =>
  /ErrorInfo.{4,5}?([A-Z][A-Z_]+)/s.exec(Buffer.from(details, "base64").toString("latin1"))?.[1];

/** Opens a gRPC call, on a `shared` session or one of its own. `result` settles when the server ends it. */
export function openGrpc(address, path, headers = {}, shared = undefined) {
  const session = shared ?? connectHttp2(`http://${address}`).on("error", () => {});
  const stream = session.request({
    ":method": "POST",
    ":path": path,
    "content-type": "application/grpc",
    te: "trailers",
    ...headers,
  });
  const metadata = {};
  const chunks = [];
  stream.on("response", (fields) => Object.assign(metadata, fields));
  stream.on("trailers", (fields) => Object.assign(metadata, fields));
  stream.on("data", (chunk) => chunks.push(chunk));
  const result = new Promise((resolve) => stream.on("end", resolve).on("error", resolve)).then(() => {
    if (!shared) session.destroy();
    return {
      code: Number(metadata["grpc-status"]),
      message: metadata["grpc-message"],
      reason: grpcReason(metadata["grpc-status-details-bin"]),
      body: Buffer.concat(chunks),
    };
  });
  return { session, stream, result };
}

/** Calls "SigningService/Sign" or the like by gRPC. */
export function callGrpc(server, method, message, headers = bearer(server)) {
  const { stream, result } = openGrpc(server.grpc, `/curvet.v1.${method}`, headers);
  stream.end(frame(message));
  return result;
}

export const bearer = (server) => ({ authorization: `Bearer ${server.adminToken}` });

/** Posts any body to a method, as JSON unless `headers` say otherwise. */
export const post = (server, method, body, headers = {}) =>
  fetch(`${server.url}/curvet.v1.${method}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...bearer(server), ...headers },
    body,
  });

/** A plain TCP connection. `closed` gives all that the server sent. */
export async function openSocket(address, localAddress) {
  const [host, port] = address.split(":");
  const socket = connect({ port: Number(port), host, localAddress });
  let received = "";
  socket.on("data", (chunk) => (received += chunk)).on("error", () => {});
  const closed = new Promise((resolve) => socket.on("close", () => resolve(received)));
  await once(socket, "connect");
  return { socket, closed, received: () => received };
}

export async function eventually(condition) {
  for (const deadline = Date.now() + 20_000; !(await condition()); await sleep(25)) {
    if (Date.now() > deadline) throw new Error(`never true: ${condition}`);
  }
}

/**
 * A loopback port, for a program that cannot be given port 0. It is below those that Linux hands out, any of
 * which another test's connection could take before the program starts.
 */
export async function freePort() {
  for (;;) {
    const port = randomInt(11_000, 32_768);
    const probe = createServer().listen(port, "127.0.0.1");
    try {
      await once(probe, "listening");
      await once(probe.close(), "close");
      return port;
    } catch (error) {
      if (error.code !== "EADDRINUSE") throw error;
    }
  }
}
