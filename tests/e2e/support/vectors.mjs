// Inputs for tests: published vectors, and seeded bytes.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./server.mjs";

export const fromHex = (text) => Buffer.from(text.replace(/^0x/, ""), "hex");
export const toHex = (bytes) => Buffer.from(bytes).toString("hex");

/** The same bytes for the same label, on every run. */
export const seeded = (label, size) =>
  createHash("shake256", { outputLength: size }).update(label).digest();

export const vectorsDir = join(root, "../shared/vectors");
/** The options of a test that reads published vectors. */
export const needsVectors = { skip: !existsSync(vectorsDir) && "../shared/vectors is absent" };
export const vectors = (path) => JSON.parse(readFileSync(join(vectorsDir, path), "utf8"));

export const fromBase64 = (text) => Buffer.from(text, "base64");
