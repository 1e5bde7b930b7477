// Files, the terminal and encodings. A path of "-" is stdin or stdout. Errors throw Failure.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "command.h"
#include "native.h"

namespace google::protobuf {
class Message;
}

namespace curvet::cli {

// Lists are sent in batches of this size.
inline constexpr size_t kItemsInACall = 1000;

// The file as one message, byte for byte. With `by_lines` it is text, and each line is a message,
// but for the blank ones at the end.
std::vector<std::string> ReadMessages(const std::string& path, bool by_lines);

// One line of UTF-8 with its spaces kept: from `path` if given, else from a hidden prompt, or from
// stdin if that is no terminal. With `confirm`, the prompt asks twice.
std::string ReadSecretLine(const std::string& path, const std::string& what, bool confirm);

// The bytes that `text` spells in hex or base64, if it does.
std::optional<std::string> DecodeText(std::string_view text);

// A public value, given as hex or base64 with `flag`, or with `flag`-file in a file, which may also
// hold the raw bytes. Exactly one of `text` and `path` must be set.
std::string ReadValue(const std::string& flag, const std::string& text, const std::string& path);

// A file that holds a public value as hex, base64 or raw bytes.
std::string ReadValueFile(const std::string& path);

// `encoding` is "base64" or "hex", which end in a newline, or "raw".
std::string Encode(const std::string& bytes, const std::string& encoding);

// A file that `is_secret` can be read only by its owner.
void WriteOutput(const std::string& path, std::string_view bytes, bool is_secret = false);

// Fails if both name one file.
void RefuseToOverwrite(const std::string& input, const std::string& out);

// Prints `message` if --json was given, and `text` if not.
void Print(const Context& context, const google::protobuf::Message& message, std::string_view text);
// The same for bytes that must come out as they are. Print passes its text through Harmless.
void PrintValue(const Context& context, const google::protobuf::Message& message,
                std::string_view value);

// With escapes in place of what a terminal would obey: controls, and marks that reorder text.
std::string Harmless(std::string_view text);

// Prints as above if `path` is "-". Otherwise `text` goes there, and only JSON is printed.
void WriteValue(const Context& context, const google::protobuf::Message& message,
                const std::string& path, std::string_view text);

Exit PrintVerdict(const Context& context, const google::protobuf::Message& message, bool valid,
                  const std::string& reason);

std::string JsonObject(std::initializer_list<std::pair<std::string, std::string>> members);

// An object whose "error" holds the reason and the message.
std::string JsonError(const Failure& failure);

}  // namespace curvet::cli
