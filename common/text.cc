#include "common/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <numeric>
#include <sstream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace curvet {
namespace {

absl::Status CannotRead(const std::string& name) {
  return absl::NotFoundError("cannot read " + name + ": " + std::generic_category().message(errno));
}

std::string FromUtf16(std::string_view bytes, bool big_endian) {
  auto unit = [&](size_t at) {
    return static_cast<uint8_t>(bytes[at + !big_endian]) << 8 |
           static_cast<uint8_t>(bytes[at + big_endian]);
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    int code_point = unit(at);
    if (code_point >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    utf8proc_uint8_t encoded[4];
    text.append(encoded, encoded + utf8proc_encode_char(code_point, encoded));
  }
  return text;
}

// Levenshtein's distance, ignoring case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); j++) {
      size_t replaced = diagonal + (absl::ascii_tolower(letter) != absl::ascii_tolower(b[j]));
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

absl::StatusOr<std::string> ReadStream(FILE* stream, const std::string& name, size_t limit) {
  std::string bytes;
  char chunk[1 << 14];
  while (size_t count = std::fread(chunk, 1, sizeof chunk, stream)) {
    bytes.append(chunk, count);
    if (bytes.size() > limit) {
      return absl::OutOfRangeError(name + " is over the limit of " + std::to_string(limit) +
                                   " bytes");
    }
  }
  if (std::ferror(stream)) return CannotRead(name);
  return bytes;
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit) {
  std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return CannotRead(path);
  return ReadStream(file.get(), path, limit);
}

std::string NormalizeText(std::string_view bytes) {
  bool big_endian = bytes.starts_with("\xfe\xff");
  std::string text = big_endian || bytes.starts_with("\xff\xfe") ? FromUtf16(bytes, big_endian)
                                                                 : std::string(bytes);
  while (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return absl::StrReplaceAll(text, {{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}});
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  absl::StatusOr<std::string> bytes = ReadFile(path, 1 << 20);
  if (!bytes.ok()) return bytes;
  return NormalizeText(*bytes);
}

absl::StatusOr<std::string> ReadPemFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadTextFile(path);
  if (!text.ok()) return text;
  // A mark can also stand inside, where two files were joined; "\n" comes from a JSON string.
  std::istringstream lines(absl::StrReplaceAll(*text, {{"\xef\xbb\xbf", ""}, {"\\n", "\n"}}));
  std::string pem;
  for (std::string line; std::getline(lines, line);) {
    if (!Trim(line).empty()) pem.append(Trim(line)).push_back('\n');
  }
  return pem;
}

bool IsUtf8(std::string_view bytes) {
  while (!bytes.empty()) {
    utf8proc_int32_t code_point = 0;
    auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()),
                                   std::ssize(bytes), &code_point);
    if (length < 1) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

std::string_view Trim(std::string_view text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string> SplitList(std::string_view list) {
  std::vector<std::string> items;
  while (!list.empty()) {
    std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    if (!Trim(item).empty()) items.emplace_back(Trim(item));
  }
  return items;
}

std::string Closest(std::string_view word, const std::vector<std::string>& candidates) {
  std::string best;
  size_t best_distance = std::max<size_t>(2, word.size() / 5) + 1;
  for (const std::string& candidate : candidates) {
    size_t distance = EditDistance(word, candidate);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

}  // namespace curvet
