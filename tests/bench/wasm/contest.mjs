/** Nanoseconds, over all threads: it counts a worker's time, but not that of other programs. */
function cpuTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) * 1000;
}

/**
 * Times `ours(index)` and `theirs(index)` in turns. Each says whether its result was the expected
 * one, and may be asynchronous. A figure is the least, over rounds, of the mean over the inputs.
 */
export async function contest({ peer, inputs = 256, rounds = 30, ...sides }) {
  const best = { ours: Infinity, theirs: Infinity };
  for (let round = 0; round < rounds; round++) {
    for (const side of ["ours", "theirs"]) {
      const started = cpuTime();
      for (let index = 0; index < inputs; index++) {
        const result = sides[side](index);
        if (result !== true && (await result) !== true) throw new Error(`${side}: wrong result`);
      }
      best[side] = Math.min(best[side], (cpuTime() - started) / inputs);
    }
  }
  return { unit: "ns", ours: best.ours, peer, theirs: best.theirs };
}
