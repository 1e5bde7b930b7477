#include "keys/log/walk.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "base/turn.h"
#include "rpc/paging.h"

namespace curvet {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WalkState::Chain, first, run, highest, mac, entries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WalkState::File, place, is_done, offset, line, torn_line, log,
                                   entry, mac)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WalkState, log, end, end_mac, file, chains, unchained_lines,
                                   torn_lines, problems, unread, uncompared)

namespace {

// A page's work is counted in bytes, with more for each line and file. It is about a second's, and
// covers a whole archive of the usual size, since going on inside one means unpacking it again.
constexpr uint64_t kWorkInPage = 128 << 20;
constexpr uint64_t kWorkForLine = 128;
constexpr uint64_t kWorkForFile = 64 << 10;
constexpr size_t kMostFindings = 20;
constexpr std::string_view kPageLabel = "page ";

std::string EntriesAre(uint64_t first, uint64_t last) {
  return first == last ? absl::StrCat("entry ", first, " is")
                       : absl::StrCat("entries ", first, " to ", last, " are");
}

std::string NameOfFile(const LogFile& file) {
  return absl::CHexEscape(file.path.filename().string());
}

}  // namespace

LogWalk::LogWalk(SigningLog& log, const KnownLogs& known, WalkState state)
    : log_(log), state_(std::move(state)) {
  for (const auto& [id, each] : known) {
    unchained_until_ = std::max(unchained_until_, each.unchained_until);
  }
}

absl::StatusOr<LogWalk> LogWalk::Open(SigningLog& log, const KnownLogs& known,
                                      std::string_view page_token) {
  WalkState state;
  if (page_token.empty()) {
    ASSIGN_OR_RETURN(const ChainHead head, log.SyncedHead());
    state.log = log.id();
    state.end = head.entry;
    state.end_mac = head.mac;
    return LogWalk(log, known, std::move(state));
  }
  const std::string token = FromBase64Url(page_token).value_or("");
  const std::string text = token.substr(std::min(token.size(), kLogMacDigits));
  if (!log.keys().HasMac(std::string(kPageLabel) + text, token.substr(0, kLogMacDigits))) {
    return BadPageToken();
  }
  nlohmann::json::from_cbor(text).get_to(state);
  if (state.log == log.id()) return LogWalk(log, known, std::move(state));
  return Error(absl::StatusCode::kFailedPrecondition, "OTHER_REPLICA",
               "the page before came from another replica, and each has its own signing log; "
               "call one replica by its own address",
               "page_token");
}

std::string LogWalk::Token() const {
  std::string text;
  nlohmann::json::to_cbor(nlohmann::json(state_), text);
  return Base64Url(log_.keys().Mac(std::string(kPageLabel) + text) + text);
}

absl::StatusOr<std::string> LogWalk::ReadPage(Visitor visit) {
  ASSIGN_OR_RETURN(const std::vector<LogFile> files, ListLogFiles(log_.path()));
  state_.unread.clear();
  for (const LogFile& file : files) {
    if (file.identity.empty()) {
      if (state_.unread.size() < kMostFindings) state_.unread.push_back(NameOfFile(file));
      continue;
    }
    WalkState::File& at = state_.file;
    if (file.place < at.place || (file.place == at.place && at.is_done)) continue;
    absl::StatusOr<LogReader> reader = LogReader::Open(file.path);
    if (!absl::IsNotFound(reader.status())) RETURN_IF_ERROR(reader.status());
    // It was rotated or compressed since the listing. The next page makes a new one.
    if (!reader.ok() || reader->Identify() != file.identity) return Token();
    if (file.place != at.place) {
      at = {};
      at.place = file.place;
    }
    file_name_ = NameOfFile(file);
    ASSIGN_OR_RETURN(const bool has_room, ReadFile(*reader, visit));
    if (!has_room) return Token();
  }
  Finish();
  return "";
}

absl::StatusOr<bool> LogWalk::ReadFile(LogReader& reader, Visitor visit) {
  constexpr uint64_t kLinesBetweenChecks = 1024;
  WalkState::File& at = state_.file;
  at.is_done = false;
  reader.Seek(at.offset);
  while (const std::optional<std::string_view> line = reader.Next()) {
    if (at.line++ % kLinesBetweenChecks == 0) RETURN_IF_ERROR(BeforeLongWork());
    at.offset = reader.offset();
    work_ += line->size() + kWorkForLine;
    const bool wants_more = Take(*line, visit);
    // Not after a torn line, which may be one that is still being written.
    if (!wants_more || work_ > (at.torn_line == 0 ? 1 : 2) * kWorkInPage) return false;
  }
  if (reader.failed()) Complain(at.line + 1, "the rest of the file is damaged");
  // Only the highest entry's MAC is kept, and a log that was put back has used numbers twice.
  if (state_.chains.contains(at.log) && at.entry < state_.chains[at.log].highest) {
    state_.uncompared = file_name_;
  }
  at.is_done = true;
  work_ += kWorkForFile;
  return work_ < kWorkInPage / 2;
}

