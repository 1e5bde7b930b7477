/* Keccak-f[1600] over `lane`, which is uint64_t or a vector of them. Lane x + 5 y is at that index.
 * The including file defines `lane`, KECCAK_INLINE and lane_rotate (to the left, by 0 to 63). */

/* `parity` holds the column parities of `in`, and is left holding those of `out`. */
KECCAK_INLINE void keccak_round(lane out[25], const lane in[25], lane parity[5], uint64_t iota) {
  lane theta[5];
  UNROLL
  for (int x = 0; x < 5; x++) theta[x] = parity[(x + 4) % 5] ^ lane_rotate(parity[(x + 1) % 5], 1);
  UNROLL
  for (int y = 0; y < 5; y++) {
    lane row[5];
    UNROLL
    for (int x = 0; x < 5; x++) {
      int column = (x + 3 * y) % 5; /* pi moves (column, x) to (x, y) */
      row[x] = lane_rotate(in[column + 5 * x] ^ theta[column], KECCAK_RHO[column + 5 * x]);
    }
    UNROLL
    for (int x = 0; x < 5; x++) {
      lane chi = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
      if (x + y == 0) chi ^= iota;
      out[x + 5 * y] = chi;
      if (y != 0) chi ^= parity[x];
      parity[x] = chi;
    }
  }
}

KECCAK_INLINE void keccak_permute(lane state[25]) {
  lane other[25], parity[5];
  UNROLL
  for (int x = 0; x < 5; x++) {
    parity[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
  }
  lane *in = state, *out = other;
  for (int round = 0; round < 24; round++) {
    keccak_round(out, in, parity, KECCAK_IOTA[round]);
    lane *written = out;
    out = in;
    in = written;
  }
  curvet_wipe(other, sizeof other);
}
