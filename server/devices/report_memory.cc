#include "devices/report_memory.h"

#include "base/errors.h"

namespace curvet::devices {

absl::StatusOr<CounterSet::Verdict> ReportMemory::Insert(uint64_t counter) {
  if (counters_.NeedsHistoryFor(counter)) RETURN_IF_ERROR(ReadHistory());
  return counters_.Insert(counter);
}

absl::Status ReportMemory::Save() {
  // Half is left free, so that the history is not written again for each new gap.
  if (stored_history_ || !counters_.FitsRecent()) return WriteHistory(CounterSet::kMaxRecent / 2);
  device_.report_counters = counters_.EncodeRecent();
  return absl::OkStatus();
}

absl::Status ReportMemory::SaveForDeletion() {
  return device_.report_counters.empty() ? absl::OkStatus() : WriteHistory(0);
}

absl::Status ReportMemory::ReadHistory() {
  ASSIGN_OR_RETURN(stored_history_, rows::FindReportHistory(tx_, device_.report_key));
  if (!stored_history_) return store::CorruptRow("report_histories");
  counters_.AddHistory(*stored_history_);
  return absl::OkStatus();
}

absl::Status ReportMemory::WriteHistory(size_t keep) {
  if (counters_.lacks_history()) RETURN_IF_ERROR(ReadHistory());
  const std::string history = counters_.TakeHistory(keep);
  device_.report_counters = counters_.EncodeRecent();
  device_.has_report_history = true;
  if (history == stored_history_) return absl::OkStatus();
  return rows::SaveReportHistory(tx_, device_, history);
}

}  // namespace curvet::devices
