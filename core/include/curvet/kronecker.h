/* The Kronecker symbol in constant time (Aranha, Hvass, Spitters and Tibouchi, "Faster
 * Constant-time Evaluation of the Kronecker Symbol with Application to Elliptic Curve Hashing"). */
#ifndef CURVET_KRONECKER_H
#define CURVET_KRONECKER_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CURVET_KRONECKER_MAX_SIZE 512

/* Sets *symbol to (a / n): 1, -1 or 0. For an odd prime n, it is 1 if a is a non-zero square
 * modulo n. Each integer is a big-endian magnitude and a sign; any sign and parity will do.
 *
 * Returns CURVET_OK, or CURVET_BAD_ARGUMENT and a symbol of 0 if a length is over
 * CURVET_KRONECKER_MAX_SIZE. Constant time in both integers, their signs and the result. */
CURVET_MUST_USE curvet_status curvet_kronecker(int *symbol, const uint8_t *a, size_t a_len,
                                               bool a_negative, const uint8_t *n, size_t n_len,
                                               bool n_negative);

#ifdef __cplusplus
}
#endif
#endif
