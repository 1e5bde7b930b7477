/* Constant-time multiplication of public points that are used more than once. The digits are those
 * of gls.inc, but the tables are kept. The caller wipes temporaries. */
#ifndef CURVET_BLS12_381_TABLES_H
#define CURVET_BLS12_381_TABLES_H

#include "bls12_381/groups.h"

/* Entry i is 1 + i0 Z + i1 Z^2 + i2 Z^3 times the point, for the bits of i and Z = -z. */
typedef struct {
  g1 entry[GLS_TABLE_SIZE];
} g1_table;

/* p is in G1. */
void g1_make_table(g1_table *table, const g1 *p) SYMBOL(g1_make_table);
/* The same for any point of the curve. Returns the mask of its being in G1, at half the usual cost.
 */
limb g1_make_checked_table(g1_table *table, const g1 *p) SYMBOL(g1_make_checked_table);

/* r = the sum of k[i] times the point of tables[i], for one or two terms. */
void g1_table_sum(g1 *r, const g1_table *tables, const scalar *k, size_t count)
    SYMBOL(g1_table_sum);

enum { COMB_TEETH = 13, COMB_SPACING = GLS_COLUMNS / COMB_TEETH };

/* Tooth j is the table of 2^(j COMB_SPACING) times the point. */
typedef struct CURVET_MAY_ALIAS {
  g2 tooth[COMB_TEETH][GLS_TABLE_SIZE];
} g2_comb;

/* p is in G2. */
void g2_make_comb(g2_comb *comb, const g2 *p) SYMBOL(g2_make_comb);
void g2_comb_mul(g2 *r, const g2_comb *comb, const scalar *k) SYMBOL(g2_comb_mul);

#endif
