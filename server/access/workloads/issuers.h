#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "crypto/jose/foreign.h"
#include "curvet/v1/workload.pb.h"

namespace curvet::workloads {

// As FetchDocument in outbox/couriers.h.
using Fetch = std::function<absl::StatusOr<std::string>(
    const std::string& url, const std::string& ca_pem, size_t limit, const std::stop_token& stop)>;

// The keys of the issuers that roles name, by OpenID Connect Discovery. Each issuer has one fetch
// at a time, on a thread of its own, and only a few calls may wait for it.
class Issuers {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Issuers(Fetch fetch, std::function<Clock::time_point()> now = Clock::now)
      : fetch_(std::move(fetch)), now_(std::move(now)) {}
  ~Issuers();

  // Starts a fetch if the keys are missing or a few minutes old. Call it every minute for each
  // role.
  void KeepFresh(const v1::RoleSpec& spec);
  // Forgets the issuers that nothing has asked for in a long while.
  void Prune();

  // Fetches them again if `kid` is not among them, unless that was done too often of late.
  // Fails with UNAVAILABLE (ISSUER_UNAVAILABLE).
  absl::StatusOr<std::shared_ptr<const jose::KeySet>> KeysOf(const v1::RoleSpec& spec,
                                                             const std::string& kid);
  // Why the last fetch failed, or "". It is for the operator.
  std::string ProblemOf(const v1::RoleSpec& spec);

 private:
  using Source = std::pair<std::string, std::string>;  // the issuer, and the CAs to trust

  struct Issuer {
    std::shared_ptr<const jose::KeySet> keys;
    std::string problem;
    Clock::time_point fetched_at, started_at, asked_at;
    Clock::time_point paid_until;  // each fetch that a login causes moves it on
    bool fetching = false;
    int waiters = 0;
    std::jthread thread;  // last, since it writes the others
  };

  Issuer& Find(const v1::RoleSpec& spec);
  void Start(Issuer& issuer, const v1::RoleSpec& spec);
  absl::StatusOr<jose::KeySet> Discover(const Source& source, const std::stop_token& stop) const;
  bool MayWait(const Issuer& issuer) const;

  const Fetch fetch_;
  const std::function<Clock::time_point()> now_;
  std::mutex mutex_;
  std::condition_variable fetched_;
  int waiters_ = 0;
  int fetches_ = 0;
  std::map<Source, Issuer> issuers_;
};

}  // namespace curvet::workloads
