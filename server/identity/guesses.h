#pragma once

#include <string>
#include <string_view>

#include "identity/rows.h"
#include "identity/settings.h"
#include "store/store.h"

namespace curvet {

// The user whose shared bucket it is, under whom its locking and unlocking are audited.
struct BucketOwner {
  std::string_view user_id = {};  // empty for none
  std::string_view username = {};
};

// Counts password guesses in buckets that refill slowly. Strangers share one bucket for each name,
// whether or not a user has it. Each known client has its own.
class Guesses {
 public:
  static constexpr size_t kClientSecretSize = 24;

  // `key` hides which name a bucket is for.
  Guesses(Secret key, IdentitySettings settings)
      : key_(std::move(key)), settings_(std::move(settings)) {}

  // The deployment's key for hashing usernames. The first call makes it.
  static absl::StatusOr<Secret> LoadNameKey(store::Store& store);
  const Secret& name_key() const { return key_; }

  rows::BucketId SharedBucket(std::string_view username) const;
  rows::BucketId ClientBucket(std::string_view user_id, std::string_view token_hash) const;

  // A known client's token, from 24 secret bytes. It ends in a tag over the username, so that the
  // server can tell it from a made-up one without the database. Only its row makes it valid.
  std::string ClientToken(std::string_view username,
                          std::string_view secret = RandomSecret(kClientSecretSize)) const;
  bool MadeClientToken(std::string_view username, std::string_view token) const;

  // A locked bucket gives one guess a day.
  bool IsLocked(int64_t failures) const { return failures >= settings_.password_failures_in_a_row; }

  // Counts a guess as failed until it is refunded. Failures are remembered until the bucket is full
  // again or `remember_until`, whichever is later.
  // Fails with RESOURCE_EXHAUSTED (TOO_MANY_GUESSES or LOGIN_LOCKED), and then writes nothing.
  absl::Status Spend(store::Transaction& tx, const rows::BucketId& bucket,
                     absl::Time remember_until, const BucketOwner& owner = {}) const;

  // Gives back one guess that was right, and ends the run of failures.
  absl::Status Refund(store::Transaction& tx, const rows::BucketId& bucket,
                      const BucketOwner& owner = {}) const;

  // Ends the run of failures, and gives no guess back.
  absl::Status Reopen(store::Transaction& tx, const rows::BucketId& bucket,
                      const BucketOwner& owner = {}) const;

  // Gives the owner's shared bucket all its guesses back, and ends the run of failures.
  absl::Status Refill(store::Transaction& tx, std::string_view actor,
                      const BucketOwner& owner) const;

 private:
  absl::Status EndFailures(store::Transaction& tx, const rows::BucketId& bucket,
                           absl::Duration refund, const BucketOwner& owner) const;

  const Secret key_;
  const IdentitySettings settings_;
};

}  // namespace curvet
