// The sources besides a file. MasterKeyOf chooses.
#pragma once

#include "store/master_key.h"

namespace curvet::store {

absl::StatusOr<std::unique_ptr<MasterKeySource>> MasterKeyFromCommand(const Config& config);
absl::StatusOr<std::unique_ptr<MasterKeySource>> MasterKeyUnderHsm(const Config& config);

}  // namespace curvet::store
