import { CurvetError } from "./error.js";

/** Bytes, or text that stands for its UTF-8. */
export type Message = Uint8Array | string;

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export const randomBytes = (size: number) => crypto.getRandomValues(new Uint8Array(size));

export function wipe(...secrets: Uint8Array[]): void {
  for (const secret of secrets) secret.fill(0);
}

/** Checks an argument. C reads `size` bytes whatever it is given, so none may skip this. */
export function bytesOf(field: string, value: unknown, size?: number): Uint8Array {
  // Unlike instanceof, this accepts an array from another frame or a test runner's sandbox.
  const type = ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag];
  if (type !== "Uint8Array") throw CurvetError.invalid(field, "must be a Uint8Array");
  const bytes = value as Uint8Array;
  if (size !== undefined && bytes.length !== size) {
    throw CurvetError.invalid(field, `must be ${size} bytes`);
  }
  return bytes;
}

export function listOf<Item>(field: string, items: readonly Item[]): Item[] {
  if (!Array.isArray(items)) throw CurvetError.invalid(field, "must be an array");
  return Array.from<Item>(items); // A hole becomes undefined, and is then refused.
}

export function textOf(field: string, value: unknown): string {
  if (typeof value !== "string") throw CurvetError.invalid(field, "must be a string");
  // UTF-8 would turn every lone surrogate into U+FFFD, making different texts equal.
  if (/\p{Surrogate}/u.test(value)) throw CurvetError.invalid(field, "must be valid Unicode");
  return value;
}

export function messageOf(field: string, value: Message): Uint8Array {
  if (typeof value !== "string") return bytesOf(field, value);
  return new TextEncoder().encode(textOf(field, value));
}

/** A domain separation tag, which RFC 9380 forbids to be empty. */
export function dstOf(value: Message): Uint8Array {
  const dst = messageOf("dst", value);
  if (dst.length === 0) throw CurvetError.invalid("dst", "must not be empty");
  return dst;
}
