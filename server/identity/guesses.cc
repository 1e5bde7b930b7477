#include "identity/guesses.h"

#include <algorithm>

#include "base/errors.h"
#include "store/service_keys.h"

namespace curvet {
namespace {

constexpr std::string_view kClientTokenPrefix = "cvk_";
constexpr absl::Duration kLockedInterval = absl::Hours(24);
// A transaction's time is that of its start, so it may find a later one stored with no clock wrong.
constexpr absl::Duration kClockSlack = absl::Minutes(5);

absl::Status Refusal(std::string_view reason, std::string_view message, absl::Duration wait) {
  return WithRetryDelay(Error(absl::StatusCode::kResourceExhausted, reason, message),
                        absl::ToChronoSeconds(absl::Ceil(wait, absl::Seconds(1))));
}

void Audit(store::Transaction& tx, std::string_view actor, const char* action,
           const BucketOwner& owner) {
  if (owner.user_id.empty()) return;
  tx.Audit({std::string(actor), action, std::string(owner.user_id), std::string(owner.username)});
}

}  // namespace

absl::StatusOr<Secret> Guesses::LoadNameKey(store::Store& store) {
  constexpr size_t kSize = 32;
  ASSIGN_OR_RETURN(const store::ServiceKeys keys,
                   store::LoadServiceKeys(store, "username", [] { return RandomSecret(kSize); }));
  return keys.rbegin()->second;
}

rows::BucketId Guesses::SharedBucket(std::string_view username) const {
  const std::string hash = Blake2b(store::Encode({"shared bucket", username}), key_);
  return {hash, store::Scope::Bucket(hash)};
}

rows::BucketId Guesses::ClientBucket(std::string_view user_id, std::string_view token_hash) const {
  return {Blake2b(store::Encode({"client bucket", token_hash}), key_), store::Scope::User(user_id)};
}

std::string Guesses::ClientToken(std::string_view username, std::string_view secret) const {
  constexpr size_t kTagSize = 8;
  secret = secret.substr(0, kClientSecretSize);
  const std::string tag = Blake2b(store::Encode({"known client", username, secret}), key_);
  return std::string(kClientTokenPrefix) + Base64Url(std::string(secret) + tag.substr(0, kTagSize));
}

bool Guesses::MadeClientToken(std::string_view username, std::string_view token) const {
  if (!token.starts_with(kClientTokenPrefix)) return false;
  const std::string expected =
      ClientToken(username, FromBase64Url(token.substr(kClientTokenPrefix.size())).value_or(""));
  return token.size() == expected.size() &&
         curvet_equal(token.data(), expected.data(), token.size());
}

absl::Status Guesses::Spend(store::Transaction& tx, const rows::BucketId& id,
                            absl::Time remember_until, const BucketOwner& owner) const {
  const absl::Duration interval = absl::FromChrono(settings_.password_guess_interval);
  const absl::Duration refill = settings_.password_guesses * interval;
  ASSIGN_OR_RETURN(rows::GuessBucket bucket, rows::ReadGuessBucket(tx, id));

  // Only a clock that was ahead stores such times. The failures still count, but leave a guess,
  // which stores sound times again.
  if (bucket.guess_time > tx.now() + kClockSlack) bucket.guess_time = absl::UnixEpoch();
  if (bucket.full_time > tx.now() + refill + kClockSlack) {
    bucket.full_time = tx.now() + std::min(bucket.failures * interval, refill - interval);
  }

  const bool was_locked = IsLocked(bucket.failures);
  if (was_locked && tx.now() < bucket.guess_time + kLockedInterval) {
    return Refusal("LOGIN_LOCKED",
                   "too many logins failed in a row (limit password_failures_in_a_row); log in "
                   "from a client that has logged in before, or ask for an unlock link",
                   bucket.guess_time + kLockedInterval - tx.now());
  }
  // Each guess puts off, by one interval, the time at which the bucket is full.
  bucket.full_time = std::max(bucket.full_time, tx.now()) + interval;
  if (bucket.full_time > tx.now() + refill) {
    return Refusal("TOO_MANY_GUESSES",
                   "too many logins failed (limit password_guesses); try again later",
                   bucket.full_time - tx.now() - refill);
  }
  ++bucket.failures;
  bucket.guess_time = tx.now();
  bucket.expire_time = std::max(bucket.full_time, remember_until);
  if (!was_locked && IsLocked(bucket.failures)) Audit(tx, "anonymous", "user.lock", owner);
  return rows::SaveGuessBucket(tx, id, bucket);
}

absl::Status Guesses::Refund(store::Transaction& tx, const rows::BucketId& id,
                             const BucketOwner& owner) const {
  return EndFailures(tx, id, absl::FromChrono(settings_.password_guess_interval), owner);
}

absl::Status Guesses::Reopen(store::Transaction& tx, const rows::BucketId& id,
                             const BucketOwner& owner) const {
  return EndFailures(tx, id, absl::ZeroDuration(), owner);
}

absl::Status Guesses::Refill(store::Transaction& tx, std::string_view actor,
                             const BucketOwner& owner) const {
  const rows::BucketId id = SharedBucket(owner.username);
  ASSIGN_OR_RETURN(const rows::GuessBucket bucket, rows::ReadGuessBucket(tx, id));
  if (IsLocked(bucket.failures)) Audit(tx, actor, "user.unlock", owner);
  return rows::DeleteGuessBucket(tx, id);
}

absl::Status Guesses::EndFailures(store::Transaction& tx, const rows::BucketId& id,
                                  absl::Duration refund, const BucketOwner& owner) const {
  ASSIGN_OR_RETURN(const rows::GuessBucket bucket, rows::ReadGuessBucket(tx, id));
  if (IsLocked(bucket.failures)) Audit(tx, owner.user_id, "user.unlock", owner);
  const absl::Time full_time = bucket.full_time - refund;
  return rows::SaveGuessBucket(tx, id, {.full_time = full_time, .expire_time = full_time});
}

}  // namespace curvet
