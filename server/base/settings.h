// The names and syntax of settings. Each part of the server keeps its own in a struct, whose
// initial values are the defaults, and binds each member to a name with these functions.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"

namespace curvet {

struct Setting {
  enum class Kind { kText, kPath, kNumber, kDuration, kList };

  std::string key;  // as in the TOML file: "tls.cert_file"
  Kind kind;
  std::string help;
  std::string initial;  // the default, as text
  // Replaces the value. A list is separated by commas. An error continues the setting's name.
  std::function<absl::Status(std::string_view)> set;
  bool given = false;                              // by the file, a variable or a flag
  const std::chrono::seconds* duration = nullptr;  // the value, for that kind

  std::string Flag() const;      // --tls-cert-file
  std::string Variable() const;  // CURVET_TLS_CERT_FILE
};

using Settings = std::vector<Setting>;

Settings operator+(Settings first, const Settings& second);

inline constexpr std::chrono::seconds kForEver = std::chrono::seconds::max();

namespace setting {

// gRPC takes its limits as `int`.
inline constexpr uint32_t kLargest = (1U << 31) - 1;

Setting Text(const char* key, std::string& value, const char* help);
Setting Path(const char* key, std::string& value, const char* help);
// One whose key ends in "_bytes" takes units.
Setting Number(const char* key, uint32_t& value, const char* help, uint32_t least = 1,
               uint32_t most = kLargest);
Setting Duration(const char* key, std::chrono::seconds& value, const char* help);
// The same, and `word` stands for `special`, which no duration can be.
Setting DurationOr(const char* key, std::chrono::seconds& value, const char* help, const char* word,
                   std::chrono::seconds special);
// How long to keep something, or "never" to delete it. "90" or "6m" would delete far too soon, if
// days or months were meant, so those units are refused.
Setting Retention(const char* key, std::chrono::seconds& value, const char* help);
// `clean` checks an item, and may bring it to its normal form.
Setting List(const char* key, std::vector<std::string>& value, const char* help,
             absl::Status (*clean)(std::string& item));

template <class T>
Setting Choice(const char* key, T& value, const char* help,
               const std::vector<std::pair<std::string, T>>& choices) {
  std::string names, initial;
  for (const auto& [name, choice] : choices) {
    names += (names.empty() ? "" : " or ") + name;
    if (choice == value) initial = name;
  }
  return {key, Setting::Kind::kText, help + (": " + names), initial,
          [=, &value](std::string_view text) {
            for (const auto& [name, choice] : choices) {
              if (name != text) continue;
              value = choice;
              return absl::OkStatus();
            }
            return absl::InvalidArgumentError("must be " + names);
          }};
}

}  // namespace setting
}  // namespace curvet
