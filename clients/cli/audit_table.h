#pragma once

#include "curvet/v1/admin.pb.h"
#include "listing.h"
#include "times.h"

namespace curvet::cli {

inline std::string AuditTable(const v1::ListAuditEntriesResponse& response) {
  std::vector<std::vector<std::string>> rows;
  for (const v1::AuditEntry& entry : response.entries()) {
    rows.push_back({std::to_string(entry.sequence()), FormatTime(entry.time()), entry.actor(),
                    entry.action(), entry.subject(), entry.detail()});
  }
  return Table(rows);
}

void AddAuditVerifyCommand(Command& audit);

}  // namespace curvet::cli
