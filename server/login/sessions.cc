#include "login/sessions.h"

#include <sodium.h>

#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "base/log.h"
#include "store/service_keys.h"

namespace curvet {
namespace {

// The key's thumbprint (RFC 7638): the hash of its required members, in order.
std::string KeyId(const std::string& encoded_public_key) {
  const std::string members =
      absl::StrFormat(R"({"crv":"Ed25519","kty":"OKP","x":"%s"})", encoded_public_key);
  std::string hash(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(Out(hash), In(members), members.size());
  return Base64Url(hash);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Sessions>> Sessions::Open(store::Store& store,
                                                         const Config& config) {
  ASSIGN_OR_RETURN(const store::ServiceKeys seeds,
                   store::LoadServiceKeys(store, store::kJwtKeyPurpose,
                                          [] { return RandomSecret(crypto_sign_SEEDBYTES); }));
  std::unique_ptr<Sessions> sessions(new Sessions);
  sessions->signing_key_.resize(crypto_sign_SECRETKEYBYTES);
  std::vector<std::string> keys;
  std::string key_id;
  for (const auto& [version, seed] : seeds) {  // the last one signs
    std::string public_key(crypto_sign_PUBLICKEYBYTES, '\0');
    crypto_sign_seed_keypair(Out(public_key), Out(sessions->signing_key_), In(seed));
    const std::string x = Base64Url(public_key);
    key_id = KeyId(x);
    keys.push_back(absl::StrFormat(
        R"({"kty":"OKP","crv":"Ed25519","alg":"EdDSA","use":"sig","kid":"%s","x":"%s"})", key_id,
        x));
  }
  sessions->jwks_ = absl::StrFormat(R"({"keys":[%s]})", absl::StrJoin(keys, ","));
  sessions->encoded_header_ =
      Base64Url(absl::StrFormat(R"({"alg":"EdDSA","typ":"JWT","kid":"%s"})", key_id));
  sessions->fixed_claims_ = absl::StrFormat(R"("iss":%s,"aud":%s)", JsonString(config.token_issuer),
                                            JsonString(config.token_audience));
  sessions->lifetime_ = absl::FromChrono(config.limits.login_token_lifetime);
  return sessions;
}

Session Sessions::Issue(std::string_view subject, std::initializer_list<std::string_view> methods,
                        absl::Time now, std::string_view device_id) const {
  const int64_t issued = absl::ToUnixSeconds(now);
  const int64_t expires = absl::ToUnixSeconds(now + lifetime_);
  const std::string amr = absl::StrJoin(
      methods, ",", [](std::string* out, std::string_view method) { *out += JsonString(method); });
  const std::string device = device_id.empty() ? "" : R"(,"device_id":)" + JsonString(device_id);
  const std::string claims = absl::StrFormat(
      R"({%s,"sub":%s,"iat":%d,"exp":%d,"jti":"%s","amr":[%s]%s})", fixed_claims_,
      JsonString(subject), issued, expires, Base64Url(RandomBytes(16)), amr, device);

  const std::string signed_part = encoded_header_ + "." + Base64Url(claims);
  std::string signature(crypto_sign_BYTES, '\0');
  crypto_sign_detached(Out(signature), nullptr, In(signed_part), signed_part.size(),
                       In(signing_key_));
  return {signed_part + "." + Base64Url(signature), absl::FromUnixSeconds(expires)};
}

std::string NewSubject() {
  std::string bytes = RandomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;  // version 4 (RFC 9562)
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  std::string text = absl::BytesToHexString(bytes);
  for (const size_t position : {8, 13, 18, 23}) text.insert(position, "-");
  return text;
}

}  // namespace curvet
