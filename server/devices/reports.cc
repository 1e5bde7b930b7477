#include "devices/reports.h"

#include <map>

#include "base/errors.h"
#include "curvet/curve9767.h"
#include "curvet/device_wire.h"
#include "devices/fleet.h"
#include "devices/report_memory.h"

namespace curvet::devices {
namespace {

std::string_view KeyOf(std::string_view report) {
  return report.substr(CURVET_REPORT_KEY_OFFSET, CURVET_CURVE9767_POINT_SIZE);
}

absl::StatusOr<Report> Parse(std::string_view report) {
  if (report.size() < CURVET_REPORT_OVERHEAD ||
      report.size() > CURVET_REPORT_OVERHEAD + CURVET_REPORT_MAX_PAYLOAD_SIZE ||
      report[0] != CURVET_REPORT_VERSION) {
    return Error(absl::StatusCode::kInvalidArgument, "REPORT_MALFORMED",
                 "the report is too short, too long, or of an unknown version");
  }
  const size_t signed_size = report.size() - CURVET_CURVE9767_SIGNATURE_SIZE;
  uint64_t counter = 0;
  for (int i = 7; i >= 0; --i)
    counter = counter << 8 | In(report)[CURVET_REPORT_COUNTER_OFFSET + i];
  return Report{"", counter, report.substr(0, signed_size).substr(CURVET_REPORT_PAYLOAD_OFFSET)};
}

// Checks each report that parsed under the key that it carries, whoever's that is.
void CheckSignatures(std::vector<absl::StatusOr<Report>>& parsed,
                     std::span<const std::string_view> reports, std::string_view realm) {
  std::string signatures, keys, digests, digest(CURVET_WIRE_DIGEST_SIZE, '\0');
  std::vector<size_t> indexes;
  for (size_t i = 0; i < reports.size(); ++i) {
    if (!parsed[i].ok()) continue;
    const size_t signed_size = reports[i].size() - CURVET_CURVE9767_SIGNATURE_SIZE;
    curvet_wire_report_digest(Out(digest), realm.data(), realm.size(), In(reports[i]), signed_size);
    signatures += reports[i].substr(signed_size);
    keys += KeyOf(reports[i]);
    digests += digest;
    indexes.push_back(i);
  }
  std::vector<curvet_status> verdicts(indexes.size());
  curvet_curve9767_verify_batch_vartime(verdicts.data(), In(signatures), In(keys),
                                        CURVET_CURVE9767_OID_SHA3_256, In(digests), digest.size(),
                                        indexes.size());
  for (size_t i = 0; i < indexes.size(); ++i) {
    if (verdicts[i] == CURVET_OK) continue;
    parsed[indexes[i]] = Error(absl::StatusCode::kInvalidArgument, "SIGNATURE_INVALID",
                               "the report was changed, or signed for another realm");
  }
}

absl::Status StatusOf(CounterSet::Verdict verdict) {
  if (verdict == CounterSet::Verdict::kNew) return absl::OkStatus();
  if (verdict == CounterSet::Verdict::kSeen) {
    return Error(absl::StatusCode::kAlreadyExists, "REPORT_REPLAYED",
                 "a report with this counter was accepted before");
  }
  return Error(absl::StatusCode::kFailedPrecondition, "REPORT_TOO_OLD",
               "the report is too old for the server to tell whether it was accepted before");
}

// Sets the results of the reports at `indexes`, which are all signed by the device's report key.
// Leaves saving the device to the caller.
absl::Status Judge(std::vector<ReportResult>& results, store::Transaction& tx, rows::Device& device,
                   std::span<const size_t> indexes,
                   std::span<const absl::StatusOr<Report>> parsed) {
  ReportMemory memory(tx, device);
  for (const size_t i : indexes) {
    ASSIGN_OR_RETURN(const CounterSet::Verdict verdict, memory.Insert(parsed[i]->counter));
    results[i] = {StatusOf(verdict), Report{device.id, parsed[i]->counter, parsed[i]->payload}};
  }
  return memory.Save();
}

using ByKey = std::map<std::string_view, std::vector<size_t>>;  // the indexes of each key's reports

// Judges the reports of these devices, in one write.
absl::Status JudgeDevices(std::vector<ReportResult>& results, store::Store& store,
                          std::span<const std::string_view> ids, const ByKey& by_key,
                          std::span<const absl::StatusOr<Report>> parsed) {
  store::Scope scope = store::Scope::Nothing();
  for (const std::string_view id : ids) scope = scope + store::Scope::Device(id);
  std::vector<ReportResult> judged;
  RETURN_IF_ERROR(store.Write(scope, [&](store::Transaction& tx) -> absl::Status {
    judged = results;
    ASSIGN_OR_RETURN(auto devices, rows::FindDevices(tx, ids));
    std::vector<rows::Device> changed;
    for (auto& [id, device] : devices) {
      const auto signed_by_it = by_key.find(device.report_key);
      if (signed_by_it == by_key.end()) continue;
      if (const absl::Status allowed = CheckAllowed(tx, device); !allowed.ok()) {
        for (const size_t i : signed_by_it->second) judged[i].status = allowed;
        continue;
      }
      RETURN_IF_ERROR(Judge(judged, tx, device, signed_by_it->second, parsed));
      changed.push_back(std::move(device));
    }
    return rows::SaveDevices(tx, changed);
  }));
  results = std::move(judged);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<ReportResult>> VerifyReports(store::Store& store,
                                                        std::span<const std::string_view> reports) {
  RETURN_IF_ERROR(CheckRealm(store));
  std::vector<absl::StatusOr<Report>> parsed;
  for (const std::string_view report : reports) parsed.push_back(Parse(report));
  CheckSignatures(parsed, reports, store.realm());
  ByKey by_key;
  std::vector<ReportResult> results(reports.size());
  for (size_t i = 0; i < reports.size(); ++i) {
    results[i].status = parsed[i].ok() ? DeviceUnknown() : parsed[i].status();
    if (parsed[i].ok()) by_key[KeyOf(reports[i])].push_back(i);
  }
  std::vector<std::string_view> keys;
  for (const auto& [key, indexes] : by_key) keys.push_back(key);
  // A key that changes hands before the write counts as unknown.
  ASSIGN_OR_RETURN(const auto owners, store.ReadValue([&](store::Transaction& tx) {
    return rows::FindDevicesByKeys(tx, keys);
  }));
  std::vector<std::string_view> ids;
  for (const auto& [key, owner] : owners) {
    if (owner.report_key == key) ids.push_back(owner.id);
  }
  for (size_t first = 0; first < ids.size(); first += store::Scope::kMostNames) {
    const auto part =
        std::span(ids).subspan(first, std::min(ids.size() - first, store::Scope::kMostNames));
    RETURN_IF_ERROR(JudgeDevices(results, store, part, by_key, parsed));
  }
  return results;
}

}  // namespace curvet::devices
