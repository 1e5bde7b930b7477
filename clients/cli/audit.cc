// curvet audit
#include "absl/strings/numbers.h"
#include "audit_table.h"
#include "curvet/v1/admin.pb.h"
#include "curvet/v1/audit.pb.h"
#include "io.h"
#include "listing.h"

namespace curvet::cli {
namespace {

struct AuditOptions {
  std::string after = "0", actor, action, subject;
  bool refused = false;
};

Exit ListRefusals(const Context& context, const AuditOptions& options, uint64_t after) {
  if (!options.action.empty()) throw Failure("--refused takes no --action", "BAD_USAGE");
  v1::ListRefusalsRequest request;
  request.set_after_sequence(after);
  request.set_token_id(options.actor);
  request.set_key(options.subject);
  const auto all =
      AllPages<v1::ListRefusalsResponse>(context, "AuditService/ListRefusals", request);
  std::vector<std::vector<std::string>> rows;
  for (const v1::RefusedCalls& each : all.refusals()) {
    rows.push_back({std::to_string(each.sequence()), FormatTime(each.time()), each.token_id(),
                    each.method().empty() ? "(others)" : each.method(), each.key(), each.reason(),
                    each.address(),
                    each.count() == 1 ? "" : std::to_string(each.count()) + " times"});
  }
  Print(context, all, Table(rows));
  return Exit::kOk;
}

Exit Audit(const Context& context, const AuditOptions& options) {
  uint64_t after = 0;
  if (!absl::SimpleAtoi(options.after, &after))
    throw Failure("--after must be an entry's number", "BAD_USAGE");
  if (options.refused) return ListRefusals(context, options, after);
  v1::ListAuditEntriesRequest request;
  request.set_after_sequence(after);
  request.set_actor(options.actor);
  request.set_action_prefix(options.action);
  request.set_subject(options.subject);
  auto all =
      AllPages<v1::ListAuditEntriesResponse>(context, "AdminService/ListAuditEntries", request);
  Print(context, all, AuditTable(all));
  return Exit::kOk;
}

}  // namespace

void AddAuditCommands(Command& root) {
  auto audit = std::make_shared<AuditOptions>();
  Command command = root.Group("audit", "List changes or refusals, the oldest first");
  AddAuditVerifyCommand(command);
  command.Flag("--refused", audit->refused, "List the calls that were refused to known tokens")
      .Optional("--after", audit->after, "Only entries after the one with this number")
      .Optional("--actor", audit->actor, "Only those by the token or user with this ID")
      .Optional("--action", audit->action, "Only actions that start so, such as key.")
      .Optional("--subject", audit->subject,
                "Only those to the key or user of this name, or to what has this ID")
      .Run([audit](const Context& context) { return Audit(context, *audit); });
}

}  // namespace curvet::cli
