// A workload's JWT, and its issuer's keys.
#include "absl/strings/ascii.h"
#include "access/workloads/spec.h"
#include "fuzz/fuzz.h"

namespace curvet::fuzz {
namespace {

enum WorkloadInput { kJwt, kJwtHeader, kJwtClaims, kJwks, kWorkloadInputs };

// The generators of P-256 and Ed25519, and a modulus that need only be long enough.
std::string SomeJwks() {
  return R"({"keys":[{"kty":"EC","crv":"P-256","kid":"a",)"
         R"("x":"axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY",)"
         R"("y":"T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU"},)"
         R"({"kty":"OKP","crv":"Ed25519","x":"WGZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmY"},)"
         R"({"kty":"RSA","use":"sig","e":"AQAB","n":")" +
         Base64Url("\xc1" + Fixed("modulus", 254) + "\x01") + "\"}]}";
}

constexpr std::string_view kSomeHeader = R"({"alg":"ES256","kid":"a"})";
constexpr std::string_view kSomeClaims =
    R"({"iss":"i","aud":["a"],"exp":2000,"nbf":1000,"sub":"s","k.io":{"ns":"prod:x"}})";

std::string JwtOf(std::string_view header, std::string_view claims) {
  return Base64Url(header) + "." + Base64Url(claims) + "." + Base64Url(Fixed("signature", 64));
}

bool RunWorkloads(std::string_view input) {
  const size_t kind = TakeChoice(input, kWorkloadInputs);
  if (kind == kJwks) {
    const absl::StatusOr<jose::KeySet> keys = jose::KeySet::Read(input);
    if (keys.ok()) REQUIRE(!keys->Signed(*jose::Jwt::Parse(JwtOf(kSomeHeader, kSomeClaims))));
    return keys.ok();
  }
  const absl::StatusOr<jose::Jwt> jwt =
      jose::Jwt::Parse(kind == kJwt         ? std::string(input)
                       : kind == kJwtHeader ? JwtOf(input, kSomeClaims)
                                            : JwtOf(kSomeHeader, input));
  if (!jwt.ok()) return false;
  static const jose::KeySet keys = *jose::KeySet::Read(SomeJwks());
  if (kind != kJwtClaims) REQUIRE(!keys.Signed(*jwt));

  v1::RoleSpec spec;
  spec.set_issuer("i");
  spec.set_audience("a");
  spec.add_claims()->set_name("/k.io/ns");
  spec.mutable_claims(0)->add_prefixes("prod:");
  const std::string mismatch =
      workloads::MismatchOf(spec, jwt->claims, absl::FromUnixSeconds(1500));
  REQUIRE(std::ranges::all_of(mismatch, absl::ascii_isprint));
  if (!mismatch.empty()) return false;
  REQUIRE(jwt->claims.at("iss") == "i" && jwt->claims.at("exp").get<double>() > 1500);
  REQUIRE(jwt->claims.at("k.io").at("ns").dump().find("\"prod:") != std::string::npos);
  return true;
}

Seeds WorkloadSeeds() {
  return {Seed({kJwt}, JwtOf(kSomeHeader, kSomeClaims)),
          Seed({kJwtHeader}, kSomeHeader),
          Seed({kJwtHeader}, R"({"alg":"PS256"})"),
          Seed({kJwtHeader}, R"({"alg":"EdDSA"})"),
          Seed({kJwtClaims}, kSomeClaims),
          Seed({kJwks}, SomeJwks())};
}

const Target workloads_target("workloads", 3000, WorkloadSeeds, RunWorkloads);

}  // namespace
}  // namespace curvet::fuzz
