// The lines of the signing log. Each ends in "chain":"LOG.ENTRY.PREVIOUS.MAC"}, where MAC covers
// all of the line before it, and PREVIOUS is the start of the MAC of the entry before. So a line
// can be checked alone, and so can its place.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "base/ip_address.h"
#include "curvet/hmac.h"

namespace curvet {

inline constexpr size_t kLogIdDigits = 8;
inline constexpr size_t kLogMacDigits = 32;  // HMAC-SHA-256, cut to 128 bits
inline constexpr size_t kPreviousMacDigits = 12;

// The end of a chain.
struct ChainHead {
  uint64_t entry = 0;
  std::string mac = std::string(kLogMacDigits, '0');
};

// A line's place in a chain. It points into the line.
struct ChainLink {
  std::string_view log;
  uint64_t entry = 0;
  std::string_view previous;
  std::string_view mac;
  bool after_torn = false;  // The server found that what is just before it was cut short.

  // What the line claims; LogKeys::Authenticates says whether that is true.
  static std::optional<ChainLink> Of(std::string_view line);
};

// Times in this form sort as text.
std::string LogTime(absl::Time time);
// Empty unless the line starts as ours do.
std::string_view TimeOfLine(std::string_view line);
// Whether a crash or a full disk could have left this of a line.
bool IsTornLine(std::string_view line);

struct SignedMessage {
  enum Form { kWhole, kDigest, kClaims };

  std::string_view bytes;
  Form form = kWhole;
};

class LogKeys {
 public:
  explicit LogKeys(std::string_view secret);
  LogKeys(const LogKeys&) = default;
  ~LogKeys();

  // In hex. Lines, signing.chain and page tokens share the key, and each starts in its own way.
  std::string Mac(std::string_view text) const;
  bool HasMac(std::string_view text, std::string_view mac) const;
  bool Authenticates(std::string_view line, const ChainLink& link) const;

  // A line's `message_hmac`. It covers the key's name, so that whoever may sign with one key and
  // read the log cannot test guesses at what another has signed.
  std::array<char, kLogMacDigits> MessageMac(std::string_view key, std::string_view digest,
                                             bool of_claims) const;

 private:
  friend class LogLines;

  curvet_hmac_sha256_state chain_;
  curvet_hmac_sha256_state message_;
};

// The lines of one call, with all the work done that does not depend on their place.
class LogLines {
 public:
  struct Shared {
    absl::Time time;
    std::string_view actor;
    IpAddress address;
    std::string_view key;
    uint32_t key_version;
    std::string_view hash_name;  // such as "signature_sha256"
  };

  LogLines(const LogKeys& keys, size_t count) : keys_(keys) { lines_.reserve(count); }
  LogLines(const LogLines&) = delete;
  ~LogLines() { curvet_wipe(&start_mac_, sizeof start_mac_); }

  // For the lines that follow.
  void Share(const Shared& shared);
  // Only a hash of `value` is written: a signature may be part of a bearer token.
  void Add(std::string_view value, const std::optional<SignedMessage>& message);

  // Appends the lines to `out` as the entries after `head`, which it moves on. Call it once.
  void Chain(std::string& out, ChainHead& head, std::string_view log, bool after_torn);

 private:
  struct Line {
    curvet_hmac_sha256_state mac;  // which has taken in its text so far
    size_t size;
  };

  const LogKeys& keys_;
  std::string_view key_;
  std::string start_;
  curvet_hmac_sha256_state start_mac_{};
  std::string text_;
  std::vector<Line> lines_;
};

}  // namespace curvet
