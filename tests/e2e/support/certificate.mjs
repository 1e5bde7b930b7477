import { join } from "node:path";
import { succeeds } from "./run.mjs";
import { scratchDir } from "./server.mjs";

/** A certificate for 127.0.0.1 that is its own CA, and the flags that make curvetd use it. */
export async function selfSigned(dir = scratchDir()) {
  const [cert, key] = [join(dir, "fullchain.pem"), join(dir, "key.pem")];
  await succeeds("openssl", [
    ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=curvet".split(" "),
    ...["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key],
  ]);
  return { dir, cert, flags: ["--tls-cert-file", cert, "--tls-key-file", key] };
}
