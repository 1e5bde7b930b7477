#include "access/workloads/exchange.h"

#include "access/workloads/spec.h"
#include "access/workloads/tokens.h"
#include "base/log.h"
#include "base/text.h"

namespace curvet::workloads {
namespace {

constexpr size_t kLargestJwt = 16 << 10;
constexpr size_t kAuditedSubjects = 100;  // of a role, in an hour
constexpr int kLoggedRefusals = 60;       // in a minute

}  // namespace

absl::StatusOr<Exchange::Verdict> Exchange::Judge(const Role& role, std::string_view text,
                                                  absl::Time now) {
  if (const char* end = EndOf(role, now)) return Verdict{end};
  if (text.size() > kLargestJwt) return Verdict{"the JWT is over 16 KiB"};
  const absl::StatusOr<jose::Jwt> jwt = jose::Jwt::Parse(Trim(NormalizeText(text)));
  if (!jwt.ok()) return Verdict{"the JWT " + std::string(jwt.status().message())};
  // The claims come first, so that only a JWT that would be taken can cause a fetch.
  if (std::string mismatch = MismatchOf(role.spec, jwt->claims, now); !mismatch.empty()) {
    return Verdict{std::move(mismatch)};
  }
  if (std::ranges::count(own_issuers_, role.spec.issuer()) > 0) {
    return Verdict{
        "the issuer is this deployment, whose users' and devices' tokens get no API token"};
  }
  std::shared_ptr<const jose::KeySet> keys = role.given_keys;
  if (!keys) {
    ASSIGN_OR_RETURN(keys, issuers_.KeysOf(role.spec, jwt->kid));
  }
  if (keys->Signed(*jwt)) {
    return Verdict{"", jose::TextOf(jwt->claims, "sub"), jose::TextOf(jwt->claims, "jti")};
  }
  if (jwt->kid.empty() || keys->Has(jwt->kid)) return Verdict{"the JWT's signature is wrong"};
  return Verdict{(role.given_keys ? "the role's JWKS" : "the issuer") +
                 (" has no key with the JWT's kid, " + jose::Excerpt(jwt->kid))};
}

absl::StatusOr<WorkloadToken> Exchange::Login(const Caller& caller, std::string_view role_name,
                                              std::string_view jwt) {
  if (role_name.empty()) return InvalidField("role", "is required");
  if (jwt.empty()) return InvalidField("jwt", "is required");
  ASSIGN_OR_RETURN(const std::shared_ptr<const Role> role, roles_.ByName(role_name));
  if (!role) return Refuse(caller, role_name, "no role has that name");
  ASSIGN_OR_RETURN(absl::Time now, store_.CachedNow());
  ASSIGN_OR_RETURN(const Verdict verdict, Judge(*role, jwt, now));
  if (!verdict.refusal.empty()) return Refuse(caller, role_name, verdict.refusal);
  RETURN_IF_ERROR(Audit(caller, *role, verdict));
  // Those two may have waited.
  ASSIGN_OR_RETURN(now, store_.CachedNow());
  if (const char* end = EndOf(*role, now)) return Refuse(caller, role_name, end);
  return IssueToken(*role, verdict.subject, now);
}

absl::Status Exchange::Refuse(const Caller& caller, std::string_view role_name,
                              std::string_view cause) {
  std::unique_lock lock(mutex_);
  if (Clock::now() >= minute_end_) {
    minute_end_ = Clock::now() + std::chrono::minutes(1);
    refusals_logged_ = 0;
  }
  if (refusals_logged_ < kLoggedRefusals) {
    ++refusals_logged_;
    lock.unlock();
    // What is no name may be a JWT in the wrong field.
    LogWarning("refused a workload's login", {{"role", IsRoleName(role_name) ? role_name : ""},
                                              {"address", caller.address.Text()},
                                              {"cause", cause}});
  }
  return Error(absl::StatusCode::kUnauthenticated, "JWT_REFUSED",
               "no role of that name takes this JWT; `curvet workload explain` and the server's "
               "log say why");
}

// A token's ID names its role and subject, so no entry is needed to trace its calls.
absl::Status Exchange::Audit(const Caller& caller, const Role& role, const Verdict& verdict) {
  std::unique_lock lock(mutex_);
  if (Clock::now() >= hour_end_) {
    hour_end_ = Clock::now() + std::chrono::hours(1);
    audited_.clear();
  }
  std::set<std::string>& subjects = audited_[role.token.id];
  if (subjects.size() == kAuditedSubjects || !subjects.insert(verdict.subject).second) {
    return absl::OkStatus();
  }
  std::string detail = "from " + caller.address.Text();
  if (!verdict.jwt_id.empty()) detail += ", jti " + jose::Excerpt(verdict.jwt_id);
  if (subjects.size() == kAuditedSubjects) detail += "; no more of this role are listed this hour";
  lock.unlock();

  absl::Status status = store_.Write(store::Scope::Nothing(), [&](store::Transaction& tx) {
    tx.Audit({TokenIdOf(role, verdict.subject), "workload.login", role.name, detail});
    return absl::OkStatus();
  });
  if (!status.ok()) {
    lock.lock();
    audited_[role.token.id].erase(verdict.subject);
  }
  return status;
}

}  // namespace curvet::workloads
