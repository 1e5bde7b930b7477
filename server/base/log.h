// The server's log: one JSON object a line on stderr. Never log a secret, a token or a message.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace curvet {

enum class LogLevel { kDebug, kInfo, kWarning, kError };
using LogFields = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// Drops lines below `level`, which is kInfo at first.
void SetLogLevel(LogLevel level);

// `message` is a fixed phrase; what varies goes in `fields`.
void Log(LogLevel level, std::string_view message, LogFields fields = {});

inline void LogInfo(std::string_view message, LogFields fields = {}) {
  Log(LogLevel::kInfo, message, fields);
}
inline void LogWarning(std::string_view message, LogFields fields = {}) {
  Log(LogLevel::kWarning, message, fields);
}
inline void LogError(std::string_view message, LogFields fields = {}) {
  Log(LogLevel::kError, message, fields);
}

// `text` as a JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

}  // namespace curvet
