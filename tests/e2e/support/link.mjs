// A network between a replica and its PostgreSQL cluster, which a test can slow, stall or cut.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";

const [BEGIN, READY] = ["BEGIN ISOLATION", "Z\0\0\0\x05"].map((text) => Buffer.from(text));

/**
 * Give `url` to the replica. Bytes that hold the text `cutAt` set `cut`, and while that is set the
 * link is silent, as a cut cable is: nothing is closed. Bytes that hold `stallAt` wait for
 * `resume()`, which appears then. `delayMs` is added to each round trip, and `trips` counts them: each
 * ends in one ReadyForQuery message. `writeTrips` leaves out those of read transactions.
 */
export async function startLink({ cluster, database }, delayMs = 0) {
  const link = { cut: false, cutAt: null, stallAt: null, resume: null, trips: 0, writeTrips: 0 };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect(join(cluster, ".s.PGSQL.5432"));
    let writes = false;
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.unref().on("error", () => {});
      from.on("close", () => link.cut || to.destroy());
      from.on("data", (bytes) => {
        if (link.cutAt && bytes.includes(link.cutAt)) [link.cut, link.cutAt] = [true, null];
        if (link.cut) return;
        if (to === far && bytes.includes(BEGIN)) writes = !bytes.includes("READ ONLY");
        for (let at = -1; from === far && (at = bytes.indexOf(READY, at + 1)) >= 0; link.trips++) link.writeTrips += writes;
        const send = () => to.write(bytes);
        if (link.stallAt && bytes.includes(link.stallAt)) [link.resume, link.stallAt] = [send, null];
        else if (delayMs > 0 && to === far) setTimeout(send, delayMs);
        else send();
      });
    }
  });
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  link.url = database.replace(/host=.*/, `host=127.0.0.1&port=${server.address().port}`);
  return link;
}
