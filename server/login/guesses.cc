#include "login/guesses.h"

#include <algorithm>

#include "base/errors.h"
#include "store/guess_buckets.h"

namespace curvet {
namespace {

absl::Status EndFailures(store::Transaction& tx, std::string_view id, absl::Duration refund) {
  ASSIGN_OR_RETURN(const store::GuessBucket bucket, store::ReadGuessBucket(tx, id));
  const absl::Time full_time = bucket.full_time - refund;
  return store::SaveGuessBucket(tx, id, {.full_time = full_time, .expire_time = full_time});
}

}  // namespace

std::string Guesses::SharedBucket(std::string_view username) const {
  return Blake2b(store::Encode({"shared bucket", username}), key_);
}

std::string Guesses::ClientBucket(std::string_view token_hash) const {
  return Blake2b(store::Encode({"client bucket", token_hash}), key_);
}

absl::Status Guesses::Spend(store::Transaction& tx, std::string_view id,
                            absl::Time remember_until) const {
  constexpr auto kCode = absl::StatusCode::kResourceExhausted;
  ASSIGN_OR_RETURN(store::GuessBucket bucket, store::ReadGuessBucket(tx, id));
  if (bucket.failures >= limits_.password_failures_in_a_row) {
    return Error(kCode, "LOGIN_LOCKED",
                 "too many logins failed in a row (limit password_failures_in_a_row); log in from "
                 "a client that has logged in before, or ask an administrator");
  }

  // Each guess puts off, by one interval, the time at which the bucket is full.
  const absl::Duration interval = absl::FromChrono(limits_.password_guess_interval);
  bucket.full_time = std::max(bucket.full_time, tx.now()) + interval;
  const absl::Duration wait = bucket.full_time - tx.now() - limits_.password_guesses * interval;
  if (wait > absl::ZeroDuration()) {
    return WithRetryDelay(Error(kCode, "TOO_MANY_GUESSES",
                                "too many logins failed (limit password_guesses); try again later"),
                          absl::ToChronoSeconds(absl::Ceil(wait, absl::Seconds(1))));
  }
  ++bucket.failures;
  bucket.expire_time = std::max(bucket.full_time, remember_until);
  return store::SaveGuessBucket(tx, id, bucket);
}

absl::Status Guesses::Refund(store::Transaction& tx, std::string_view id) const {
  return EndFailures(tx, id, absl::FromChrono(limits_.password_guess_interval));
}

absl::Status Guesses::Reopen(store::Transaction& tx, std::string_view id) const {
  return EndFailures(tx, id, absl::ZeroDuration());
}

}  // namespace curvet
