// One pass over the signing log's files, in pages, which checks the chain as it goes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "keys/log/reader.h"
#include "keys/log/replicas.h"
#include "keys/log/signing_log.h"

namespace curvet {

// All that a pass has learnt, which a page token carries.
struct WalkState {
  struct Chain {
    uint64_t first = 0;  // the entry that came first
    uint64_t run = 0;    // all from this entry to the highest have come
    uint64_t highest = 0;
    std::string mac;  // of the highest
    uint64_t entries = 0;
  };
  struct File {
    std::string place;
    bool is_done = true;
    uint64_t offset = 0;
    uint64_t line = 0;
    uint64_t torn_line = 0;  // the first of those just passed, if they were torn
    // Of its last authentic line.
    std::string log;
    uint64_t entry = 0;
    std::string mac;
  };

  std::string log;   // of the replica that makes the pass
  uint64_t end = 0;  // its last entry when the pass began
  std::string end_mac;
  File file;
  std::map<std::string, Chain> chains;  // by log
  uint64_t unchained_lines = 0;         // from earlier releases
  uint64_t torn_lines = 0;
  std::vector<std::string> problems;  // the first few
  std::vector<std::string> unread;    // the same, of files' names
  std::string uncompared;             // a file that ends among entries that had come before
};

class LogWalk {
 public:
  // Gets each line that is not torn, or a copy of an earlier one, with its link if it is authentic.
  // It returns false to end the page.
  using Visitor = absl::FunctionRef<bool(std::string_view line, const ChainLink* link)>;

  // Starts, or goes on after the page that gave `page_token`.
  static absl::StatusOr<LogWalk> Open(SigningLog& log, const KnownLogs& known,
                                      std::string_view page_token);

  // Gives the next page's token, or "" at the end.
  absl::StatusOr<std::string> ReadPage(Visitor visit);

  const WalkState& state() const { return state_; }
  void AddProblem(std::string problem);

  // At the end: which of a log's oldest entries are gone, other than by retention. "" if none.
  std::string MissingStart(const std::string& log) const;

 private:
  LogWalk(SigningLog& log, const KnownLogs& known, WalkState state);

  // Whether the page has room for more.
  absl::StatusOr<bool> ReadFile(LogReader& reader, Visitor visit);
  bool Take(std::string_view line, Visitor visit);
  // Whether the entry is new.
  bool Follow(const ChainLink& link);
  void Complain(uint64_t line, const std::string& problem);
  uint64_t DeletedThrough(std::string_view log) const;
  void Finish();
  std::string Token() const;

  SigningLog& log_;
  std::string unchained_until_;
  WalkState state_;
  std::string file_name_;
  uint64_t work_ = 0;  // in this page
};

}  // namespace curvet
