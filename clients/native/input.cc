#include "clients/native/input.h"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/text.h"
#include "clients/native/failure.h"

namespace curvet::native {

InputFile OpenInput(const std::string& path) {
  static bool stdin_is_spent = false;
  if (path == "-" && std::exchange(stdin_is_spent, true)) {
    throw Failure("only one input can come from stdin");
  }
  if (path == "-") return {stdin, [](FILE*) { return 0; }};
  InputFile file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw Failure("cannot read " + path + ": " + std::generic_category().message(errno));
  return file;
}

std::string ReadInput(const std::string& path) {
  return OrThrow(ReadStream(OpenInput(path).get(), path == "-" ? "stdin" : path, kInputLimit));
}

std::string ReadToken(const std::string& path) {
  return ParseToken(ReadInput(path), path == "-" ? "stdin" : path);
}

std::string ParseToken(std::string_view text, const std::string& source) {
  std::string token(Trim(NormalizeText(text)));
  // As the server does: no token starts or ends with a quote.
  token.erase(token.find_last_not_of("\"'") + 1);
  token.erase(0, token.find_first_not_of("\"'"));
  if (token.empty() || !std::ranges::all_of(token, absl::ascii_isgraph)) {
    throw Failure(source + " must hold one token and nothing else");
  }
  return token;
}

}  // namespace curvet::native
