#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "rpc/caller.h"
#include "rpc/module.h"
#include "rpc/paging.h"
#include "store/audit.h"
#include "store/store.h"

namespace curvet {

struct AuditQuery {
  int64_t after = 0;
  // An empty one matches all. Refusals are found only by a prefix of their action.
  std::string_view actor;
  std::string_view action_prefix;
  std::string_view subject;
};

// Lets a feature add to the entries that a query's subject finds, such as those filed under the ID
// of a user whom the subject names. It returns the test for them.
using AuditTest = std::function<bool(const store::Change&)>;
using AuditAlias =
    std::function<absl::StatusOr<AuditTest>(store::Transaction&, std::string_view subject)>;

struct AuditPage {
  std::vector<store::AuditEntry> entries;
  int64_t resume_after = 0;  // 0 at the end of the log

  std::string NextPageToken() const {
    return resume_after == 0 ? "" : Base64Url(std::to_string(resume_after));
  }
};

// The `after` of a request's query.
absl::StatusOr<int64_t> AuditPosition(const Page& page, uint64_t after_sequence);

// Up to `count` entries, without those on keys that `caller` cannot reach. It looks at a bounded
// number of rows, so a page may be short.
absl::StatusOr<AuditPage> ReadAuditLog(store::Store& store, const Caller& caller,
                                       const AuditQuery& query, std::span<const AuditAlias> aliases,
                                       uint32_t count);

// Serves AuditService, and records refusals.
void ServeAudit(Host& host);

}  // namespace curvet
