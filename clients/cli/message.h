// A file on its way to be signed or verified.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "native.h"

namespace curvet::cli {

struct MessageFile {
  std::string bytes;
  bool is_digest = false;
  // With a digest, also those of the file with a trailing newline more, and one less.
  std::vector<std::string> near_digests{};
};

// For a file that must be sent whole. It says which algorithms take any size.
Failure TooLargeToSend();

// Hashes the file here if `algorithm` takes a digest and the file has `hash_from` bytes or more.
// It may then have any size, and a terminal shows the progress.
MessageFile ReadMessageFile(const std::string& path, std::string_view algorithm,
                            size_t hash_from = 0);

}  // namespace curvet::cli
