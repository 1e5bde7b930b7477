// The script of the worker. Under Node, ../node.ts defines `self`.
import { type Port, serve } from "./job.js";

serve(self as Port);
