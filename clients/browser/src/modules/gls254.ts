// "curvet/gls254", over wasm/exports/gls254.c.
import builds from "wasm:gls254";
import { UniformCurve } from "../uniform.js";
import { type LoadOptions, load } from "../wasm/load.js";

const POINT_SIZE = 32;

export type { Exchange, ExchangeOptions } from "../uniform.js";

/** Its uniform strings are those of binary Elligator Squared. */
export class Gls254 extends UniformCurve {
  static async load(options: LoadOptions = {}): Promise<Gls254> {
    return new Gls254((await load(builds, "gls254_uniform_size", options)).instance, POINT_SIZE);
  }
}
