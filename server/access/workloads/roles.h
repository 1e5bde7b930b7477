#pragma once

#include <memory>

#include "access/workloads/rows.h"
#include "crypto/jose/foreign.h"
#include "store/cache.h"
#include "store/store.h"

namespace curvet::workloads {

struct Role : rows::Role {
  // Of its tokens. It comes from `key` and the keyring's version in force, so that after a rotation
  // an old master key and an old backup can forge none.
  Secret mac_key;
  std::shared_ptr<const jose::KeySet> given_keys;  // null if they come by discovery

  absl::Duration token_lifetime() const { return absl::Seconds(spec.token_lifetime().seconds()); }
};

// Why a role gives no tokens, or null.
const char* EndOf(const rows::Role& role, absl::Time now);

// The cache of roles. Each method gives null for one that does not exist.
class Roles {
 public:
  using Found = absl::StatusOr<std::shared_ptr<const Role>>;

  explicit Roles(store::Store& store);

  Found ById(std::string_view id);
  Found ByName(std::string_view name);
  // Reads no database.
  std::shared_ptr<const Role> IfCached(std::string_view id);

 private:
  store::Store& store_;
  store::Cache<Role> cache_;
};

}  // namespace curvet::workloads
