#include "message.h"

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "buffers.h"
#include "curvet/sha2.h"
#include "curvet/sha3.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr size_t kChunkSize = 1 << 20;

// Drawn on stderr, if that is a terminal and the work is slow enough to notice.
class ProgressBar {
 public:
  explicit ProgressBar(FILE* file) {
    struct stat status{};
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)) total_ = status.st_size;
  }
  ~ProgressBar() {
    if (drawn_) std::fputs("\r\033[K", stderr);
  }

  void Advance(size_t bytes) {
    done_ += bytes;
    if (!on_terminal_ || Clock::now() < next_draw_) return;
    next_draw_ = Clock::now() + 100ms;
    drawn_ = true;
    std::string line = "\rhashing ";
    if (total_ >= done_ && total_ > 0) {
      constexpr size_t kWidth = 30;
      const size_t filled = kWidth * done_ / total_;
      line += "[" + std::string(filled, '#') + std::string(kWidth - filled, '-') + "] " +
              std::to_string(100 * done_ / total_) + "% ";
    }
    std::fputs((line + std::to_string(done_ >> 20) + " MiB\033[K").c_str(), stderr);
  }

 private:
  const bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point next_draw_ = Clock::now() + 200ms;
  uint64_t total_ = 0, done_ = 0;
  bool drawn_ = false;
};

template <class State>
struct Hasher {
  size_t size;
  void (*init)(State*);
  void (*update)(State*, const uint8_t*, size_t);
  void (*finish)(uint8_t*, State*);

  std::string Digest(State state, const std::string& ending) const {
    std::string digest(size, '\0');
    update(&state, BytesOf(ending), ending.size());
    finish(reinterpret_cast<uint8_t*>(digest.data()), &state);
    return digest;
  }
};

template <class State>
MessageFile HashFile(const std::string& path, size_t hash_from, const Hasher<State>& hash) {
  const InputFile file = OpenInput(path);
  ProgressBar progress(file.get());
  State state;
  hash.init(&state);
  std::string pending;  // read and not yet hashed; it keeps the last two bytes, a possible line end
  bool is_digest = false;
  for (size_t count = 1; count > 0;) {
    const size_t held = pending.size();
    pending.resize(held + kChunkSize);
    count = std::fread(pending.data() + held, 1, kChunkSize, file.get());
    if (std::ferror(file.get())) {
      throw Failure("cannot read " + path + ": " + std::generic_category().message(errno));
    }
    pending.resize(held + count);
    is_digest |= pending.size() >= hash_from;
    if (is_digest && pending.size() > 2) {
      hash.update(&state, BytesOf(pending), pending.size() - 2);
      pending.erase(0, pending.size() - 2);
    }
    progress.Advance(count);
  }
  if (!is_digest) return {pending};

  MessageFile message{hash.Digest(state, pending), true};
  for (const char* line_end : {"\n", "\r\n"}) {
    message.near_digests.push_back(hash.Digest(state, pending + line_end));
    if (!pending.ends_with(line_end)) continue;
    message.near_digests.push_back(hash.Digest(state, pending.substr(0, pending.rfind(line_end))));
  }
  return message;
}

}  // namespace

Failure TooLargeToSend() {
  return Failure(
      "the file is too large to send whole (limits.message_bytes), as ed25519, bip340 and BLS "
      "need. RSA, ECDSA and curve9767-schnorr keys take any size",
      "LIMIT_EXCEEDED");
}

MessageFile ReadMessageFile(const std::string& path, std::string_view algorithm, size_t hash_from) {
  if (algorithm == "curve9767-schnorr") {
    return HashFile<curvet_sha3_256_state>(path, hash_from,
                                           {CURVET_SHA3_256_SIZE, curvet_sha3_256_init,
                                            curvet_sha3_256_update, curvet_sha3_256_final});
  }
  if (algorithm.ends_with("-sha256")) {
    return HashFile<curvet_sha256_state>(
        path, hash_from,
        {CURVET_SHA256_SIZE, curvet_sha256_init, curvet_sha256_update, curvet_sha256_final});
  }
  if (algorithm.ends_with("-sha384")) {
    return HashFile<curvet_sha384_state>(
        path, hash_from,
        {CURVET_SHA384_SIZE, curvet_sha384_init, curvet_sha384_update, curvet_sha384_final});
  }
  if (algorithm.ends_with("-sha512")) {
    return HashFile<curvet_sha512_state>(
        path, hash_from,
        {CURVET_SHA512_SIZE, curvet_sha512_init, curvet_sha512_update, curvet_sha512_final});
  }
  if (std::error_code error;
      std::filesystem::file_size(path, error) > native::kInputLimit && !error) {
    throw TooLargeToSend();
  }
  return {ReadInput(path)};
}

}  // namespace curvet::cli
