#include "access/workloads/tokens.h"

#include <sodium.h>

#include "absl/strings/escaping.h"
#include "access/api_tokens.h"
#include "access/workloads/spec.h"
#include "base/turn.h"
#include "rpc/refusal.h"

namespace curvet::workloads {
namespace {

constexpr size_t kMacSize = 32;
constexpr size_t kNonceSize = 8;
constexpr size_t kLongestToken = 1024;

std::string MacOf(const Role& role, std::string_view holder, std::string_view body) {
  return Blake2b(store::Encode({"workload token", holder, body}), role.mac_key);
}

// A token is its prefix, then two parts in base64url with a dot between them. The first says who
// holds it: the bytes that its role's ID spells, and the subject. The second is a MAC and a body.
class Presented {
 public:
  explicit Presented(std::string_view token) {
    token.remove_prefix(kTokenPrefix.size());
    const size_t dot = token.find('.');
    if (token.size() > kLongestToken || dot == std::string_view::npos) return;
    holder_ = FromBase64Url(token.substr(0, dot)).value_or("");
    proof_ = FromBase64Url(token.substr(dot + 1)).value_or("");
  }

  bool is_whole() const { return holder_.size() >= kTokenIdSize && proof_.size() > kMacSize; }

  // These need is_whole.
  std::string role_id() const {
    return std::string(rows::kRoleIdPrefix) +
           absl::BytesToHexString(holder_.substr(0, kTokenIdSize));
  }

  struct Body {
    int64_t epoch;
    absl::Time create_time;
    absl::Time expire_time;
    std::string_view subject;
  };

  // Nothing unless `role` issued it.
  std::optional<Body> Open(const Role* role) const {
    const std::string_view body = std::string_view(proof_).substr(kMacSize);
    if (role == nullptr ||
        sodium_memcmp(proof_.data(), MacOf(*role, holder_, body).data(), kMacSize) != 0) {
      return std::nullopt;
    }
    store::FieldReader fields(body);
    return Body{fields.Int(), absl::FromUnixMillis(fields.Int()),
                absl::FromUnixMillis(fields.Int()), std::string_view(holder_).substr(kTokenIdSize)};
  }

 private:
  std::string holder_;
  std::string proof_;
};

absl::Status Unauthenticated(std::string_view reason, std::string_view message) {
  return Error(absl::StatusCode::kUnauthenticated, reason, message);
}

absl::Status NoSuchToken() {
  return Unauthenticated("TOKEN_INVALID", "the token is not from a role that this deployment has");
}

absl::Status CheckLive(const Role& role, const Presented::Body& body, absl::Time now) {
  if (role.token.revoke_time != store::kNever) return NoSuchToken();
  // One from the future was made while the clock was ahead, and would last that much longer.
  if (now >= std::min(body.expire_time, role.token.expire_time) ||
      body.create_time > now + kClockSkew) {
    return Unauthenticated("TOKEN_EXPIRED", "the token has expired");
  }
  if (role.token.held) return Unauthenticated("TOKEN_HELD", EndOf(role, now));
  // After a restore, the role is confirmed into another epoch, and its earlier tokens stay ended.
  return body.epoch == role.token.epoch ? absl::OkStatus() : NoSuchToken();
}

}  // namespace

std::string TokenIdOf(const Role& role, std::string_view subject) {
  return std::string(kWorkloadIdPrefix).append(role.name).append(":").append(subject);
}

WorkloadToken IssueToken(const Role& role, std::string_view subject, absl::Time now) {
  const absl::Time expire_time = std::min(now + role.token_lifetime(), role.token.expire_time);
  const std::string body(store::Encode({role.token.epoch, absl::ToUnixMillis(now),
                                        absl::ToUnixMillis(expire_time), RandomBytes(kNonceSize)}));
  const std::string holder =
      absl::HexStringToBytes(role.token.id.substr(rows::kRoleIdPrefix.size())).append(subject);
  return {.secret = std::string(kTokenPrefix) + Base64Url(holder) + "." +
                    Base64Url(MacOf(role, holder, body) + body),
          .id = TokenIdOf(role, subject),
          .subject = std::string(subject),
          .actions = role.token.actions,
          .expire_time = expire_time,
          .lifetime = expire_time - now};
}

bool WorkloadCredential::Recognizes(std::string_view bearer_token) {
  const Presented token(bearer_token);
  if (!token.is_whole()) return false;
  const std::shared_ptr<const Role> role = roles_.IfCached(token.role_id());
  const std::optional<Presented::Body> body = token.Open(role.get());
  // This machine's clock may be wrong by more than a token's short life.
  const Turn no_waiting(Turn::kInstant, absl::OkStatus);
  const absl::StatusOr<absl::Time> now = store_.CachedNow();
  return body && now.ok() && CheckLive(*role, *body, *now).ok();
}

std::string WorkloadCredential::IdOf(std::string_view bearer_token) {
  const Presented token(bearer_token);
  if (!token.is_whole()) return "";
  const std::shared_ptr<const Role> role = roles_.IfCached(token.role_id());
  const std::optional<Presented::Body> body = token.Open(role.get());
  return body ? TokenIdOf(*role, body->subject) : "";
}

absl::StatusOr<Caller> WorkloadCredential::Identify(std::string_view bearer_token,
                                                    std::string_view permission) {
  // First, because it is also what stops a server whose caches may be stale.
  ASSIGN_OR_RETURN(const absl::Time now, store_.CachedNow());
  const Presented token(bearer_token);
  if (!token.is_whole()) return NoSuchToken();
  ASSIGN_OR_RETURN(const std::shared_ptr<const Role> role, roles_.ById(token.role_id()));
  const std::optional<Presented::Body> body = token.Open(role.get());
  if (!body) return NoSuchToken();
  std::string id = TokenIdOf(*role, body->subject);
  if (absl::Status end = CheckLive(*role, *body, now); !end.ok()) {
    return RefusedToToken(std::move(end), id);
  }

  Caller caller(std::make_shared<const Grant>(
      GrantOfRole(role->token, std::move(id), body->create_time,
                  std::min(body->expire_time, role->token.expire_time))));
  RETURN_IF_ERROR(caller.CheckPermission(permission));
  return caller;
}

}  // namespace curvet::workloads
