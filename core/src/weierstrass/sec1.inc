/* Over field256.inc: points compressed as in SEC 1, and the frame of RFC 9380's suites with
 * SHA-256. Include points.inc first. */
#include "base/bytes.h"
#include "hash/expand.h"

enum { SEC1_EVEN = 2, SEC1_ODD = 3 };

static inline void sec1_write(uint8_t out[POINT_SIZE], const fe *x, limb y_is_odd) {
  out[0] = (uint8_t)limb_select(y_is_odd, SEC1_ODD, SEC1_EVEN);
  fe_write(out + 1, x);
}

/* Returns the mask of `in` being well formed, which does not put x on the curve. */
static inline limb sec1_read(fe *x, limb *y_is_odd, const uint8_t in[POINT_SIZE]) {
  *y_is_odd = limb_is_zero(in[0] ^ SEC1_ODD);
  return fe_read(x, in + 1) & (*y_is_odd | limb_is_zero(in[0] ^ SEC1_EVEN));
}

/* The identity gives zeros. */
static inline void point_compress(uint8_t out[POINT_SIZE], const point *p) {
  fe affine[2];
  point_to_affine(&affine[0], &affine[1], p);
  sec1_write(out, &affine[0], fe_sgn0(&affine[1]));
  out[0] &= (uint8_t)~point_is_identity(p);
  curvet_wipe(affine, sizeof affine);
}

/* Gives the point of `count` field elements. */
typedef void element_map(uint8_t out[POINT_SIZE], const fe *u, size_t count);

/* hash_to_field for one or two elements, and then `map`. */
static inline curvet_status hash_and_map(uint8_t out[POINT_SIZE], element_map *map, size_t count,
                                         message_part message, const uint8_t *dst, size_t dst_len) {
  struct {
    uint8_t uniform[2 * FE_UNIFORM_SIZE];
    fe u[2];
  } s;
  curvet_status status = curvet_expand_message_xmd(s.uniform, count * FE_UNIFORM_SIZE,
                                                   &curvet_hash_sha256, &message, 1, dst, dst_len);
  if (status != CURVET_OK) {
    bytes_fill(out, 0, POINT_SIZE);
    return status;
  }
  for (size_t i = 0; i < count; i++) fe_from_uniform(&s.u[i], s.uniform + i * FE_UNIFORM_SIZE);
  map(out, s.u, count);
  curvet_wipe(&s, sizeof s);
  return CURVET_OK;
}
