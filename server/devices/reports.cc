#include "devices/reports.h"

#include <map>

#include "base/errors.h"
#include "base/turn.h"
#include "curvet/curve9767.h"
#include "curvet/device_wire.h"
#include "curvet/ed25519_verify.h"
#include "devices/fleet.h"
#include "devices/records.h"
#include "devices/report_memory.h"

namespace curvet::devices {
namespace {

std::string_view KeyOf(std::string_view report) {
  return report.substr(CURVET_REPORT_KEY_OFFSET, CURVET_CURVE9767_POINT_SIZE);
}

bool IsEd25519(std::string_view report) { return report[0] == CURVET_REPORT_VERSION_ED25519; }

absl::Status SignatureInvalid() {
  return Error(absl::StatusCode::kInvalidArgument, "SIGNATURE_INVALID",
               "the report was changed, or signed for another realm");
}

absl::StatusOr<Report> Parse(std::string_view report) {
  if (report.size() < CURVET_REPORT_OVERHEAD ||
      report.size() > CURVET_REPORT_OVERHEAD + CURVET_REPORT_MAX_PAYLOAD_SIZE ||
      (report[0] != CURVET_REPORT_VERSION && !IsEd25519(report))) {
    return Error(absl::StatusCode::kInvalidArgument, "REPORT_MALFORMED",
                 "the report is too short, too long, or of an unknown version");
  }
  const size_t signed_size = report.size() - CURVET_CURVE9767_SIGNATURE_SIZE;
  const uint64_t counter = FromLittleEndian(report.substr(CURVET_REPORT_COUNTER_OFFSET));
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
    const std::string_view signature = reports[i].substr(signed_size);
    if (IsEd25519(reports[i])) {
      if (!IsSignedByReportKey(signature, KeyOf(reports[i]), true, digest))
        parsed[i] = SignatureInvalid();
      continue;
    }
    signatures += signature;
    keys += KeyOf(reports[i]);
    digests += digest;
    indexes.push_back(i);
  }
  std::vector<curvet_status> verdicts(indexes.size());
  curvet_curve9767_verify_batch_vartime(verdicts.data(), In(signatures), In(keys),
                                        CURVET_CURVE9767_OID_SHA3_256, In(digests), digest.size(),
                                        indexes.size());
  for (size_t i = 0; i < indexes.size(); ++i) {
    if (verdicts[i] != CURVET_OK) parsed[indexes[i]] = SignatureInvalid();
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
    results[i] = {StatusOf(verdict),
                  Report{device.id, parsed[i]->counter, parsed[i]->payload, device.pairing}};
  }
  return memory.Save();
}

// A report key, and whether it is for Ed25519.
using Signer = std::pair<std::string_view, bool>;
Signer SignerOf(std::string_view report) { return {KeyOf(report), IsEd25519(report)}; }
Signer SignerOf(const rows::Device& device) {
  return {device.report_key, device.reports_by_ed25519};
}

using ByKey = std::map<Signer, std::vector<size_t>>;  // the indexes of each key's reports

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
      const auto signed_by_it = by_key.find(SignerOf(device));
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
    if (parsed[i].ok()) by_key[SignerOf(reports[i])].push_back(i);
  }
  std::vector<std::string_view> keys;
  for (const auto& [signer, indexes] : by_key) keys.push_back(signer.first);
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

absl::Status SubmitReport(store::Store& store, const Inbox& inbox, std::string_view report) {
  RETURN_IF_ERROR(CheckRealm(store));
  std::vector<absl::StatusOr<Report>> parsed = {Parse(report)};
  CheckSignatures(parsed, {&report, 1}, store.realm());
  ASSIGN_OR_RETURN(const Report reading, parsed[0]);
  const Upload upload{reading.counter, /*is_report=*/true, reading.payload};
  std::optional<rows::Device> device;
  bool is_new = false;  // as a read has found
  // Returns the device's memory with the report in it, or nothing for a replay.
  const auto judge = [&](store::Transaction& tx) -> absl::StatusOr<std::optional<ReportMemory>> {
    ASSIGN_OR_RETURN(device, rows::FindDeviceByKey(tx, KeyOf(report)));
    if (!device || SignerOf(*device) != SignerOf(report)) return DeviceUnknown();
    RETURN_IF_ERROR(CheckAllowed(tx, *device));
    ASSIGN_OR_RETURN(const bool is_stored, Inbox::Holds(tx, *device, upload));
    if (is_stored) return std::nullopt;
    ReportMemory memory(tx, *device);
    if (!is_new && memory.NeedsHistoryFor(upload.counter)) RETURN_IF_ERROR(BeforeLongWork());
    ASSIGN_OR_RETURN(const CounterSet::Verdict verdict, memory.Insert(upload.counter));
    if (verdict == CounterSet::Verdict::kSeen) return std::nullopt;
    RETURN_IF_ERROR(StatusOf(verdict));
    return memory;
  };
  // Anyone can replay a report, so that must not hold up the writes.
  RETURN_IF_ERROR(store.Read([&](store::Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(const std::optional<ReportMemory> memory, judge(tx));
    is_new = memory.has_value();
    return absl::OkStatus();
  }));
  if (!is_new) return absl::OkStatus();
  return store.Write(store::Scope::Device(device->id), [&](store::Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(std::optional<ReportMemory> memory, judge(tx));
    if (!memory) return absl::OkStatus();
    RETURN_IF_ERROR(inbox.AddNew(tx, *device, upload));
    RETURN_IF_ERROR(memory->Save());
    return rows::SaveDevices(tx, {&*device, 1});
  });
}

bool IsSignedByReportKey(std::string_view signature, std::string_view key, bool is_ed25519,
                         std::string_view digest) {
  static_assert(CURVET_ED25519_SIGNATURE_SIZE == CURVET_CURVE9767_SIGNATURE_SIZE &&
                CURVET_ED25519_PUBLIC_KEY_SIZE == CURVET_CURVE9767_POINT_SIZE);
  if (signature.size() != CURVET_ED25519_SIGNATURE_SIZE ||
      key.size() != CURVET_ED25519_PUBLIC_KEY_SIZE)
    return false;
  if (is_ed25519)
    return curvet_ed25519_verify_vartime(In(signature), In(key), In(digest), digest.size()) ==
           CURVET_OK;
  return curvet_curve9767_verify_vartime(In(signature), In(key), CURVET_CURVE9767_OID_SHA3_256,
                                         In(digest), digest.size()) == CURVET_OK;
}

}  // namespace curvet::devices
