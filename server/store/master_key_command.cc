// The master key as a shell command prints it. No message quotes the command or its stdout.
#include <fcntl.h>
#include <sodium.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "base/text.h"
#include "store/child.h"
#include "store/master_key_sources.h"
#include "store/secret_files.h"

namespace curvet::store {
namespace {

constexpr size_t kMaxOutputSize = 4096;

// A pipe from the command. It keeps one byte more than kMaxOutputSize, and drops the rest.
class Capture {
 public:
  Capture() {
    if (pipe2(ends_, O_CLOEXEC) == 0) fcntl(ends_[0], F_SETFL, O_NONBLOCK);
  }
  Capture(const Capture&) = delete;
  ~Capture() {
    for (const int end : ends_) close(end);
  }

  int entrance() const { return ends_[1]; }
  const Secret& text() const { return text_; }
  bool overflowed() const { return text_.size() > kMaxOutputSize; }

  void Drain() {
    const ssize_t size = read(ends_[0], buffer_.data(), buffer_.size());
    if (size > 0)
      text_.append(buffer_, 0, std::min<size_t>(size, kMaxOutputSize + 1 - text_.size()));
  }

 private:
  int ends_[2] = {-1, -1};
  Secret buffer_ = Secret(1 << 16, '\0');
  Secret text_;
};

// In a session of its own it has no terminal, so a prompt fails where it would have hung.
absl::StatusOr<pid_t> SpawnShell(const std::string& command, const Capture& out,
                                 const Capture& err) {
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&files);
  posix_spawnattr_init(&attributes);
  const absl::Cleanup destroy = [&] {
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
  };
  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const char* words[] = {"sh", "-c", command.c_str(), nullptr};
  pid_t pid = 0;
  int error = posix_spawn_file_actions_adddup2(&files, out.entrance(), STDOUT_FILENO);
  if (error == 0) error = posix_spawn_file_actions_adddup2(&files, err.entrance(), STDERR_FILENO);
  if (error == 0) error = posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
  if (error == 0) error = posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  if (error == 0) {
    error = posix_spawn(&pid, "/bin/sh", &files, &attributes, const_cast<char**>(words), environ);
  }
  if (error == 0) return pid;
  return absl::FailedPreconditionError(absl::ErrnoToStatus(error, "cannot be run").message());
}

// A shell that traces, or that is handed a key to run, says the key on stderr: perhaps within a
// path, or over two lines, as `xxd -p` prints it.
std::string WithoutKeys(const Capture& err) {
  std::string_view rest = err.text();
  if (err.overflowed()) rest = rest.substr(0, rest.find_last_of(" \n") + 1);
  const auto is_digit = [](char c) {
    return absl::ascii_isalnum(c) || c == '+' || c == '/' || c == '-' || c == '_';
  };
  std::string shown;
  while (!rest.empty()) {
    const size_t size = std::ranges::find_if_not(rest, is_digit) - rest.begin();
    const std::string_view word = rest.substr(0, std::max<size_t>(size, 1));
    const bool has_hex = !std::ranges::search_n(word, 16, true, {}, absl::ascii_isxdigit).empty();
    shown += has_hex || ParseMasterKey(word) ? "[hidden]" : word;
    rest.remove_prefix(word.size());
  }
  return std::string(Trim(shown));
}

absl::StatusOr<Secret> ReadKeyFromShell(const Config& config, Capture& err) {
  Capture out;
  ASSIGN_OR_RETURN(const pid_t pid, SpawnShell(config.master_key_command, out, err));
  Child shell(pid);
  // Not until the pipes close: it may leave an agent running, which holds them.
  RETURN_IF_ERROR(AwaitChild(config.master_key_timeout, [&] {
    const bool ended = shell.HasEnded();
    out.Drain();
    err.Drain();
    return ended || out.overflowed();
  }));
  if (out.overflowed()) {
    return absl::OutOfRangeError(absl::StrCat("printed more than ", kMaxOutputSize, " bytes"));
  }
  if (!shell.failure().empty()) return absl::UnknownError(shell.failure());
  if (std::optional<Secret> key = ParseMasterKey(out.text())) return *std::move(key);
  return absl::InvalidArgumentError(absl::StrCat(
      "printed ", out.text().size(),
      " bytes that are not a master key: it must print 32 bytes as hex or base64, and no more"));
}

absl::StatusOr<Secret> RunKeyCommand(const Config& config) {
  Capture err;
  absl::StatusOr<Secret> key = ReadKeyFromShell(config, err);
  if (key.ok()) return key;
  const std::string said = WithoutKeys(err);
  return absl::FailedPreconditionError(absl::StrCat("the master key command ",
                                                    key.status().message(),
                                                    said.empty() ? "" : "; its stderr: ", said));
}

// What `fetch-secret | sha256sum` prints if the fetch fails. A shell gives only the last status.
bool IsHashOfNothing(const Secret& key) {
  return std::ranges::any_of(std::array{"", "\n"}, [&](std::string_view nothing) {
    uint8_t hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, In(nothing), nothing.size());
    return curvet_equal(hash, key.data(), sizeof hash);
  });
}

class KeyCommand final : public MasterKeySource {
 public:
  KeyCommand(Config config, Secret key) : config_(std::move(config)), key_(std::move(key)) {}

  std::string place() const override { return "the master key command's output"; }

  absl::StatusOr<Secret> Unlock(ReadWrapped /*read*/) const override { return key_; }

  absl::StatusOr<FreshMasterKey> Establish(bool /*may_create*/) const override {
    if (IsHashOfNothing(key_)) {
      return absl::FailedPreconditionError(
          "the master key command printed the SHA-256 of nothing, which anyone knows; an earlier "
          "part of its pipeline has failed");
    }
    ASSIGN_OR_RETURN(const Secret again, RunKeyCommand(config_));
    if (curvet_equal(again.data(), key_.data(), key_.size())) return FreshMasterKey{key_, ""};
    return absl::FailedPreconditionError(
        "the master key command prints another key each time, so nothing would open the database "
        "again. Make the key once, and give a command that fetches or decrypts it");
  }

 private:
  const Config config_;
  const Secret key_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<MasterKeySource>> MasterKeyFromCommand(const Config& config) {
  ASSIGN_OR_RETURN(Secret key, RunKeyCommand(config));
  return std::make_unique<KeyCommand>(config, std::move(key));
}

}  // namespace curvet::store
