// What happens to the tables after a restore or a leak, as their specs say.
#pragma once

#include "store/deployment.h"

namespace curvet::store {

// For a database that was restored from a backup, before it serves. Drops some rows and leaves
// others held, since they may have been revoked after the backup.
absl::Status AdvanceEpoch(Connection& sql, Deployment& deployment);

// What a store answers for good once its database has lost commits or entered another epoch. Only
// a restart helps then.
absl::Status Outdated();

// For a leak of the admin token. Ends every ticket and pairing code, whoever made it, and whatever
// was enrolled with one but has yet to log in.
absl::Status EndAllEnrollments(Connection& sql, const Keyring& keyring);

}  // namespace curvet::store
