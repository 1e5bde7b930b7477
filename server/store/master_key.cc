#include "store/master_key.h"

#include <fcntl.h>
#include <sodium.h>

#include <csignal>

#include "base/errors.h"
#include "base/log.h"
#include "store/file.h"
#include "store/keyring.h"
#include "store/master_key_sources.h"
#include "store/pkcs11_key.h"
#include "store/secret_files.h"

namespace curvet::store {
namespace {

namespace fs = std::filesystem;

// /dev/stdin is a link to a pipe, a terminal or a file, which for a here-string has been deleted.
absl::Status CheckLasts(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error) || fs::is_regular_file(fs::canonical(path, error), error)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      path.string() +
      " is not a file that lasts, and nothing would open the database if its key were lost. Save "
      "the key in a file, and name that");
}

Secret NewKeyInHex() {
  const Secret key = RandomSecret(Keyring::kKeySize);
  Secret hex(2 * key.size() + 1, '\0');
  sodium_bin2hex(hex.data(), hex.size(), In(key), key.size());
  hex.pop_back();  // the NUL
  return hex;
}

class KeyFile final : public MasterKeySource {
 public:
  explicit KeyFile(fs::path path) : path_(std::move(path)) {}

  std::string place() const override { return path_; }

  absl::StatusOr<Secret> Unlock(ReadWrapped /*read*/) const override {
    return ReadMasterKey(path_);
  }

  absl::StatusOr<FreshMasterKey> Establish(bool may_create) const override {
    if (may_create) RETURN_IF_ERROR(CreateUnlessPresent(path_, NewKeyInHex()));
    RETURN_IF_ERROR(CheckLasts(path_));
    ASSIGN_OR_RETURN(Secret key, ReadMasterKey(path_));
    // The operator may have written it a moment ago. A read-only mount may refuse, and is durable.
    ASSIGN_OR_RETURN(const File file, File::Open(path_, O_RDONLY));
    for (const absl::Status& synced : {file.Sync(), SyncParent(path_)}) {
      if (!absl::IsInvalidArgument(synced) && !absl::IsPermissionDenied(synced)) {
        RETURN_IF_ERROR(synced);
      }
    }
    return FreshMasterKey{std::move(key), ""};
  }

 private:
  const fs::path path_;
};

fs::path KeyFileOf(const Config& config) {
  return config.master_key_file.empty() ? fs::path(config.data_dir) / "master.key"
                                        : fs::path(config.master_key_file);
}

}  // namespace

absl::Status CheckMasterKeySettings(const Config& config) {
  std::vector<std::string> named;
  if (!config.master_key_file.empty()) named.emplace_back("master_key_file");
  if (!config.master_key_command.empty()) named.emplace_back("master_key_command");
  if (!config.master_key_hsm.empty()) named.emplace_back("master_key_hsm");
  if (named.size() > 1) {
    return absl::InvalidArgumentError(named[0] + " and " + named[1] +
                                      " are both set, but the master key has one source. To change "
                                      "it, see `curvetd rotate-master-key`");
  }
  if (config.master_key_hsm.empty()) return absl::OkStatus();
  return Pkcs11Uri::Parse(config.master_key_hsm).status();
}

absl::StatusOr<std::unique_ptr<MasterKeySource>> MasterKeyOf(const Config& config) {
  if (sodium_init() < 0) return absl::InternalError("libsodium did not start");
  std::signal(SIGCHLD, SIG_DFL);  // Were it inherited as ignored, a child's failure would be lost.
  if (!config.master_key_command.empty()) return MasterKeyFromCommand(config);
  if (!config.master_key_hsm.empty()) return MasterKeyUnderHsm(config);
  return std::make_unique<KeyFile>(KeyFileOf(config));
}

absl::StatusOr<Secret> RequireMasterKey(const MasterKeySource& source,
                                        MasterKeySource::ReadWrapped read) {
  absl::StatusOr<Secret> key = source.Unlock(read);
  if (!absl::IsNotFound(key.status())) return key;
  return absl::FailedPreconditionError(
      "the master key " + source.place() +
      " is missing, and nothing can be read without it; put it back, or name the deployment's with "
      "--master-key-file, --master-key-command or --master-key-hsm");
}

void WarnOfPlainKey(const Config& before, const Config& now) {
  if (now.master_key_command.empty() && now.master_key_hsm.empty()) return;
  std::error_code error;
  if (!fs::is_regular_file(KeyFileOf(before), error)) return;
  LogWarning("a plain master key is still on this disk, and opens whatever was saved under it",
             {{"file", KeyFileOf(before).string()},
              {"remedy", "keep it elsewhere for as long as its backups, and delete it here"}});
}

}  // namespace curvet::store
