#include "access/workloads/spec.h"

#include <openssl/x509.h>

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/label.h"
#include "base/text.h"
#include "base/url.h"
#include "crypto/formats/pem.h"
#include "rpc/duration.h"

namespace curvet::workloads {
namespace {

using jose::Excerpt;
using Json = nlohmann::json;
using Path = std::vector<std::string>;

constexpr size_t kLongestName = 64;
constexpr size_t kLongestText = 512;
constexpr size_t kMostPatterns = 256;
constexpr absl::Duration kUsualLifetime = absl::Minutes(15);
constexpr absl::Duration kLongestLifetime = absl::Hours(12);

// Anyone can get a JWT for any audience from these, so a role must name an owner.
struct SharedIssuer {
  std::string_view issuer;
  std::vector<std::string> owner_claims;
};
const SharedIssuer kSharedIssuers[] = {
    {"https://token.actions.githubusercontent.com",
     {"sub", "repository", "repository_id", "repository_owner", "repository_owner_id",
      "workflow_ref"}},
    {"https://gitlab.com",
     {"sub", "project_path", "project_id", "namespace_path", "namespace_id"}}};

// A name that starts with a slash is a JSON Pointer (RFC 6901).
Path PathOf(const std::string& name) {
  if (!name.starts_with('/')) return {name};
  Path path = absl::StrSplit(name.substr(1), '/');
  for (std::string& step : path) step = absl::StrReplaceAll(step, {{"~1", "/"}, {"~0", "~"}});
  return path;
}

absl::Status CheckText(std::string_view field, std::string_view text) {
  if (text.empty()) return InvalidField(field, "may not be empty");
  if (text.size() > kLongestText) return InvalidField(field, "is longer than 512 bytes");
  if (Trim(text) != text || IsQuoted(text)) {
    return InvalidField(field, "has spaces or quotes around it, which would have to match too");
  }
  return CheckLabel(field, text, kLongestText);
}

absl::Status CheckClaim(const v1::BoundClaim& claim) {
  RETURN_IF_ERROR(CheckText("claims.name", claim.name()));
  if (claim.name().starts_with("kubernetes.io")) {
    return InvalidField("claims.name", "must spell a nested claim as /kubernetes.io/namespace");
  }
  if (claim.values().empty() && claim.prefixes().empty()) {
    return InvalidField("claims", "each need a value or a prefix");
  }
  for (const auto* texts : {&claim.values(), &claim.prefixes()}) {
    for (const std::string& text : *texts) {
      RETURN_IF_ERROR(
          CheckText(texts == &claim.values() ? "claims.values" : "claims.prefixes", text));
      if (text.find('*') == std::string::npos) continue;
      return InvalidField("claims",
                          "take no patterns: for the start of a value, give a prefix without the "
                          "*. The CLI takes --claim-prefix");
    }
  }
  for (const std::string& prefix : claim.prefixes()) {
    if (!prefix.ends_with(':') && !prefix.ends_with('/')) {
      return InvalidField("claims.prefixes",
                          "must end in : or /, or one for acme would match acme-evil too");
    }
    // A subject's first part only says what kind it is, as "repo:" and "spiffe://" do.
    const Path parts = absl::StrSplit(prefix, absl::ByAnyChar(":/"), absl::SkipEmpty());
    if (parts.size() < (PathOf(claim.name()) == Path{"sub"} ? 2 : 1) ||
        prefix == "system:serviceaccount:") {
      return InvalidField("claims.prefixes",
                          "would match everyone; name an owner, as in repo:acme/ or "
                          "system:serviceaccount:prod:");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckClaims(const v1::RoleSpec& spec) {
  std::set<Path> bound;
  size_t patterns = 0;
  for (const v1::BoundClaim& claim : spec.claims()) {
    RETURN_IF_ERROR(CheckClaim(claim));
    if (!bound.insert(PathOf(claim.name())).second) {
      return InvalidField("claims", "name one claim twice; give it several values");
    }
    patterns += claim.values_size() + claim.prefixes_size();
  }
  if (patterns > kMostPatterns) return InvalidField("claims", "have more than 256 values in all");
  for (const char* common : {"iss", "aud", "exp", "nbf", "iat"}) bound.erase({common});
  if (bound.empty()) {
    return InvalidField("claims",
                        "must bind one besides iss and aud, such as sub, or everyone whom the "
                        "issuer serves could log in. The CLI takes --claim NAME=VALUE");
  }
  for (const auto& [issuer, owner_claims] : kSharedIssuers) {
    const auto is_bound = [&](const std::string& name) { return bound.contains({name}); };
    if (spec.issuer() != issuer || std::ranges::any_of(owner_claims, is_bound)) continue;
    return InvalidField("claims",
                        "must say whose jobs may log in, since this issuer serves "
                        "everyone: bind one of " +
                            absl::StrJoin(owner_claims, ", "));
  }
  return absl::OkStatus();
}

// Only the certificates are kept, so a private key beside them is not stored.
absl::StatusOr<std::string> PlainCertificates(std::string_view text) {
  std::string pem;
  for (const formats::PemBlock& block : formats::FindPemBlocks(NormalizeText(text))) {
    if (block.label != "CERTIFICATE") continue;
    if (!block.bytes || !formats::FromDer<X509_free>(d2i_X509, *block.bytes)) {
      return InvalidField("ca_certificates", "holds a damaged certificate");
    }
    pem += formats::WritePem(block.label, *block.bytes);
  }
  if (pem.empty()) return InvalidField("ca_certificates", "holds no certificate in PEM");
  return pem;
}

absl::Status CheckKeySource(v1::RoleSpec& spec) {
  if (spec.jwks().size() > kLargestDocument || spec.ca_certificates().size() > kLargestDocument) {
    return InvalidField(spec.jwks().empty() ? "ca_certificates" : "jwks", "is over 256 KiB");
  }
  if (!spec.jwks().empty()) {
    if (!spec.ca_certificates().empty()) {
      return InvalidField("ca_certificates", "is for discovery, and so does not go with jwks");
    }
    const std::string text = NormalizeText(spec.jwks());
    const absl::Status read = jose::KeySet::Read(text).status();
    if (!read.ok()) return InvalidField("jwks", std::string(read.message()));
    spec.set_jwks(jose::ParseObject(text).dump());
    return absl::OkStatus();
  }
  const std::optional<Url> url = ParseUrl(spec.issuer());
  if (!url || !url->IsSecure() || url->rest.find('?') != std::string::npos ||
      url->rest.find("/.well-known/") != std::string::npos) {
    return InvalidField(
        "issuer",
        "must be the JWTs' iss, and an https URL without a query, unless jwks gives "
        "its keys. The CLI takes --jwks-file");
  }
  if (spec.ca_certificates().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(*spec.mutable_ca_certificates(), PlainCertificates(spec.ca_certificates()));
  return absl::OkStatus();
}

// Null if it is absent.
const Json& ClaimAt(const Json& claims, const Path& path) {
  static const Json absent;
  const Json* value = &claims;
  for (const std::string& step : path) {
    const auto member = value->find(step);
    if (member == value->end()) return absent;
    value = &*member;
  }
  return *value;
}

bool Matches(const v1::BoundClaim& claim, const Json& value) {
  const auto matches = [&](const Json& item) {
    if (!item.is_string() && !item.is_number_integer() && !item.is_boolean()) return false;
    const std::string text = item.is_string() ? item.get<std::string>() : item.dump();
    const auto starts = [&](const std::string& prefix) { return text.starts_with(prefix); };
    return std::ranges::count(claim.values(), text) > 0 ||
           std::ranges::any_of(claim.prefixes(), starts);
  };
  return value.is_array() ? std::any_of(value.begin(), value.end(), matches) : matches(value);
}

std::string Unwanted(const std::string& name, const Json& value) {
  if (value.is_null()) return "the JWT lacks the claim " + name;
  return absl::StrCat("the JWT's ", name, " is ", Excerpt(value), ", which the role does not take");
}

std::string UntimelyOf(const Json& claims, absl::Time now) {
  const double seconds = absl::ToDoubleSeconds(now - absl::UnixEpoch());
  const Json& expiry = ClaimAt(claims, {"exp"});
  if (!expiry.is_number()) return "the JWT has no expiry (exp)";
  if (expiry.get<double>() <= seconds) {
    const absl::Duration age = absl::Seconds(seconds - expiry.get<double>());
    return "the JWT expired " + absl::FormatDuration(absl::Ceil(age, absl::Seconds(1))) + " ago";
  }
  for (const char* name : {"nbf", "iat"}) {
    const Json& start = ClaimAt(claims, {name});
    if (start.is_null()) continue;
    if (!start.is_number() || start.get<double>() > seconds + absl::ToDoubleSeconds(kClockSkew)) {
      return absl::StrCat("the JWT's ", name, " is in the future; is a clock wrong?");
    }
  }
  return "";
}

}  // namespace

bool IsRoleName(std::string_view name) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
  };
  return !name.empty() && name.size() <= kLongestName && std::ranges::all_of(name, is_plain);
}

absl::StatusOr<v1::RoleSpec> CheckSpec(v1::RoleSpec spec) {
  RETURN_IF_ERROR(CheckText("issuer", spec.issuer()));
  RETURN_IF_ERROR(CheckText("audience", spec.audience()));
  RETURN_IF_ERROR(CheckClaims(spec));
  RETURN_IF_ERROR(CheckKeySource(spec));
  if (!spec.has_token_lifetime()) {
    spec.mutable_token_lifetime()->set_seconds(absl::ToInt64Seconds(kUsualLifetime));
  }
  const absl::StatusOr<absl::Duration> lifetime = ReadDuration("", spec.token_lifetime());
  if (!lifetime.ok() || *lifetime > kLongestLifetime) {
    return InvalidField("token_lifetime", "must be whole seconds, from 1 second to 12 hours");
  }
  return spec;
}

std::string MismatchOf(const v1::RoleSpec& spec, const Json& claims, absl::Time now) {
  if (const Json& issuer = ClaimAt(claims, {"iss"}); issuer != spec.issuer()) {
    return Unwanted("iss", issuer) + "; the role's issuer is " + Excerpt(spec.issuer());
  }
  const Json& audience = ClaimAt(claims, {"aud"});
  if (audience.is_array() ? std::count(audience.begin(), audience.end(), spec.audience()) == 0
                          : audience != spec.audience()) {
    return Unwanted("aud", audience);
  }
  if (std::string untimely = UntimelyOf(claims, now); !untimely.empty()) return untimely;
  for (const v1::BoundClaim& claim : spec.claims()) {
    const Json& value = ClaimAt(claims, PathOf(claim.name()));
    if (!Matches(claim, value)) return Unwanted(claim.name(), value);
  }
  const Json& subject = ClaimAt(claims, {"sub"});
  if (subject.is_null() ||
      (subject.is_string() && CheckLabel("", subject.get<std::string>(), kLongestSubject).ok())) {
    return "";
  }
  return "the JWT's sub is not one line of up to 512 bytes";
}

}  // namespace curvet::workloads
