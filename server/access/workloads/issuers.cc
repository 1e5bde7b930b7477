#include "access/workloads/issuers.h"

#include "absl/strings/str_cat.h"
#include "access/workloads/spec.h"
#include "base/errors.h"
#include "base/log.h"
#include "base/turn.h"
#include "base/url.h"

namespace curvet::workloads {
namespace {

using namespace std::chrono_literals;

constexpr auto kRefetchAfter = 5min;
// So a key that an issuer withdraws stops working, even if someone keeps us from hearing of it.
constexpr auto kTrustedFor = 1h;
// Logins may cause a few fetches at once, and then one in each pause.
constexpr int kFetchesAtOnce = 3;
constexpr auto kFetchPause = 10s;
constexpr auto kLongestWait = 5s;
// Of all issuers together. Half of these threads are only for logins.
constexpr int kMostFetches = 128;

absl::Status Problem(std::string_view url, absl::string_view problem) {
  return absl::UnavailableError(absl::StrCat(jose::Excerpt(url), ": ", problem));
}

}  // namespace

Issuers::~Issuers() {
  for (auto& [source, issuer] : issuers_) issuer.thread.request_stop();
}

// OpenID Connect Discovery 1.0, section 4.
absl::StatusOr<jose::KeySet> Issuers::Discover(const Source& source,
                                               const std::stop_token& stop) const {
  const auto get = [&](const std::string& url) -> absl::StatusOr<std::string> {
    absl::StatusOr<std::string> body = fetch_(url, source.second, kLargestDocument, stop);
    if (!body.ok()) return Problem(url, body.status().message());
    return body;
  };
  const std::string& name = source.first;
  const std::string url =
      name.substr(0, name.size() - name.ends_with('/')) + "/.well-known/openid-configuration";
  ASSIGN_OR_RETURN(const std::string text, get(url));
  const nlohmann::json document = jose::ParseObject(text);
  if (document.is_null()) return Problem(url, "the reply is not a JSON object");
  if (const std::string named = jose::TextOf(document, "issuer"); named != name) {
    return Problem(url, "it describes another issuer, " + jose::Excerpt(named));
  }
  // An issuer on a network may not point the server at the server's own machine in the clear.
  const std::string jwks_uri = jose::TextOf(document, "jwks_uri");
  const std::optional<Url> jwks_url = ParseUrl(jwks_uri);
  if (!jwks_url || !jwks_url->IsSecure() ||
      (jwks_url->scheme != "https" && name.starts_with("https:"))) {
    return Problem(url, "its jwks_uri is not an https URL: " + jose::Excerpt(jwks_uri));
  }
  ASSIGN_OR_RETURN(const std::string jwks, get(jwks_uri));
  absl::StatusOr<jose::KeySet> keys = jose::KeySet::Read(jwks);
  if (!keys.ok()) return Problem(jwks_uri, absl::StrCat("the reply ", keys.status().message()));
  return keys;
}

Issuers::Issuer& Issuers::Find(const v1::RoleSpec& spec) {
  Issuer& issuer = issuers_[{spec.issuer(), spec.ca_certificates()}];
  issuer.asked_at = now_();
  return issuer;
}

void Issuers::Start(Issuer& issuer, const v1::RoleSpec& spec) {
  const Source source(spec.issuer(), spec.ca_certificates());
  issuer.thread = std::jthread([this, &issuer, source](const std::stop_token& stop) {
    absl::StatusOr<jose::KeySet> keys = Discover(source, stop);
    std::unique_lock lock(mutex_);
    const bool starts_failing = !keys.ok() && issuer.problem.empty() && !stop.stop_requested();
    issuer.problem = std::string(keys.status().message());
    if (keys.ok()) {
      issuer.keys = std::make_shared<const jose::KeySet>(*std::move(keys));
      issuer.fetched_at = issuer.started_at;
    }
    if (starts_failing) LogWarning("cannot fetch an issuer's keys", {{"error", issuer.problem}});
    issuer.fetching = false;
    --fetches_;
    fetched_.notify_all();
  });
  issuer.fetching = true;
  ++fetches_;
  issuer.started_at = now_();
}

void Issuers::KeepFresh(const v1::RoleSpec& spec) {
  std::lock_guard lock(mutex_);
  Issuer& issuer = Find(spec);
  if (!issuer.fetching && fetches_ < kMostFetches / 2 &&
      (!issuer.keys || now_() - issuer.fetched_at > kRefetchAfter)) {
    Start(issuer, spec);
  }
}

void Issuers::Prune() {
  std::lock_guard lock(mutex_);
  std::erase_if(issuers_, [this](const auto& entry) {
    const Issuer& issuer = entry.second;
    return !issuer.fetching && issuer.waiters == 0 && now_() - issuer.asked_at > kTrustedFor;
  });
}

// Each waiter holds one of the 48 threads that all strangers' calls share, of which one address may
// have 32. A healthy issuer answers within the first second.
bool Issuers::MayWait(const Issuer& issuer) const {
  if (issuer.problem.empty() && now_() - issuer.started_at < 1s) {
    return issuer.waiters <= 24 && waiters_ <= 28;
  }
  return issuer.waiters <= 4 && waiters_ <= 12;
}

absl::StatusOr<std::shared_ptr<const jose::KeySet>> Issuers::KeysOf(const v1::RoleSpec& spec,
                                                                    const std::string& kid) {
  std::unique_lock lock(mutex_);
  Issuer& issuer = Find(spec);
  const Clock::time_point now = now_();
  const auto trusted = [&] { return issuer.keys && now - issuer.fetched_at < kTrustedFor; };
  const bool is_known = trusted() && (kid.empty() || issuer.keys->Has(kid));
  // They grow older than this if dead issuers leave KeepFresh no thread.
  if (is_known && now - issuer.fetched_at < 2 * kRefetchAfter) return issuer.keys;

  if (!issuer.fetching && fetches_ < kMostFetches &&
      issuer.paid_until <= now + (kFetchesAtOnce - 1) * kFetchPause) {
    issuer.paid_until = std::max(issuer.paid_until, now) + kFetchPause;
    Start(issuer, spec);
  }
  if (is_known) return issuer.keys;
  ++issuer.waiters;
  ++waiters_;
  while (issuer.fetching && MayWait(issuer) && now_() - now < kLongestWait &&
         CheckStillWanted().ok()) {
    fetched_.wait_for(lock, 50ms);
  }
  --issuer.waiters;
  --waiters_;
  const bool is_settled = !issuer.fetching && issuer.problem.empty();
  if (trusted() && (is_settled || issuer.keys->Has(kid))) return issuer.keys;
  return WithRetryDelay(Error(absl::StatusCode::kUnavailable, "ISSUER_UNAVAILABLE",
                              "the server cannot get the issuer's keys just now"),
                        issuer.fetching ? 1s : kFetchPause);
}

std::string Issuers::ProblemOf(const v1::RoleSpec& spec) {
  std::lock_guard lock(mutex_);
  const auto found = issuers_.find({spec.issuer(), spec.ca_certificates()});
  return found == issuers_.end() ? "" : found->second.problem;
}

}  // namespace curvet::workloads
