// JSON Web Tokens (RFC 7519) under stored keys.
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "base/label.h"
#include "base/text.h"
#include "crypto/algorithms/sha2.h"
#include "keys/signing/purposes.h"
#include "keys/signing/signatures.h"

namespace curvet {
namespace {

using nlohmann::json;

// The end of the year 9999, which some give for "never". As milliseconds it is in 1978.
constexpr double kLatestTime = 253'402'300'800;

absl::Status CheckTime(const std::string& name, const json& value) {
  const std::string needed = "must give " + name + " as a number of seconds since 1970";
  if (!value.is_number()) return InvalidField("claims", needed);
  if (value.get<double>() <= kLatestTime) return absl::OkStatus();
  return InvalidField("claims", needed + ", not of milliseconds: " + value.dump() +
                                    " seconds is after the year 9999");
}

// Refuses what verifiers would reject, or could read in two ways.
absl::Status CheckClaims(std::string_view claims, const Limits& limits) {
  // Base64 makes the signed text a third longer.
  RETURN_IF_ERROR(
      CheckLimit("claims", claims.size() / 3 * 4, "message_bytes", limits.message_bytes));
  absl::Status problem;
  std::set<std::string> names;
  std::string name;
  const auto check = [&](int depth, json::parse_event_t event, json& value) {
    if (problem.ok()) problem = CheckLimit("claims", depth, "json_depth", limits.json_depth);
    if (!problem.ok() || depth != 1) return problem.ok();
    if (event == json::parse_event_t::key) {
      name = value.get<std::string>();
      if (!names.insert(name).second) problem = InvalidField("claims", "names a claim twice");
    } else if (name == "exp" || name == "nbf" || name == "iat") {
      problem = CheckTime(name, value);
    }
    return problem.ok();
  };
  // The parser would skip a byte order mark, and stop at a zero byte.
  if (!Trim(claims).starts_with('{') || claims.find('\0') != std::string_view::npos) {
    return InvalidField("claims", "must be a JSON object");
  }
  try {
    std::ignore = json::parse(claims, check);
  } catch (const json::parse_error& error) {
    problem.Update(InvalidField("claims", absl::StrCat("is not valid JSON at byte ", error.byte)));
  } catch (const json::out_of_range&) {
    problem.Update(InvalidField("claims", "has a number that is too large"));
  }
  return problem;
}

// The options that make a signature of that `alg`.
absl::StatusOr<SignatureInput> OptionsFor(const SignatureScheme& scheme, std::string_view alg) {
  SignatureInput options{.bytes = {}, .format = SignatureFormat::kJws};
  if (!scheme.ChoosesPadding()) {
    if (alg == scheme.jws_name()) return options;
    return InvalidField("alg", "must be " + std::string(scheme.jws_name()) + " for this key");
  }
  const std::string_view family = alg.substr(0, 2);
  options.padding = family == "PS" ? RsaPadding::kPss : RsaPadding::kPkcs1;
  options.hash_size = Sha2SizeNamed(std::string("sha").append(alg.substr(family.size())));
  if ((family == "PS" || family == "RS") && IsSha2Size(options.hash_size)) return options;
  return InvalidField("alg", "must be RS256, RS384, RS512, PS256, PS384 or PS512 for this key");
}

}  // namespace

absl::StatusOr<Signature> Signatures::SignJwt(const Caller& caller, const JwtOrder& order) {
  ASSIGN_OR_RETURN(const auto key, keys_.Use<SigningJwts>(caller, {order.key, order.key_version}));
  RETURN_IF_ERROR(CheckLabel("key_id", order.key_id, limits_.name_bytes));
  RETURN_IF_ERROR(CheckLabel("type", order.type, limits_.name_bytes));
  RETURN_IF_ERROR(CheckClaims(order.claims, limits_));

  const std::string_view alg = order.alg.empty() ? key.scheme().jws_name() : order.alg;
  ASSIGN_OR_RETURN(SignatureInput input, OptionsFor(key.scheme(), alg));
  const uint32_t version = key.version->number();
  const std::string usual_id = std::string(order.key) + ":" + std::to_string(version);
  const nlohmann::ordered_json header = {{"alg", alg},
                                         {"typ", order.type.empty() ? "JWT" : order.type},
                                         {"kid", order.key_id.empty() ? usual_id : order.key_id}};
  const std::string signed_part = Base64Url(header.dump()) + "." + Base64Url(order.claims);
  input.bytes = signed_part;
  // By number, so that a rotation meanwhile cannot make the header name another version.
  const KeyUse use{order.key, version, input, order.claims};
  ASSIGN_OR_RETURN(auto signatures, Sign(caller, {&use, 1}));
  ASSIGN_OR_RETURN(const Signature signature, std::move(signatures.front()));
  return Signature{signed_part + "." + Base64Url(signature.bytes), version};
}

}  // namespace curvet
