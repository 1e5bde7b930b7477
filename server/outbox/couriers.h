// The server's only connections to others, apart from its database. They fail as a Courier does.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/byte_strings.h"

namespace curvet {

struct MailServer {
  std::string url;  // smtp:// or smtps://
  bool needs_tls = true;
  std::string ca_file;
  std::string username;
  Secret password;
};

// The addresses have been checked by ParseEmail. The rest is any text in UTF-8.
struct Letter {
  std::string_view from, from_name, to, subject, body;
  std::string_view id;  // the same in each attempt, so that a mailbox can drop a duplicate
  absl::Time time;
};

absl::Status SendMail(const MailServer& server, const Letter& letter);

// Follows no redirect, and reads no reply but its status.
absl::Status PostForm(const std::string& url, const std::string& form);

// The body of a 200 reply of at most `limit` bytes, within 5 seconds. It follows no redirect, and
// sends no credential. If `ca_pem` is not empty, only those CAs are trusted.
absl::StatusOr<std::string> FetchDocument(const std::string& url, const std::string& ca_pem,
                                          size_t limit, const std::stop_token& stop);

}  // namespace curvet
