#include "io.h"

#include <fcntl.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <optional>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/hex_or_base64.h"
#include "base/json_options.h"
#include "base/text.h"

namespace curvet::cli {
namespace {

termios terminal_before_prompt;

void RestoreTerminal() { tcsetattr(STDIN_FILENO, TCSANOW, &terminal_before_prompt); }

std::string Prompt(const std::string& prompt) {
  tcgetattr(STDIN_FILENO, &terminal_before_prompt);
  struct sigaction restore{};
  restore.sa_flags = SA_RESETHAND;
  restore.sa_handler = [](int number) {
    RestoreTerminal();
    raise(number);
  };
  for (int number : {SIGINT, SIGQUIT, SIGTERM}) sigaction(number, &restore, nullptr);
  termios hidden = terminal_before_prompt;
  hidden.c_lflag = (hidden.c_lflag & ~ECHO) | ECHONL;
  tcsetattr(STDIN_FILENO, TCSANOW, &hidden);

  std::cerr << prompt;
  std::string line;
  std::getline(std::cin, line);
  RestoreTerminal();
  return line;
}

std::string JsonOf(const google::protobuf::Message& message) {
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(message, &json, ApiJsonOptions()).ok()) {
    throw Failure("cannot print the response as JSON", "INTERNAL");
  }
  return json;
}

google::protobuf::Struct StructOf(
    std::initializer_list<std::pair<std::string, std::string>> members) {
  google::protobuf::Struct object;
  for (auto [name, value] : members) {
    // A path need not be UTF-8, but JSON must.
    if (!IsUtf8(value))
      std::ranges::replace_if(value, [](char c) { return !absl::ascii_isascii(c); }, '?');
    (*object.mutable_fields())[name].set_string_value(value);
  }
  return object;
}

}  // namespace

std::vector<std::string> ReadMessages(const std::string& path, bool by_lines) {
  if (!by_lines) return {ReadInput(path)};
  std::vector<std::string> lines = absl::StrSplit(NormalizeText(ReadInput(path)), '\n');
  while (!lines.empty() && Trim(lines.back()).empty()) lines.pop_back();
  // A difference that nobody can see would silently give another hash.
  for (size_t i = 0; i < lines.size(); i++) {
    const char* problem = !IsUtf8(lines[i])            ? " is not UTF-8"
                          : Trim(lines[i]) != lines[i] ? " starts or ends with white space"
                                                       : nullptr;
    if (problem == nullptr) continue;
    throw Failure("line " + std::to_string(i + 1) + problem +
                  "; mend it, or give its exact bytes as a file without --lines");
  }
  return lines;
}

std::string ReadSecretLine(const std::string& path, const std::string& what, bool confirm) {
  std::string line;
  if ((path.empty() || path == "-") && isatty(STDIN_FILENO)) {
    line = Prompt("Enter the " + what + ": ");
    if (confirm && Prompt("Enter it again: ") != line) throw Failure("the two entries differ");
  } else {
    line = NormalizeText(ReadInput(path.empty() ? "-" : path));
    line.erase(line.find_last_not_of('\n') + 1);
  }
  if (line.empty()) throw Failure("the " + what + " is empty");
  if (line.find('\n') != std::string::npos) throw Failure("the " + what + " must be one line");
  if (!IsUtf8(line) || line.find('\0') != std::string::npos)
    throw Failure("the " + what + " is not UTF-8");
  return line;
}

std::optional<std::string> DecodeText(std::string_view bytes) {
  const std::string text = NormalizeText(bytes);
  const std::string_view value = Trim(text);
  const bool is_quoted = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
  return DecodeHexOrBase64(is_quoted ? value.substr(1, value.size() - 2) : value);
}

std::string ReadValue(const std::string& flag, const std::string& text, const std::string& path) {
  if (text.empty() == path.empty())
    throw Failure("give one of " + flag + " and " + flag + "-file", "BAD_USAGE");
  if (!path.empty()) return ReadValueFile(path);
  if (std::optional<std::string> decoded = DecodeText(text)) return *decoded;
  throw Failure(flag + " is neither hex nor base64; for a file, use " + flag + "-file");
}

std::string ReadValueFile(const std::string& path) {
  std::string bytes = ReadInput(path);
  return DecodeText(bytes).value_or(bytes);
}

std::string Encode(const std::string& bytes, const std::string& encoding) {
  if (encoding == "raw") return bytes;
  return (encoding == "hex" ? absl::BytesToHexString(bytes) : absl::Base64Escape(bytes)) + "\n";
}

void WriteOutput(const std::string& path, std::string_view bytes, bool is_secret) {
  bool to_stdout = path == "-";
  int fd = to_stdout ? STDOUT_FILENO
                     : open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                            is_secret ? 0600 : 0666);
  // A file that was there may be open to others. A device or a pipe is left as it is.
  if (struct stat file{};
      is_secret && !to_stdout && fstat(fd, &file) == 0 && S_ISREG(file.st_mode)) {
    fchmod(fd, 0600);
  }
  while (fd >= 0 && !bytes.empty()) {
    ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0) break;
    bytes.remove_prefix(written);
  }
  if (fd < 0 || !bytes.empty() || (!to_stdout && close(fd) != 0)) {
    throw Failure("cannot write " + (to_stdout ? "stdout" : path) + ": " +
                  std::generic_category().message(errno));
  }
}

void RefuseToOverwrite(const std::string& input, const std::string& out) {
  if (std::error_code absent;
      out != "-" && input != "-" && std::filesystem::equivalent(input, out, absent)) {
    throw Failure("--out names the input file, which would be overwritten", "BAD_USAGE");
  }
}

std::string Harmless(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    utf8proc_int32_t c = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &c);
    const bool turns_text = c == 0x61c || c == 0x200e || c == 0x200f ||
                            (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    if (size < 1) {
      absl::StrAppendFormat(&shown, "\\x%02x", static_cast<uint8_t>(text[0]));
    } else if (turns_text ||
               (utf8proc_category(c) == UTF8PROC_CATEGORY_CC && c != '\n' && c != '\t')) {
      absl::StrAppendFormat(&shown, "\\u%04x", c);
    } else {
      shown += text.substr(0, size);
    }
    text.remove_prefix(std::max<int>(size, 1));
  }
  return shown;
}

void Print(const Context& context, const google::protobuf::Message& message,
           std::string_view text) {
  PrintValue(context, message, Harmless(text));
}

void PrintValue(const Context& context, const google::protobuf::Message& message,
                std::string_view value) {
  WriteOutput("-", context.json ? JsonOf(message) + "\n" : std::string(value));
}

void WriteValue(const Context& context, const google::protobuf::Message& message,
                const std::string& path, std::string_view text) {
  if (path != "-") WriteOutput(path, text);
  PrintValue(context, message, path == "-" ? text : "");
}

Exit PrintVerdict(const Context& context, const google::protobuf::Message& message, bool valid,
                  const std::string& reason) {
  Print(context, message, valid ? "valid\n" : "not valid: " + reason + "\n");
  return valid ? Exit::kOk : Exit::kDoesNotVerify;
}

std::string JsonObject(std::initializer_list<std::pair<std::string, std::string>> members) {
  return JsonOf(StructOf(members));
}

std::string JsonError(const Failure& failure) {
  google::protobuf::Struct object;
  *(*object.mutable_fields())["error"].mutable_struct_value() =
      StructOf({{"reason", failure.reason}, {"message", failure.what()}});
  return JsonOf(object);
}

}  // namespace curvet::cli
