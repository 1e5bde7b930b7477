#pragma once

#include <cstdint>
#include <string_view>

#include "algorithms/oprf.h"
#include "keys/key_cache.h"

namespace curvet {

struct OprfQuery {
  std::string_view key;
  uint32_t key_version = 0;
  OprfScheme::List items;
  bool blinded = true;  // the items are blinded elements, and otherwise inputs
  std::string_view info;
};

struct Evaluation {
  OprfResults results;
  uint32_t key_version = 0;
  std::string_view algorithm;
};

// Evaluates OPRFs with stored keys. Each item lets its sender test one guess at an input, so it is
// counted against the token's quota, durably, before it is evaluated.
class Evaluations {
 public:
  Evaluations(store::Store& store, KeyCache& keys, const Limits& limits)
      : store_(store), keys_(keys), limits_(limits) {}

  // A query that is refused costs no quota.
  absl::StatusOr<Evaluation> Evaluate(const Caller& caller, const OprfQuery& query);

 private:
  absl::Status Spend(store::Transaction& tx, std::string_view token_id, int64_t count) const;

  store::Store& store_;
  KeyCache& keys_;
  const Limits limits_;
};

}  // namespace curvet
