/* Multiplying a point whose table is known: the generator, or a pinned key. */
#include "curve9767/comb.h"

/* Rows do not depend on each other, so this many advance together and share each inversion. */
enum { GROUP = 7 };

_Static_assert(ROWS % GROUP == 0, "the rows fall into whole groups");

void comb_accumulate(point *r, jacobian *sum, const affine *term, int row, int rows,
                     int doublings) {
  if (row == rows - 1) {
    jacobian_from_affine(sum, term);
    return;
  }
  jacobian_double(sum, doublings);
  if (row != 0) {
    jacobian_add_distinct(sum, term);
  } else {
    jacobian_to_affine(&r->at, sum);
    r->neutral = affine_add(&r->at, &r->at, term);
  }
}

typedef struct {
  const comb_table *table;
  scalar_signs signs;
  bool is_secret;
} comb;

static void select_entry(affine *r, const comb *c, int block, int row) {
  uint32_t negative;
  uint32_t index = comb_index(&negative, &c->signs, (uint32_t)(block * ROWS + row), TEETH, SPACING);
  if (c->is_secret) {
    fe_lookup(r, c->table->blocks[block], BLOCK_ENTRIES, index);
  } else {
    affine_copy(r, &c->table->blocks[block][index]);
  }
  fe_negate_if(&r->y, &r->y, negative);
}

/* sums[i] = the sum, over all blocks, of row first_row + i. */
static CURVET_NOINLINE void sum_rows(affine sums[GROUP], const comb *c, int first_row) {
  /* Montgomery's trick, with each rise in place of a prefix product: on the way up, terms[i].x
   * becomes the run, and terms[i].y the rise times all earlier runs. */
  struct {
    affine terms[GROUP];
    fe product;
  } work;
  fe *product = &work.product;
  for (int i = 0; i < GROUP; i++) select_entry(&sums[i], c, 0, first_row + i);
  for (int block = 1; block < BLOCKS; block++) {
    for (int i = 0; i < GROUP; i++) {
      fe *run = &work.terms[i].x, *rise = &work.terms[i].y;
      select_entry(&work.terms[i], c, block, first_row + i);
      fe_sub(run, run, &sums[i].x);
      fe_sub(rise, rise, &sums[i].y);
      CURVET_ASSERT(!fe_is_zero(run));
      if (i == 0) {
        *product = *run;
      } else {
        fe_mul(rise, rise, product);
        fe_mul(product, product, run);
      }
    }
    fe_invert(product, product);
    for (int i = GROUP - 1; i >= 0; i--) {
      fe *run = &work.terms[i].x, *slope = &work.terms[i].y;
      fe_mul(slope, slope, product);
      if (i != 0) fe_mul(product, product, run);
      fe_add(run, run, &sums[i].x); /* the term's x again */
      affine_add_on_line(&sums[i], &sums[i], run, slope);
    }
  }
  curvet_wipe(&work, sizeof work);
}

static void run_comb(point *r, const comb_table *table, const curvet_curve9767_scalar *k,
                     bool is_secret) {
  struct {
    comb c;
    affine sums[GROUP];
    jacobian total;
  } work;
  work.c.table = table;
  work.c.is_secret = is_secret;
  scalar_to_signs(&work.c.signs, k);
  for (int first_row = ROWS - GROUP; first_row >= 0; first_row -= GROUP) {
    sum_rows(work.sums, &work.c, first_row);
    for (int i = GROUP - 1; i >= 0; i--) {
      comb_accumulate(r, &work.total, &work.sums[i], first_row + i, ROWS, 1);
    }
  }
  curvet_wipe(&work, sizeof work);
}

void comb_mul(point *r, const comb_table *table, const curvet_curve9767_scalar *k) {
  run_comb(r, table, k, true);
}

void comb_mul_vartime(point *r, const comb_table *table, const curvet_curve9767_scalar *k) {
  run_comb(r, table, k, false);
}

void curvet_curve9767_point_mulgen(curvet_curve9767_point *r, const curvet_curve9767_scalar *k) {
  comb_mul(point_out(r), &curvet_curve9767_generator_table, k);
}

void curvet_curve9767_point_mul_pinned(curvet_curve9767_point *r,
                                       const curvet_curve9767_pinned_key *pinned,
                                       const curvet_curve9767_scalar *k) {
  comb_mul(point_out(r), &pinned_in(pinned)->table, k);
}