bool LogWalk::Take(std::string_view line, Visitor visit) {
  WalkState::File& at = state_.file;
  const std::optional<ChainLink> link = ChainLink::Of(line);
  if (!link && IsTornLine(line)) {
    if (at.torn_line == 0) at.torn_line = at.line;
    return true;
  }
  const bool is_authentic = link && log_.keys().Authenticates(line, *link);
  const std::string_view time = TimeOfLine(line);
  const bool is_earlier = !link && at.log.empty() && !time.empty() && time <= unchained_until_;
  if (const uint64_t torn_line = std::exchange(at.torn_line, 0); torn_line != 0) {
    if (is_earlier || (is_authentic && link->after_torn)) {
      state_.torn_lines++;
    } else {
      Complain(torn_line, "this is no whole line, and no crash left it");
    }
  }
  if (is_authentic) return !Follow(*link) || visit(line, &*link);
  if (is_earlier) {
    state_.unchained_lines++;
  } else {
    Complain(at.line, link ? "the line was edited, or is from another deployment"
                           : "the line is not in the chain, and no earlier release wrote it");
  }
  return visit(line, nullptr);
}

bool LogWalk::Follow(const ChainLink& link) {
  WalkState::File& at = state_.file;
  const bool has_neighbour = at.log == link.log;
  const uint64_t neighbour = std::exchange(at.entry, link.entry);
  const bool fits_neighbour = link.entry == neighbour + 1 && at.mac.starts_with(link.previous);
  at.log = link.log;
  at.mac = link.mac;
  // Lines that came after the pass began may be in a file that it has left.
  if (link.log == state_.log && link.entry > state_.end) return true;

  WalkState::Chain& chain = state_.chains[at.log];
  const bool is_next = link.entry == chain.highest + 1;
  if (has_neighbour && !fits_neighbour) {
    Complain(at.line, absl::StrCat("entry ", link.entry, " does not belong after entry ", neighbour,
                                   ": lines were removed, added or moved"));
  } else if (chain.highest != 0 && is_next && !chain.mac.starts_with(link.previous)) {
    Complain(at.line, absl::StrCat("entry ", link.entry, " was written after another entry ",
                                   chain.highest, " than the one in the log"));
  } else if (link.entry == chain.highest && link.mac != chain.mac) {
    Complain(at.line, absl::StrCat("another file has another entry ", link.entry));
  } else if (chain.highest != 0 && link.entry > chain.highest + 1) {
    const uint64_t first = std::max(chain.highest, DeletedThrough(link.log)) + 1;
    if (first < link.entry) {
      Complain(at.line, EntriesAre(first, link.entry - 1) + " missing before this line");
    }
  }
  if (link.entry <= chain.highest) return link.entry < chain.run;
  if (chain.first == 0) chain.first = link.entry;
  if (!is_next) chain.run = link.entry;
  chain.highest = link.entry;
  chain.mac = link.mac;
  chain.entries++;
  return true;
}

void LogWalk::Finish() {
  const WalkState::Chain& own = state_.chains[state_.log];
  const uint64_t reached = std::max(own.highest, DeletedThrough(state_.log));
  if (own.highest != 0 && reached < state_.end) {
    AddProblem("the end was cut off: " + EntriesAre(reached + 1, state_.end) + " missing");
  } else if (own.highest != 0 && own.highest == state_.end && own.mac != state_.end_mac) {
    AddProblem(absl::StrCat("entry ", state_.end, " is not the one that the server wrote"));
  }
}

std::string LogWalk::MissingStart(const std::string& log) const {
  const auto chain = state_.chains.find(log);
  const bool was_read = chain != state_.chains.end() && chain->second.first != 0;
  const uint64_t last = was_read ? chain->second.first - 1 : log == state_.log ? state_.end : 0;
  const uint64_t first = DeletedThrough(log) + 1;
  return first > last ? ""
                      : absl::StrCat("of log ", log, ", ", EntriesAre(first, last), " missing");
}

uint64_t LogWalk::DeletedThrough(std::string_view log) const {
  return log == state_.log ? log_.record().deleted_through : 0;
}

void LogWalk::Complain(uint64_t line, const std::string& problem) {
  AddProblem(absl::StrCat(file_name_, ", line ", line, ": ", problem));
}

void LogWalk::AddProblem(std::string problem) {
  if (state_.problems.size() < kMostFindings) state_.problems.push_back(std::move(problem));
}

}  // namespace curvet
