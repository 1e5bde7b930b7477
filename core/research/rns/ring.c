/* The ring of a modulus, and the way back from residues to integers. */
#include "research/rns/kernels.h"

void curvet_rns_ring_init(residue_ring *r, const rns_modulus *rns) {
  r->rr = rns->rr;
  r->moduli = &rns->p;
  r->lanes = 1;
  r->words = rns->channels / 2;
  r->context = rns;
  r->back_end = RNS_BACK_END;
}

/* The thesis's equation 3.8, on the first base. x fits one limb more than p, so the limbs above
 * are never computed. After k channels, `product` is that of their moduli. */
void curvet_rns_store(integer *r, const residue *a, const residue_ring *ring) {
  const rns_modulus *rns = ring->context;
  size_t count = rns->p.count + 1;
  integer x = {{0}}, product = {{1}};
  limb digit_sum = 0;
  for (size_t k = 0; k < rns->base_size; k++) {
    limb digit = rns_digit(a, k, rns), high = 0;
    digit_sum += digit;
    (void)limbs_scale(x.w, rns->m[k], count);
    for (size_t i = 0; i < count; i++) x.w[i] = limb_mul_add(product.w[i], digit, x.w[i], &high);
    (void)limbs_scale(product.w, rns->m[k], count);
  }
  (void)limbs_scale(product.w, rns_alpha(digit_sum, RNS_EXACT), count);
  (void)limbs_sub(x.w, x.w, product.w, count);
  CURVET_ASSERT(x.w[count - 1] >> RNS_EXCESS_BITS == 0);
  curvet_modulus_reduce(r, x.w, count, &rns->p);
  curvet_wipe(&x, sizeof x);
  curvet_wipe(&product, sizeof product);
}
