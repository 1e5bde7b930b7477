#include "identity/tickets.h"

#include "absl/strings/ascii.h"
#include "access/api_tokens.h"
#include "base/errors.h"
#include "identity/logins.h"
#include "identity/rows.h"

namespace curvet {

absl::Status SaveTicket(store::Transaction& tx, const Caller* maker, std::string_view ticket,
                        std::string_view purpose, std::string_view subject,
                        std::chrono::seconds lifetime) {
  if (maker != nullptr) RETURN_IF_ERROR(RereadCaller(tx, *maker).status());
  return rows::InsertTicket(tx, {HashTicket(ticket), purpose, subject},
                            tx.now() + absl::FromChrono(lifetime),
                            maker != nullptr ? MakerId(*maker) : "");
}

absl::StatusOr<std::string> IssueTicket(store::Transaction& tx, const Caller* maker,
                                        std::string_view purpose, std::string_view subject,
                                        std::chrono::seconds lifetime, std::string_view note) {
  std::string ticket = RandomToken("cvs_");
  if (!note.empty()) ticket += "." + Base64Url(note);
  RETURN_IF_ERROR(SaveTicket(tx, maker, ticket, purpose, subject, lifetime));
  return ticket;
}

std::string NoteOfTicket(std::string_view ticket) {
  const size_t dot = ticket.find('.');
  if (dot == std::string_view::npos) return "";
  std::string note(ticket.substr(dot + 1));
  absl::StripAsciiWhitespace(&note);
  return FromBase64Url(note).value_or("");
}

// People paste tickets, with the space around them.
std::string HashTicket(std::string_view ticket) {
  std::string word(ticket);
  absl::StripAsciiWhitespace(&word);
  return word.empty() ? "" : Blake2b(word);
}

absl::Status CheckTicket(store::Transaction& tx, std::string_view hash, std::string_view purpose,
                         std::string_view subject) {
  ASSIGN_OR_RETURN(const bool valid, rows::IsTicketValid(tx, {hash, purpose, subject}));
  if (valid) return absl::OkStatus();
  return Error(absl::StatusCode::kPermissionDenied, "TICKET_INVALID",
               "the ticket is unknown, expired, used, or for another name", "ticket");
}

absl::Status EndAccess(store::Transaction& tx, std::string_view user_id,
                       std::string_view except_session) {
  RETURN_IF_ERROR(rows::DeleteTicketsOfUser(tx, user_id));
  return rows::DeleteSessions(tx, user_id, except_session);
}

}  // namespace curvet
