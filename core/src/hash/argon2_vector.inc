/* G on vectors. Each 128 bits of a vector are one of the specification's registers, so a 256-bit
 * vector works on two rows or two columns at once. The including file defines:
 *   vector, of uint64_t, and VECTOR_INLINE
 *   multiply_add(x, y):  x[i] += y[i] + 2 low32(x[i]) low32(y[i]), for i = 0, 1
 *   rotate32, rotate24, rotate16:  to the right
 *   straddle(x, y):      the high word of each register of x, then the low word of y's
 *   gather_rows(v), scatter_rows(out, v):  eight consecutive vectors to the order of P, and back */

enum { VECTORS = sizeof(argon2_block) / sizeof(vector) };

VECTOR_INLINE vector rotate63(vector x) { return (x + x) ^ x >> 63; }

VECTOR_INLINE void mix(vector a[2], vector b[2], vector c[2], vector d[2]) {
  multiply_add(a, b), d[0] = rotate32(d[0] ^ a[0]), d[1] = rotate32(d[1] ^ a[1]);
  multiply_add(c, d), b[0] = rotate24(b[0] ^ c[0]), b[1] = rotate24(b[1] ^ c[1]);
  multiply_add(a, b), d[0] = rotate16(d[0] ^ a[0]), d[1] = rotate16(d[1] ^ a[1]);
  multiply_add(c, d), b[0] = rotate63(b[0] ^ c[0]), b[1] = rotate63(b[1] ^ c[1]);
}

VECTOR_INLINE void permute(vector v[8]) {
  mix(v, v + 2, v + 4, v + 6);
  vector b[2] = {straddle(v[2], v[3]), straddle(v[3], v[2])};
  vector c[2] = {v[5], v[4]};
  vector d[2] = {straddle(v[7], v[6]), straddle(v[6], v[7])};
  mix(v, b, c, d);
  v[2] = straddle(b[1], b[0]), v[3] = straddle(b[0], b[1]);
  v[4] = c[1], v[5] = c[0];
  v[6] = straddle(d[0], d[1]), v[7] = straddle(d[1], d[0]);
}

VECTOR_INLINE void compress_vectors(vector *out, const vector *x, const vector *y, bool keep,
                                    vector *scratch) {
  vector v[8];
  for (size_t row = 0; row < VECTORS; row += 8) {
    UNROLL
    for (size_t i = 0; i < 8; i++) v[i] = x[row + i] ^ y[row + i];
    if (keep) {
      UNROLL
      for (size_t i = 0; i < 8; i++) out[row + i] ^= v[i];
    } else {
      UNROLL
      for (size_t i = 0; i < 8; i++) out[row + i] = v[i];
    }
    gather_rows(v);
    permute(v);
    scatter_rows(scratch + row, v);
  }
  for (size_t column = 0; column < VECTORS / 8; column++) {
    UNROLL
    for (size_t i = 0; i < 8; i++) v[i] = scratch[column + i * (VECTORS / 8)];
    permute(v);
    UNROLL
    for (size_t i = 0; i < 8; i++) out[column + i * (VECTORS / 8)] ^= v[i];
  }
}
