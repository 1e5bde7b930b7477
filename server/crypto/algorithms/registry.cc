#include <map>

#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "base/text.h"
#include "crypto/algorithms/families.h"

namespace curvet {
namespace {

constexpr size_t kLongestName = 128;

struct Registry {
  Registry() {
    for (const Family& family : {
             AgreementFamily(),
             BlsFamily(),
             Curve9767Family(),
             Ed25519Family(),
             MapsFamily(),
             NistFamily(),
             OprfFamily(),
             RsaFamily(),
             Secp256k1Family(),
             SymmetricFamily(),
         }) {
      for (const Algorithm* algorithm : family.algorithms)
        algorithms[algorithm->name()] = algorithm;
      for (const Suite& suite : family.suites) suites[suite.name] = suite;
      for (const UniformFormat& format : family.formats) formats[format.name] = format;
    }
  }

  std::map<std::string_view, const Algorithm*> algorithms;
  std::map<std::string_view, Suite> suites;
  std::map<std::string_view, UniformFormat> formats;
};

const Registry& GetRegistry() {
  static const Registry registry;
  return registry;
}

template <typename Value>
absl::Status Unknown(std::string_view reason, std::string_view field, std::string_view given,
                     const std::map<std::string_view, Value>& known) {
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const auto& [name, value] : known) names.emplace_back(name);
  const std::string closest = given.size() > kLongestName ? "" : Closest(given, names);
  const std::string hint = closest.empty() ? "" : " is unknown; did you mean " + closest + "? It";
  return Error(absl::StatusCode::kInvalidArgument, reason,
               std::string(field) + hint + " must be one of: " + absl::StrJoin(names, ", "), field);
}

template <typename Value>
std::vector<Value> ValuesOf(const std::map<std::string_view, Value>& known) {
  std::vector<Value> values;
  values.reserve(known.size());
  for (const auto& [name, value] : known) values.push_back(value);
  return values;
}

}  // namespace

absl::StatusOr<const Algorithm*> FindAlgorithm(std::string_view name) {
  const auto& algorithms = GetRegistry().algorithms;
  const auto found = algorithms.find(name);
  if (found == algorithms.end()) return Unknown("UNKNOWN_ALGORITHM", "algorithm", name, algorithms);
  return found->second;
}

absl::StatusOr<const Suite*> FindSuite(std::string_view name) {
  const auto& suites = GetRegistry().suites;
  const auto found = suites.find(name);
  if (found == suites.end()) return Unknown("UNKNOWN_SUITE", "suite", name, suites);
  return &found->second;
}

absl::StatusOr<const UniformFormat*> FindUniformFormat(std::string_view name) {
  const auto& formats = GetRegistry().formats;
  const auto found = formats.find(name);
  if (found == formats.end()) return Unknown("UNKNOWN_FORMAT", "format", name, formats);
  return &found->second;
}

std::vector<const Algorithm*> AllAlgorithms() { return ValuesOf(GetRegistry().algorithms); }
std::vector<Suite> AllSuites() { return ValuesOf(GetRegistry().suites); }
std::vector<UniformFormat> AllUniformFormats() { return ValuesOf(GetRegistry().formats); }

absl::Status ExpectOk(curvet_status status) {
  return status == CURVET_OK ? absl::OkStatus() : absl::InternalError(curvet_status_text(status));
}

absl::Status WrongPurpose(const Algorithm& algorithm, std::string_view purpose) {
  return Error(absl::StatusCode::kFailedPrecondition, "WRONG_KEY_PURPOSE",
               std::string(algorithm.name()) + " is not for " + std::string(purpose));
}

absl::Status InvalidPrivateKey(std::string_view problem) {
  return Error(absl::StatusCode::kInvalidArgument, "INVALID_PRIVATE_KEY",
               "private_key " + std::string(problem), "private_key");
}

}  // namespace curvet
