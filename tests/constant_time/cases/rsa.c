#include "curvet/rsa.h"
#include "harness.h"
#include "modular/divsteps.h"
#include "modular/modulus.h"

enum { BITS = 1024, COUNT = LIMBS_FOR(BITS), SIZE = BITS / 8, E = 65537 };

static curvet_rsa_integer to_bytes(uint8_t* bytes, const limb* x, size_t len, bool secret) {
  limbs_to_be(bytes, len, x);
  if (secret) mark_secret(bytes, len);
  return (curvet_rsa_integer){bytes, len};
}

/* d = (1 + k (p - 1)) / e, for the k that makes it exact. */
static void invert_e(limb* d, const integer* p) {
  const integer e = {{E}}, one = {{1}};
  integer order, k;
  limb scratch[DIVSTEPS_SCRATCH(BITS)], wide[2 * COUNT];
  (void)limbs_sub(order.w, p->w, one.w, COUNT);
  (void)limbs_sub(k.w, e.w, one.w, COUNT);
  (void)curvet_divsteps_divide(k.w, k.w, order.w, e.w, BITS, scratch);
  curvet_limbs_mul_add(wide, k.w, order.w, one.w, COUNT);
  /* An exact quotient may be taken modulo anything larger: here p. */
  modulus m;
  curvet_modulus_init(&m, p, BITS, BITS - 1);
  curvet_modulus_reduce(&k, wide, 2 * COUNT, &m);
  (void)curvet_divsteps_divide(d, k.w, e.w, p->w, BITS, scratch);
}

/* The key of the two largest primes below 2^1024. */
static void load_key(curvet_rsa_private_key* key) {
  const integer zero = {{0}}, one = {{1}}, e = {{E}}, below_p = {{105}}, below_q = {{179}};
  integer p, q, n, dp, dq, q_inverse;
  limb scratch[DIVSTEPS_SCRATCH(BITS)];
  (void)limbs_sub(p.w, zero.w, below_p.w, COUNT);
  (void)limbs_sub(q.w, zero.w, below_q.w, COUNT);
  curvet_limbs_mul_add(n.w, p.w, q.w, zero.w, COUNT);
  invert_e(dp.w, &p);
  invert_e(dq.w, &q);
  (void)curvet_divsteps_divide(q_inverse.w, one.w, q.w, p.w, BITS, scratch);

  uint8_t bytes[7][2 * SIZE];
  const curvet_rsa_key_parts parts = {
      to_bytes(bytes[0], n.w, 2 * SIZE, false),   to_bytes(bytes[1], e.w, 3, false),
      to_bytes(bytes[2], p.w, SIZE, true),        to_bytes(bytes[3], q.w, SIZE, true),
      to_bytes(bytes[4], dp.w, SIZE, true),       to_bytes(bytes[5], dq.w, SIZE, true),
      to_bytes(bytes[6], q_inverse.w, SIZE, true)};
  EXPECT_OK(curvet_rsa_private_key_init(key, &parts));
}

static void run_in_turn(void* context, void (*task)(void*), void* first, void* second) {
  (void)context;
  task(first);
  task(second);
}

CASE(rsa_sign, CURVET_CPU_IFMA) {
  curvet_rsa_private_key key;
  uint8_t signature[2 * SIZE], digest[32], salt[32], random[CURVET_RSA_RANDOM_SIZE];
  load_key(&key);
  fill_secret(digest, sizeof digest);
  fill_secret(salt, sizeof salt);
  fill_secret(random, sizeof random);
  EXPECT_OK(curvet_rsa_sign_pkcs1(signature, sizeof signature, &key, CURVET_RSA_SHA256, digest,
                                  sizeof digest, random, NULL));
  EXPECT_OK(curvet_rsa_sign_pss(signature, sizeof signature, &key, CURVET_RSA_SHA256, digest,
                                sizeof digest, salt, sizeof salt, random,
                                &(curvet_rsa_threads){run_in_turn, NULL}));
}
