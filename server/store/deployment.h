// The keyring and deployment tables: what must be read before any other row means anything.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "store/keyring.h"
#include "store/master_key.h"
#include "store/sql.h"

namespace curvet::store {

struct Deployment {
  Keyring keyring;        // the versions in force: up to the one that tags the deployment's row
  Keyring whole_keyring;  // also any that a rotation of the master key has added since
  std::string realm;
  int64_t epoch = 1;
  int64_t user_epoch = 0;  // the last epoch whose start held users, or 0
  bool chained = false;    // The audit chain has begun, so no entry without a proof may join it.
};

absl::StatusOr<Deployment> CreateDeployment(Connection& sql, const FreshMasterKey& master_key,
                                            std::string_view realm);

// The master key as its source wrapped it, or "". The keyring table keeps it as version 0.
absl::StatusOr<std::string> ReadWrappedMasterKey(Connection& sql);

// Fails with UNAUTHENTICATED if `master_key` is not the one that wraps the keyring.
absl::StatusOr<Deployment> LoadDeployment(Connection& sql, std::string_view master_key);

// The versions from `oldest` that are in force while the deployment's row has this tag. Fails if it
// is of another epoch, or by a version that `deployment` lacks.
absl::StatusOr<Keyring> KeyringInForce(const Deployment& deployment, std::string_view tag,
                                       int64_t oldest = 0);

// Adds a version, which is not yet in force, and wraps them all with the new key.
absl::Status ExtendKeyring(Connection& sql, std::string_view old_master_key,
                           const FreshMasterKey& new_master_key);

absl::Status DeleteKeyringVersionsBelow(Connection& sql, int64_t version);

absl::Status SaveDeployment(Connection& sql, const Deployment& deployment);

}  // namespace curvet::store
