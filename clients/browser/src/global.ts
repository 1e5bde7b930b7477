// The entry point of a plain <script> tag.
import { Curvet, CurvetError } from "./index.js";

Object.assign(globalThis, { Curvet, CurvetError });
