// curvet audit
#include "absl/strings/numbers.h"
#include "audit_table.h"
#include "curvet/v1/admin.pb.h"
#include "io.h"
#include "listing.h"

namespace curvet::cli {
namespace {

struct AuditOptions {
  std::string after = "0", actor, action, subject;
};

Exit Audit(const Context& context, const AuditOptions& options) {
  uint64_t after = 0;
  if (!absl::SimpleAtoi(options.after, &after))
    throw Failure("--after must be an entry's number", "BAD_USAGE");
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
  root.Add("audit", "List changes, the oldest first")
      .Optional("--after", audit->after, "Only entries after the one with this number")
      .Optional("--actor", audit->actor, "Only those by the token or user with this ID")
      .Optional("--action", audit->action, "Only actions that start so, such as key.")
      .Optional("--subject", audit->subject,
                "Only those to the key or user of this name, or to what has this ID")
      .Run([audit](const Context& context) { return Audit(context, *audit); });
}

}  // namespace curvet::cli
