/* Hashing to P-256. */
#include "curvet/p256.h"

#include "export.h"

WASM_EXPORT_HASH(p256_hash_to_curve)
WASM_EXPORT_HASH(p256_encode_to_curve)
