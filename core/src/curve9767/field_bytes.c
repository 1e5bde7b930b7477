/* Field elements to and from bytes (sections 4.6 and 4.7 of the paper).
 *
 * Three coefficients u = low + 2048 high share 5 bytes: three 11-bit lows, then the three highs as
 * one 7-bit number in base 5. The last coefficient has 2 bytes to itself. */
#include "base/bytes.h"
#include "curve9767/field.h"
#include "curve9767/radix_table.h"

enum { LOW_BITS = 11, LOW_MASK = (1 << LOW_BITS) - 1, GROUP_SIZE = 5, LAST = DEGREE - 1 };

void fe_encode(uint8_t out[FE_SIZE], const fe *a) {
  for (int i = 0; i < LAST; i += 3, out += GROUP_SIZE) {
    uint32_t u0 = gf_to_integer(a->c[i]);
    uint32_t u1 = gf_to_integer(a->c[i + 1]);
    uint32_t u2 = gf_to_integer(a->c[i + 2]);
    uint32_t highs = (u0 >> LOW_BITS) + 5 * (u1 >> LOW_BITS) + 25 * (u2 >> LOW_BITS);
    store_le32(out, (u0 & LOW_MASK) | (u1 & LOW_MASK) << 11 | u2 << 22);
    out[4] = (uint8_t)((u2 >> 10 & 1) | highs << 1);
  }
  uint32_t last = gf_to_integer(a->c[LAST]);
  out[0] = (uint8_t)last;
  out[1] = (uint8_t)(last >> 8);
}

/* Exact for x below 128. */
static uint32_t divide_by_5(uint32_t x) { return x * 103 >> 9; }

uint32_t fe_decode(fe *r, const uint8_t in[FE_SIZE]) {
  for (int i = 0; i < LAST; i += 3, in += GROUP_SIZE) {
    uint32_t lows = load_le32(in), highs = in[4] >> 1;
    uint32_t fives = divide_by_5(highs);
    uint32_t top = divide_by_5(fives); /* 5 for highs of 125..127, which fails the check below */
    r->c[i] = (uint16_t)((lows & LOW_MASK) | (highs - 5 * fives) << LOW_BITS);
    r->c[i + 1] = (uint16_t)((lows >> 11 & LOW_MASK) | (fives - 5 * top) << LOW_BITS);
    r->c[i + 2] = (uint16_t)(lows >> 22 | (in[4] & 1u) << 10 | top << LOW_BITS);
  }
  r->c[LAST] = (uint16_t)(in[0] | (in[1] & 0x3F) << 8);
  r->c[DEGREE] = GF_P;

  uint32_t valid = UINT32_MAX;
  for (int i = 0; i < DEGREE; i++) {
    valid &= ct_less31(r->c[i], GF_P);
    r->c[i] = (uint16_t)gf_from_integer(r->c[i]);
  }
  return valid;
}

uint32_t fe_is_negative(const fe *a) {
  uint32_t leading = GF(0);
  for (int i = 0; i < DEGREE; i++)
    leading = ct_select32(ct_less31(a->c[i], GF_P), a->c[i], leading);
  return ct_less31(GF_P / 2, gf_to_integer(leading));
}

/* Exact for x below 2^31: the multiplier errs by less than p / 2^45. */
static uint32_t divide_by_p(uint32_t x) {
  return (uint32_t)(mul_32x32(x, (uint32_t)((1ull << 45) / GF_P + 1)) >> 32) >> 13;
}

/* Adds up the base-p digits of each 12-bit piece's weight, then carries once. */
void fe_from_uniform(fe *r, const uint8_t in[FE_UNIFORM_SIZE]) {
  _Static_assert(32ull * 4096 * GF_P < 1u << 31, "a column and its carry must fit divide_by_p");
  uint32_t columns[DEGREE + 1] = {0};
  for (int piece = 0; piece < 32; piece += 2, in += 3) {
    uint32_t low = in[0] | (in[1] & 0xFu) << 8, high = in[1] >> 4 | (uint32_t)in[2] << 4;
    for (int i = 0; i <= DEGREE; i++) {
      columns[i] += low * RADIX_DIGITS[piece][i] + high * RADIX_DIGITS[piece + 1][i];
    }
  }
  uint32_t carry = 0;
  for (int i = 0; i < DEGREE; i++) {
    uint32_t column = columns[i] + carry;
    carry = divide_by_p(column);
    r->c[i] = (uint16_t)gf_from_integer(column - carry * GF_P);
  }
  r->c[DEGREE] = GF_P;
  curvet_wipe(columns, sizeof columns);
}
