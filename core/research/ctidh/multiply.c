#include "research/ctidh/multiply.h"

#include "research/ctidh/back_end.h"

static void multiply_portable(xpoint *points, size_t count, const prime_factor *factors,
                              size_t factor_count, const xcurve *e, const prime_field *f) {
  for (xpoint *p = points; p < points + count; p++) {
    for (const prime_factor *l = factors; l < factors + factor_count; l++) {
      xpoint product;
      xpoint_chain(&product, p, l->chain, l->shortest, l->longest, e, f);
      xpoint_move(p, &product, ~field_is_zero(product.x, f), f);
    }
  }
}

void curvet_ctidh_multiply(xpoint *points, size_t count, const prime_factor *factors,
                           size_t factor_count, const xcurve *e, const prime_field *f) {
  MULTIPLY_KERNEL(f)(points, count, factors, factor_count, e, f);
}
