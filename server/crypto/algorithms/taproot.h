// Taproot's tweak of a BIP-340 key (BIP-341). An empty root is for an output without scripts.
#pragma once

#include "crypto/algorithms/algorithm.h"

namespace curvet {

// Errors name the field `taproot_merkle_root`.
absl::Status CheckMerkleRoot(const Algorithm& algorithm, std::string_view merkle_root);

// Takes a stored key's public part, and a root that has been checked.
absl::StatusOr<std::string> TaprootOutputKey(std::string public_key, std::string_view merkle_root);

}  // namespace curvet
