#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "access/module.h"
#include "access/refusals.h"
#include "curvet/v1/audit.pb.h"
#include "rpc/paging.h"
#include "rpc/timestamp.h"
#include "store/audit_verify.h"

namespace curvet {
namespace {

using store::AuditProblem;

// An edited entry may hold anything.
void SetRefusal(v1::RefusedCalls* refusal, const store::AuditEntry& entry) {
  const nlohmann::json detail = nlohmann::json::parse(entry.change.detail, nullptr, false);
  const auto text = [&](const char* name) {
    return detail.contains(name) && detail[name].is_string() ? detail[name].get<std::string>() : "";
  };
  const auto number = [&](const char* name) {
    return detail.contains(name) && detail[name].is_number_integer() ? detail[name].get<int64_t>()
                                                                     : 0;
  };
  refusal->set_sequence(entry.sequence);
  SetTimestamp(refusal->mutable_time(), absl::FromUnixMillis(number("since")));
  refusal->set_token_id(entry.change.actor);
  refusal->set_method(text("method"));
  refusal->set_key(entry.change.subject);
  refusal->set_reason(text("reason"));
  refusal->set_address(text("address"));
  refusal->set_count(number("count"));
}

void SetProblem(v1::AuditProblem* out, const AuditProblem& problem) {
  constexpr std::pair<const char*, const char*> kWords[] = {
      {"EDITED", "edited, or not written by this server"},
      {"MISSING", "removed"},
      {"COPIED", "copied from an earlier entry"},
      {"MOVED", "moved up, or written after the log had lost entries"},
      {"REORDERED", "reordered or replaced, or the chain's stored head was changed"},
      {"CUT_OFF", "cut off the end of the log, or lost by going back to a backup"},
      {"NOT_CHECKPOINT", "the log up to here is not the one that the checkpoint was made of"}};
  const auto& [kind, words] = kWords[problem.kind];
  out->set_kind(kind);
  out->set_first_sequence(problem.first);
  out->set_last_sequence(problem.last);
  out->set_message(
      problem.first == problem.last
          ? absl::StrCat("entry ", problem.first, ": ", words)
          : absl::StrCat("entries ", problem.first, " to ", problem.last, ": ", words));
}

std::string TokenOf(const store::AuditCursor& cursor) {
  return Base64Url(
      store::Encode({cursor.at.sequence, cursor.at.value, cursor.vouched, cursor.damaged}));
}

absl::StatusOr<store::AuditCursor> CursorOf(const std::string& token) {
  const std::string bytes = FromBase64Url(token).value_or("");
  store::FieldReader reader(bytes);
  store::AuditCursor cursor = {
      {reader.Int(), std::string(reader.Bytes())}, reader.Int(), reader.Int()};
  if (TokenOf(cursor) != token || cursor.vouched < 0) return BadPageToken();
  return cursor;
}

class AuditService {
 public:
  explicit AuditService(Host& host) : store_(host.store()), limits_(host.limits()) {
    host.Rpc("AuditService/ListRefusals", kSlow, this, &AuditService::ListRefusals);
    host.Rpc("AuditService/VerifyAuditLog", kSlow, this, &AuditService::Verify);
  }

 private:
  absl::StatusOr<v1::ListRefusalsResponse> ListRefusals(const Caller& caller,
                                                        const v1::ListRefusalsRequest& request) {
    ASSIGN_OR_RETURN(const Page page, Page::Of(request, limits_.page_items));
    ASSIGN_OR_RETURN(const int64_t after, AuditPosition(page, request.after_sequence()));
    if (!request.key().empty()) RETURN_IF_ERROR(caller.CheckKeyAccess(request.key()));
    const AuditQuery query{after, request.token_id(), kRefusalAction, request.key()};
    ASSIGN_OR_RETURN(const AuditPage found, ReadAuditLog(store_, caller, query, {}, page.size));
    v1::ListRefusalsResponse response;
    response.set_next_page_token(found.NextPageToken());
    for (const store::AuditEntry& entry : found.entries) SetRefusal(response.add_refusals(), entry);
    return response;
  }

  absl::StatusOr<v1::VerifyAuditLogResponse> Verify(const Caller& /*caller*/,
                                                    const v1::VerifyAuditLogRequest& request) {
    store::AuditCheck check;
    if (request.page_size() > check.page_size) return InvalidField("page_size", "is over 5,000");
    if (request.page_size() != 0) check.page_size = request.page_size();
    if (!request.page_token().empty()) {
      ASSIGN_OR_RETURN(check.cursor, CursorOf(request.page_token()));
    }
    v1::VerifyAuditLogResponse response;
    const std::string chain = store_.audit_chain().Id();
    if (const v1::AuditCheckpoint& kept = request.checkpoint(); request.has_checkpoint()) {
      RETURN_IF_ERROR(CheckSize("checkpoint.link", kept.link(), store::Link::kSize));
      if (!std::in_range<int64_t>(kept.sequence())) {
        return InvalidField("checkpoint.sequence", "is not an entry's number");
      }
      if (kept.chain() == chain) {
        check.checkpoint = {static_cast<int64_t>(kept.sequence()), kept.link()};
        check.checkpoint_time = absl::FromUnixSeconds(kept.time().seconds());
      } else if (!check.cursor) {
        v1::AuditProblem* problem = response.add_problems();
        problem->set_kind("OTHER_CHAIN");
        problem->set_message("the checkpoint is another deployment's, or the chain was begun anew");
      }
    }

    ASSIGN_OR_RETURN(const store::AuditVerdict verdict, VerifyAudit(store_, check));
    for (const AuditProblem& problem : verdict.problems)
      SetProblem(response.add_problems(), problem);
    response.set_entries(verdict.entries);
    response.set_pruned_through(verdict.pruned);
    if (verdict.adoption) {
      response.set_adopted_through(verdict.adoption->sequence - 1);
      SetTimestamp(response.mutable_adopt_time(), verdict.adoption->time);
    }
    if (!verdict.done) {
      response.set_next_page_token(TokenOf(verdict.cursor));
      return response;
    }
    v1::AuditCheckpoint* reached = response.mutable_checkpoint();
    reached->set_chain(chain);
    reached->set_sequence(verdict.cursor.at.sequence);
    reached->set_link(verdict.cursor.at.value);
    SetTimestamp(reached->mutable_time(), verdict.time);
    return response;
  }

  store::Store& store_;
  const Limits limits_;
};

}  // namespace

void ServeAudit(Host& host) {
  host.Make<AuditService>(host);
  Refusals& refusals = host.Make<Refusals>(host.store());
  host.OnRefusal([&refusals](RefusedCall call) { refusals.Add(std::move(call)); });
  host.Every(std::chrono::seconds(1), "cannot record refusals",
             [&refusals] { return refusals.Flush(Refusals::Clock::now()); });
}

}  // namespace curvet
