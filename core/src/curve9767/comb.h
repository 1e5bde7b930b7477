/* Signed combs, which every constant-time multiplication uses (Hamburg, "Fast and compact
 * elliptic-curve cryptography").
 *
 * The scalar is the sum of +-2^i for i below 252. A comb reads `teeth` of those signs at once,
 * `spacing` positions apart. Its table has the 2^(teeth - 1) sums of +-2^(t spacing) P whose top
 * sign is plus; the others are their negatives. A spacing of 1 is a window of odd multiples.
 *
 * Why additions need not handle equal x. Each adds two multiples of P that cover disjoint sets of
 * positions. Equal x would make r divide a sum of +-2^(i - s) over both sets, where s doublings are
 * still to come. That sum is not 0, since its lowest term cannot cancel, and is less than 2r in
 * size, so it would be +-r. But r is odd and exceeds 2^252 - 2^249: this needs s = 0, position 0,
 * and all of positions 249 to 251. Position 0 meets those only in the last addition, which is
 * complete. By the same argument no partial sum is the neutral. */
#ifndef CURVET_CURVE9767_COMB_H
#define CURVET_CURVE9767_COMB_H

#include "base/progress.h"
#include "curve9767/point.h"
#include "curve9767/scalar.h"

/* The comb of the generator and of pinned keys. Block b of a table is for 2^(b ROWS) P. */
enum {
  TEETH = 6,
  SPACING = SCALAR_BITS / TEETH,
  BLOCKS = CURVET_CURVE9767_TABLE_BLOCKS,
  ROWS = SPACING / BLOCKS,
  BLOCK_ENTRIES = 1 << (TEETH - 1),
};

_Static_assert(6 % BLOCKS == 0, "CURVET_CURVE9767_TABLE_BLOCKS is 1, 2, 3 or 6");

typedef struct CURVET_MAY_ALIAS {
  affine blocks[BLOCKS][BLOCK_ENTRIES];
} comb_table;

typedef struct CURVET_MAY_ALIAS {
  uint8_t public_key[CURVET_CURVE9767_POINT_SIZE];
  comb_table table;
} pinned_key;

_Static_assert(sizeof(pinned_key) == sizeof(curvet_curve9767_pinned_key), "the public twin");

static inline const pinned_key *pinned_in(const curvet_curve9767_pinned_key *key) {
  return (const pinned_key *)key;
}

extern const comb_table curvet_curve9767_generator_table;

/* The index that the signs at first + t spacing select. Sets the mask `negative`. */
static inline uint32_t comb_index(uint32_t *negative, const scalar_signs *signs, uint32_t first,
                                  uint32_t teeth, uint32_t spacing) {
  uint32_t index = 0;
  *negative = ct_mask32(1 ^ limbs_bit(signs->bits, first + (teeth - 1) * spacing));
  for (uint32_t t = 0; t < teeth - 1; t++) {
    index |= (limbs_bit(signs->bits, first + t * spacing) ^ (*negative & 1)) << t;
  }
  return index;
}

/* One step of Horner's rule over `rows` rows, taken from the top: sum = 2^doublings sum + term.
 * Row 0 leaves the result in r. */
#define comb_accumulate curvet_curve9767_comb_accumulate
void comb_accumulate(point *r, jacobian *sum, const affine *term, int row, int rows, int doublings);

/* r = k P, from P's table. */
#define comb_mul curvet_curve9767_comb_mul
void comb_mul(point *r, const comb_table *table, const curvet_curve9767_scalar *k);

#define comb_mul_vartime curvet_curve9767_comb_mul_vartime
void comb_mul_vartime(point *r, const comb_table *table, const curvet_curve9767_scalar *k);

/* --- Building tables --- */

typedef void (*comb_sink)(void *context, const uint32_t *words, size_t count);

/* A sink whose context points to a `uint32_t *`, which it advances. */
#define comb_append curvet_curve9767_comb_append
void comb_append(void *cursor, const uint32_t *words, size_t count);

/* bases[t] = 2^(t spacing) bases[0], for t below `teeth`. */
#define comb_spread curvet_curve9767_comb_spread
void comb_spread(affine *bases, int teeth, int spacing, const curvet_progress *progress);

/* Passes the table of those bases to `sink`, entry by entry. `scratch` has `teeth` points, and may
 * be `bases`. */
#define comb_list_entries curvet_curve9767_comb_list_entries
void comb_list_entries(comb_sink sink, void *context, const affine *bases, affine *scratch,
                       int teeth);

#endif
