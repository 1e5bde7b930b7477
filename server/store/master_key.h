#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/byte_strings.h"
#include "store/config.h"

namespace curvet::store {

struct FreshMasterKey {
  Secret key;
  std::string wrapped;  // what the database and its backups must keep for the source, if anything
};

// Where the master key comes from: a file, a command or an HSM. Nothing else knows.
class MasterKeySource {
 public:
  // Gives the FreshMasterKey::wrapped that is stored with the database or backup to be opened.
  using ReadWrapped = absl::FunctionRef<absl::StatusOr<std::string>()>;

  virtual ~MasterKeySource() = default;

  // For messages, such as a file's path. Never secret.
  virtual std::string place() const = 0;

  // Keyring::kKeySize bytes. Fails with NOT_FOUND only if a key's file is missing.
  virtual absl::StatusOr<Secret> Unlock(ReadWrapped read) const = 0;

  // A key that a database is about to depend on: it is durable when this returns, and a source that
  // could not give it again fails. With `may_create`, a missing file is made.
  virtual absl::StatusOr<FreshMasterKey> Establish(bool may_create) const = 0;
};

// Fails unless the settings name at most one source, and name it well. It touches none.
absl::Status CheckMasterKeySettings(const Config& config);

// The source that the settings name. This runs the command, or logs in to the HSM, so call it
// before anything is written. It forks, so call it before there are threads too.
absl::StatusOr<std::unique_ptr<MasterKeySource>> MasterKeyOf(const Config& config);

// Unlock, with advice if the file is missing.
absl::StatusOr<Secret> RequireMasterKey(const MasterKeySource& source,
                                        MasterKeySource::ReadWrapped read);

// Whether it failed on an HSM's PIN, so that starting again would bring the token nearer its lock.
bool IsPinRefusal(const absl::Status& status);

// Warns if the settings of `now` keep the key off the disk, but the file of `before` is on it.
void WarnOfPlainKey(const Config& before, const Config& now);

}  // namespace curvet::store
