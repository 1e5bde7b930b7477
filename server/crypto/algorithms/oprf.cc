// RFC 9497 on ristretto255. The stored private key is the scalar, in 32 little-endian bytes.
#include "crypto/algorithms/oprf.h"

#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "base/turn.h"
#include "crypto/algorithms/families.h"
#include "curvet/ristretto255.h"

namespace curvet {
namespace {

constexpr size_t kElementSize = CURVET_OPRF_ELEMENT_SIZE;

bool IsElement(std::string_view bytes) {
  curvet_ristretto255_point point;
  return bytes.size() == kElementSize && bytes.find_first_not_of('\0') != std::string_view::npos &&
         curvet_ristretto255_point_decode(&point, In(bytes)) == CURVET_OK;
}

absl::Status StatusOfEvaluation(curvet_status status) {
  if (status != CURVET_BAD_SCALAR) return ExpectOk(status);
  return InvalidField("info", "cancels the private key, so whoever chose it knows the key");
}

class OprfAlgorithm final : public Algorithm, OprfScheme {
 public:
  constexpr OprfAlgorithm(std::string_view name, curvet_oprf_mode mode)
      : OprfScheme(mode), name_(name) {}

  std::string_view name() const override { return name_; }
  const OprfScheme* oprf_scheme() const override { return this; }

  absl::StatusOr<KeyPair> Generate() const override {
    const Secret seed = RandomSecret(CURVET_OPRF_SEED_SIZE);
    Secret scalar(CURVET_OPRF_SCALAR_SIZE, '\0');
    RETURN_IF_ERROR(ExpectOk(curvet_oprf_derive_key(Out(scalar), mode_, In(seed), nullptr, 0)));
    return ImportRaw(scalar);
  }

  absl::StatusOr<KeyPair> ImportRaw(std::string_view scalar) const override {
    std::string public_key(kElementSize, '\0');
    if (scalar.size() != CURVET_OPRF_SCALAR_SIZE ||
        curvet_oprf_public_key(Out(public_key), In(scalar)) != CURVET_OK) {
      return InvalidPrivateKey(
          "must be 32 bytes: a little-endian integer that is not zero, and is below the group's "
          "order");
    }
    return KeyPair{Secret(scalar), public_key};
  }

 private:
  const std::string_view name_;
};

}  // namespace

absl::Status OprfScheme::CheckShape(std::string_view field, List items,
                                    std::string_view info) const {
  if (items.empty()) return InvalidField(field, "must not be empty");
  if (items.size() > CURVET_OPRF_MAX_BATCH) return InvalidField(field, "must be at most 65535");
  if (!info.empty() && mode_ != CURVET_OPRF_MODE_POPRF) {
    return InvalidField("info", "is only for ristretto255-poprf");
  }
  if (info.size() > CURVET_OPRF_MAX_INPUT_SIZE) return InvalidField("info", "is over 65535 bytes");
  return absl::OkStatus();
}

absl::Status OprfScheme::CheckBlinded(List elements, std::string_view info) const {
  RETURN_IF_ERROR(CheckShape("blinded_elements", elements, info));
  for (size_t i = 0; i < elements.size(); i++) {
    if (IsElement(elements[i])) continue;
    return InvalidPoint("blinded_elements",
                        absl::StrCat("at index ", i, " is malformed or the identity"));
  }
  return absl::OkStatus();
}

absl::Status OprfScheme::CheckInputs(List inputs, std::string_view info) const {
  RETURN_IF_ERROR(CheckShape("inputs", inputs, info));
  for (size_t i = 0; i < inputs.size(); i++) {
    if (inputs[i].size() <= CURVET_OPRF_MAX_INPUT_SIZE) continue;
    return InvalidField("inputs", absl::StrCat("at index ", i, " is over 65535 bytes"));
  }
  return absl::OkStatus();
}

absl::StatusOr<OprfResults> OprfScheme::BlindEvaluate(std::string_view private_key, List elements,
                                                      std::string_view info) const {
  std::string blinded;
  for (std::string_view element : elements) blinded += element;
  std::string evaluated(blinded.size(), '\0');
  OprfResults results;
  if (mode_ != CURVET_OPRF_MODE_OPRF) results.proof.resize(CURVET_OPRF_PROOF_SIZE);
  const Secret random = RandomSecret(CURVET_OPRF_RANDOM_SIZE);
  RETURN_IF_ERROR(StatusOfEvaluation(
      curvet_oprf_blind_evaluate(Out(evaluated), Out(results.proof), mode_, In(private_key),
                                 In(blinded), elements.size(), In(info), info.size(), In(random))));
  for (size_t at = 0; at < evaluated.size(); at += kElementSize) {
    results.items.push_back(evaluated.substr(at, kElementSize));
  }
  return results;
}

absl::StatusOr<OprfResults> OprfScheme::Evaluate(std::string_view private_key, List inputs,
                                                 std::string_view info) const {
  OprfResults results;
  for (std::string_view input : inputs) {
    if (results.items.size() % 128 == 127) RETURN_IF_ERROR(CheckStillWanted());
    std::string& output = results.items.emplace_back(CURVET_OPRF_OUTPUT_SIZE, '\0');
    RETURN_IF_ERROR(StatusOfEvaluation(curvet_oprf_evaluate(
        Out(output), mode_, In(private_key), In(input), input.size(), In(info), info.size())));
  }
  return results;
}

Family OprfFamily() {
  static constexpr OprfAlgorithm kOprf("ristretto255-oprf", CURVET_OPRF_MODE_OPRF);
  static constexpr OprfAlgorithm kVoprf("ristretto255-voprf", CURVET_OPRF_MODE_VOPRF);
  static constexpr OprfAlgorithm kPoprf("ristretto255-poprf", CURVET_OPRF_MODE_POPRF);
  return {.algorithms = {&kOprf, &kVoprf, &kPoprf}};
}

}  // namespace curvet
