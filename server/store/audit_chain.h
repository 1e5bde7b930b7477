// What makes a change to the audit table show.
//
// A write does not know its entries' numbers, which the database gives out at the commit. But each
// replica reads all entries, in order, and folds them into a running *link*. So an entry's *proof*
// holds the latest link that its writer knew, a nonce, and a MAC over those and the entry. Later
// entries thus vouch for the order of earlier ones, with no lock and no statement of their own. The
// stored head vouches for the last few.
//
// A link covers numbers and nonces, and not contents, so an entry can lose a name and get a new
// MAC. The server never makes a MAC for an entry that it has merely found, except in Begin.
// docs/internals/formats.md gives the formats.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "curvet/hmac.h"
#include "store/audit.h"
#include "store/deployment.h"

namespace curvet::store {

// The chain after the entry `sequence`.
struct Link {
  static constexpr size_t kSize = 16;

  int64_t sequence = 0;
  std::string value = std::string(kSize, '\0');

  bool operator==(const Link&) const = default;
};

// Any thread may use it.
class AuditChain {
 public:
  // The rows of audit_ends.
  static constexpr std::string_view kStart = "start";  // the link before the first entry
  static constexpr std::string_view kHead = "head";
  // Its `sequence` is a time in milliseconds. Retention has deleted only entries from before it.
  static constexpr std::string_view kHorizon = "horizon";
  // The entry that says how many came before the chain. Its subject is the last one's number.
  static constexpr std::string_view kAdoption = "audit.start";

  // Makes the key if there is none. If the deployment never had a chain, it also takes in the
  // entries that there are, as they are.
  static absl::Status Begin(Connection& sql, Deployment& deployment);
  // Fails with NOT_FOUND if there is no key.
  static absl::StatusOr<std::shared_ptr<AuditChain>> Load(Connection& sql, const Keyring& keyring);

  explicit AuditChain(std::string_view key);
  ~AuditChain();

  // Tells this chain from others. Not secret.
  std::string Id() const { return Mac(Encode({"id"})); }

  // As far as this process has read.
  Link reached() const;
  // The number and time of the last entry that it has read.
  std::pair<int64_t, absl::Time> last_read() const;
  // `entries` start no later than the one after reached().
  void Follow(std::span<const AuditEntry> entries);
  absl::Status CatchUp(Connection& sql);
  Link Next(const Link& link, const AuditEntry& entry) const;

  std::string Prove(const Change& change, absl::Time time, const Link& follows) const;
  // The link that the entry follows; nothing if the entry is not as a server wrote it.
  std::optional<Link> Open(const AuditEntry& entry) const;
  // For a genuine entry whose content has been changed since. It keeps its place in the chain.
  std::string ProveAgain(const AuditEntry& entry) const;
  static std::string NonceOf(const AuditEntry& entry);

  // Nothing if it is missing or not genuine.
  absl::StatusOr<std::optional<Link>> ReadEnd(Connection& sql, std::string_view name) const;
  // Gives the statement to `execute`. An end only moves forward.
  absl::Status SaveEnd(std::string_view name, const Link& link,
                       absl::FunctionRef<absl::Status(const char*, Params)> execute) const;
  absl::Status SaveHead(Connection& sql) const;

 private:
  std::string Mac(std::string_view encoded) const;
  std::string WithMac(std::string_view place, const Change& change, absl::Time time) const;
  absl::Status Adopt(Connection& sql);

  curvet_hmac_sha256_state keyed_;
  mutable std::atomic<uint64_t> next_nonce_;
  mutable std::mutex mutex_;
  Link reached_;
  std::pair<int64_t, absl::Time> last_read_;
};

}  // namespace curvet::store
