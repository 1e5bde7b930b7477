// curvet audit verify
#include <google/protobuf/util/json_util.h>

#include <filesystem>

#include "audit_table.h"
#include "curvet/v1/audit.pb.h"
#include "io.h"
#include "key_uses.h"

namespace curvet::cli {
namespace {

constexpr int kAuditProblemsShown = 100;

struct AuditVerifyOptions {
  std::string checkpoint, save;
  SigningLogOptions signing;
};

v1::AuditCheckpointFile ReadCheckpointFile(const std::string& path) {
  v1::AuditCheckpointFile file;
  if (path.empty()) return file;
  if (path != "-" && !std::filesystem::exists(path)) {
    throw Failure(
        "cannot read " + path +
        ": No such file; if there has never been a checkpoint, make the first with --save alone");
  }
  const std::string json = OrThrow(ReadTextFile(path));
  if (!google::protobuf::util::JsonStringToMessage(json, &file).ok() || !file.has_audit_log()) {
    throw Failure(path + " is not a checkpoint from `curvet audit verify --save`");
  }
  return file;
}

// The file is often the only checkpoint that there is, so it is replaced whole or not at all.
void SaveCheckpointFile(const std::string& path, const v1::AuditCheckpointFile& file) {
  namespace fs = std::filesystem;
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(file, &json).ok()) {
    throw Failure("cannot print the checkpoint", "INTERNAL");
  }
  json += '\n';
  if (path == "-" || !fs::is_regular_file(path)) return WriteOutput(path, json);
  const std::string place = fs::canonical(path);
  WriteOutput(place + ".draft", json);
  fs::rename(place + ".draft", place);
}

v1::VerifyAuditLogResponse VerifyAllPages(const Context& context,
                                          const v1::AuditCheckpointFile& kept) {
  v1::VerifyAuditLogRequest request;
  if (kept.has_audit_log()) *request.mutable_checkpoint() = kept.audit_log();
  v1::VerifyAuditLogResponse all;
  do {
    auto page =
        context.client.Call<v1::VerifyAuditLogResponse>("AuditService/VerifyAuditLog", request);
    request.set_page_token(page.next_page_token());
    page.clear_next_page_token();
    page.set_entries(all.entries() + page.entries());
    all.MergeFrom(page);
  } while (!request.page_token().empty());
  if (!all.problems().empty()) all.clear_checkpoint();
  return all;
}

std::string DescribeAuditLog(const v1::VerifyAuditLogResponse& log,
                             const v1::AuditCheckpointFile& kept) {
  std::string text = "audit log: " + std::to_string(log.entries()) + " entries, " +
                     (log.problems().empty() ? "valid\n" : "NOT VALID\n");
  const auto add = [&](const std::string& line) { text += "  " + line + "\n"; };
  for (int i = 0; i < std::min(log.problems_size(), kAuditProblemsShown); i++) {
    add(log.problems(i).message());
  }
  if (log.problems_size() > kAuditProblemsShown) add("and more; --json lists all");
  if (log.pruned_through() != 0) {
    add("retention has deleted the entries up to " + std::to_string(log.pruned_through()));
  }
  if (log.has_adopt_time()) {
    add("the entries up to " + std::to_string(log.adopted_through()) +
        " are from before the chain, which began at " + FormatTime(log.adopt_time()));
  }
  if (!kept.has_audit_log()) {
    add("without --checkpoint, a log that has lost its last entries may pass");
  } else if (kept.audit_log().sequence() < log.pruned_through()) {
    add("the checkpoint's entry is among those, so it could not be compared");
  }
  return text;
}

Exit VerifyLogs(const Context& context, const AuditVerifyOptions& options) {
  const v1::AuditCheckpointFile kept = ReadCheckpointFile(options.checkpoint);
  // A checkpoint that was replaced unseen could no longer show what is missing.
  if (options.checkpoint.empty() && std::filesystem::is_regular_file(options.save) &&
      std::filesystem::file_size(options.save) != 0) {
    throw Failure(options.save + " exists; give it as --checkpoint too, or save to a new file",
                  "BAD_USAGE");
  }
  v1::AuditReport report;
  *report.mutable_audit_log() = VerifyAllPages(context, kept);
  *report.mutable_signing_log() = VerifySigningLogs(context, options.signing, kept.signing_logs());
  report.set_valid(report.audit_log().problems().empty() && report.signing_log().valid());
  Print(context, report,
        DescribeAuditLog(report.audit_log(), kept) +
            DescribeReport(report.signing_log(), options.signing));
  if (!report.audit_log().problems().empty() || !report.signing_log().problems().empty()) {
    return Exit::kDoesNotVerify;
  }
  if (!report.valid()) return Exit::kError;

  v1::AuditCheckpointFile reached;
  *reached.mutable_audit_log() = report.audit_log().checkpoint();
  *reached.mutable_signing_logs() = report.signing_log().checkpoints();
  if (!options.save.empty()) SaveCheckpointFile(options.save, reached);
  return Exit::kOk;
}

}  // namespace

void AddAuditVerifyCommand(Command& audit) {
  auto options = std::make_shared<AuditVerifyOptions>();
  Command verify = audit.Add("verify", "Check the audit log and the signing log for tampering");
  options->signing.AddTo(verify)
      .NotEmpty("--checkpoint", options->checkpoint,
                "A file from an earlier --save, to find a log that was cut off")
      .NotEmpty("--save", options->save, "If all is valid, write a new checkpoint to this file")
      .Run([options](const Context& context) { return VerifyLogs(context, *options); });
}

}  // namespace curvet::cli
