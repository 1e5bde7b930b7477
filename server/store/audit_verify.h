// Checks the audit table against its chain, a page at a time.
#pragma once

#include <optional>
#include <vector>

#include "store/audit_chain.h"

namespace curvet::store {

struct AuditProblem {
  enum Kind {
    kEdited,  // or made up
    kMissing,
    kCopied,         // from an earlier entry
    kMoved,          // It stands before an entry that its writer had read.
    kReordered,      // Each is genuine, but the chain had others there, or another order.
    kCutOff,         // The table ends before them.
    kNotCheckpoint,  // The chain up to it is not the checkpoint's.
  };

  Kind kind;
  int64_t first;
  int64_t last;
};

// What one page hands to the next.
struct AuditCursor {
  Link at;
  int64_t vouched = 0;  // the last entry whose link has been compared with a genuine one
  int64_t damaged = 0;  // the last entry with a problem
};

struct AuditCheck {
  std::optional<AuditCursor> cursor;  // none for the first page
  std::optional<Link> checkpoint;
  absl::Time checkpoint_time;
  int64_t page_size = 5000;
  // How many entries are read again to check one that follows a link from before the page.
  int64_t look_back = 100'000;
};

struct AuditVerdict {
  std::vector<AuditProblem> problems;  // by their first entry
  AuditCursor cursor;
  absl::Time time;  // for a checkpoint
  bool done = false;
  int64_t entries = 0;
  int64_t pruned = 0;                  // Retention has deleted the entries up to this one.
  std::optional<AuditEntry> adoption;  // AuditChain::kAdoption, if it is on this page
};

absl::StatusOr<AuditVerdict> VerifyAudit(Store& store, const AuditCheck& check);

}  // namespace curvet::store
