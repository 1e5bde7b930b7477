#include "keys/signing/signatures.h"

#include <map>

#include "base/errors.h"
#include "base/turn.h"
#include "crypto/algorithms/bls.h"
#include "crypto/algorithms/key_files.h"
#include "crypto/algorithms/taproot.h"
#include "keys/signing/purposes.h"

namespace curvet {
namespace {

struct ProvingPossession {
  using Scheme = BlsScheme;
  static constexpr std::string_view kName = "proofs of possession";
  static const Scheme* Of(const Algorithm& algorithm) { return algorithm.bls_scheme(); }
};

absl::Status MissingInput() {
  return InvalidField("message", "or digest is required; a message may be empty");
}

std::vector<absl::StatusOr<std::string>> SignAll(const CachedVersion& version,
                                                 std::span<const SignatureInput> inputs) {
  const absl::StatusOr<const Signer*> signer = version.signer();
  if (signer.ok()) return (*signer)->SignBatch(inputs);
  return std::vector<absl::StatusOr<std::string>>(inputs.size(), signer.status());
}

SignedMessage MessageOf(const KeyUse& use) {
  if (!use.claims.empty()) return {use.claims, SignedMessage::kClaims};
  return {use.input->bytes, use.input->is_digest ? SignedMessage::kDigest : SignedMessage::kWhole};
}

bool UsesPss(const SignatureScheme& scheme, const SignatureInput& input) {
  return scheme.HasPadding(RsaPadding::kPss) && input.padding != RsaPadding::kPkcs1;
}

absl::Status CheckOptions(const Algorithm& algorithm, const SignatureInput& input) {
  const SignatureScheme& scheme = *algorithm.signature_scheme();
  const auto lacks = [&](std::string_view field, const char* others) {
    return InvalidField(field,
                        "is not one that " + std::string(algorithm.name()) + " takes; " + others);
  };
  if (!scheme.HasFormat(input.format)) {
    return InvalidField("format",
                        "must be empty, or for ECDSA der, compact or (on secp256k1) recoverable");
  }
  if (input.hash_size != 0 && !scheme.HasHash(input.hash_size)) {
    return lacks("hash", "rsa-2048 and the like, P-256 and P-384 take sha256, sha384 or sha512");
  }
  if (input.padding != RsaPadding::kDefault && !scheme.HasPadding(input.padding)) {
    return lacks("padding", "rsa-2048 and the like take pss or pkcs1");
  }
  if (input.pss_salt_size.value_or(kAnySalt) != kAnySalt && !UsesPss(scheme, input)) {
    return InvalidField("salt_length", "is only for RSA-PSS");
  }
  return input.merkle_root ? CheckMerkleRoot(algorithm, *input.merkle_root) : absl::OkStatus();
}

// Empty unless the signature is right but for a form that the caller may allow. OpenSSL and Vault
// make both such forms by default.
std::string OptionThatAccepts(const SignatureScheme& scheme, const SignedInput& item,
                              Verdict verdict) {
  if (verdict == Verdict::kHighS) return "the signature is right but has high S; see allow_high_s";
  const bool is_pss = UsesPss(scheme, item.input);
  if (verdict != Verdict::kMismatch || !is_pss || item.input.pss_salt_size) return "";
  SignatureInput any_salt = item.input;
  any_salt.pss_salt_size = kAnySalt;
  if (item.verifier->Verify(any_salt, item.signature) != Verdict::kValid) return "";
  return "the signature is right but its salt is not as long as the digest; see any_salt_length";
}

}  // namespace

absl::Status Signatures::CheckInput(const Algorithm& algorithm,
                                    std::optional<SignatureInput> input) const {
  if (algorithm.signature_scheme() == nullptr) return WrongPurpose(algorithm, Signing::kName);
  const SignatureScheme& scheme = *algorithm.signature_scheme();
  if (!input) return MissingInput();
  RETURN_IF_ERROR(CheckOptions(algorithm, *input));
  if (!input->is_digest) {
    const absl::Status size =
        CheckLimit("message", input->bytes.size(), "message_bytes", limits_.message_bytes);
    if (size.ok()) return absl::OkStatus();
    return Error(size.code(), ReasonOf(size),
                 std::string(size.message()) +
                     "; the RSA and ECDSA algorithms and curve9767-schnorr take a digest, and so "
                     "a message of any size",
                 "message");
  }
  const size_t digest_size = scheme.DigestSizeFor(*input);
  if (digest_size == 0) {
    return InvalidField("digest", "is not taken by this algorithm; send the message");
  }
  if (input->bytes.size() != digest_size) {
    // The CLI learns from the last word how to hash a file.
    return InvalidField("digest", "must have " + std::to_string(digest_size) + " bytes for " +
                                      std::string(algorithm.name()));
  }
  return absl::OkStatus();
}

absl::StatusOr<FoundKey> Signatures::Find(const Caller& caller, const KeyUse& use) {
  if (!use.key.empty() && !use.input) return MissingInput();
  ASSIGN_OR_RETURN(FoundKey found, keys_.Use<Signing>(caller, {use.key, use.key_version}));
  RETURN_IF_ERROR(CheckInput(*found.key->algorithm, use.input));
  return found;
}

absl::StatusOr<std::vector<absl::StatusOr<Signature>>> Signatures::Sign(
    const Caller& caller, std::span<const KeyUse> items) {
  std::vector<FoundKey> keys;  // one for each run of items that name the same
  keys.reserve(items.size());  // so that `found` may point into it
  const KeyUse* named = nullptr;
  const auto find = [&](const KeyUse& item) -> absl::StatusOr<const FoundKey*> {
    if (named != nullptr && named->key == item.key && named->key_version == item.key_version) {
      RETURN_IF_ERROR(CheckInput(*keys.back().key->algorithm, item.input));
      return &keys.back();
    }
    ASSIGN_OR_RETURN(FoundKey key, Find(caller, item));
    RETURN_IF_ERROR(key.CheckActive());
    if (!key.key->algorithm->signature_scheme()->signs_instantly())
      RETURN_IF_ERROR(BeforeComputing());
    named = &item;
    return &keys.emplace_back(std::move(key));
  };
  std::vector<absl::StatusOr<const FoundKey*>> found;
  found.reserve(items.size());
  for (const KeyUse& item : items) {
    if (!found.emplace_back(find(item)).ok()) RETURN_IF_ERROR(BeforeSideEffects());
  }

  std::vector<absl::StatusOr<Signature>> results;
  results.reserve(items.size());  // so that `usages` may point into it
  std::vector<Keys::Usage> usages;
  usages.reserve(items.size());
  std::vector<SignatureInput> inputs;
  inputs.reserve(items.size());
  while (results.size() < items.size()) {
    const size_t first = results.size();
    if (!found[first].ok()) {
      results.emplace_back(found[first].status());
      continue;
    }
    // Neighbours with one key go to its signer together.
    const FoundKey& key = **found[first];
    const CachedVersion* version = key.version;
    inputs.clear();
    for (size_t i = first; i < items.size() && found[i].ok() && (*found[i])->version == version;
         i++) {
      inputs.push_back(*items[i].input);
    }
    for (absl::StatusOr<std::string>& signature : SignAll(*version, inputs)) {
      if (!signature.ok()) {
        results.emplace_back(signature.status());
        continue;
      }
      results.emplace_back(Signature{*std::move(signature), version->number()});
      usages.push_back({key, results.back()->bytes, MessageOf(items[results.size() - 1])});
    }
  }
  RETURN_IF_ERROR(keys_.Log(caller, usages));
  return results;
}

absl::StatusOr<PossessionProof> Signatures::ProvePossession(const Caller& caller,
                                                            std::string_view name,
                                                            uint32_t key_version) {
  ASSIGN_OR_RETURN(const auto key, keys_.Use<ProvingPossession>(caller, {name, key_version}));
  ASSIGN_OR_RETURN(std::string proof, key.Apply(&BlsScheme::ProvePossession));
  RETURN_IF_ERROR(keys_.Log(caller, {key, proof}));
  return PossessionProof{std::move(proof), std::string(key.version->public_key()),
                         key.version->number()};
}

absl::StatusOr<Signatures::Attempt> Signatures::FirstAttempt(const Caller& caller,
                                                             const SignatureClaim& claim,
                                                             size_t index) {
  const KeyUse& use = claim.use;
  if (claim.algorithm.empty() && claim.public_key.empty()) {
    ASSIGN_OR_RETURN(const FoundKey found, Find(caller, use));
    return Attempt{index, found.key->algorithm->signature_scheme(), keys_.VerifierFor(found),
                   found};
  }
  if (!use.key.empty() || use.key_version != 0) {
    return InvalidField(use.key.empty() ? "key_version" : "key",
                        "may not be given with algorithm or public_key");
  }
  if (claim.public_key.empty()) return InvalidField("public_key", "is required without key");
  ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(claim.algorithm));
  RETURN_IF_ERROR(CheckInput(*algorithm, use.input));
  const SignatureScheme* scheme = algorithm->signature_scheme();
  RETURN_IF_ERROR(
      CheckLimit("public_key", claim.public_key.size(), "imported_key_bytes", max_key_bytes_));
  const auto public_key = ReadPublicKey(*algorithm, claim.public_key, "public_key");
  return Attempt{index, scheme, scheme->NewVerifier(public_key.value_or("")), {}, algorithm};
}

std::vector<absl::StatusOr<Verification>> Signatures::Verify(
    const Caller& caller, std::span<const SignatureClaim> claims) {
  std::vector<absl::StatusOr<Verification>> results(claims.size(), Verification{});
  std::map<const SignatureScheme*, std::vector<Attempt>> by_scheme;
  for (size_t i = 0; i < claims.size(); i++) {
    absl::StatusOr<Attempt> attempt = FirstAttempt(caller, claims[i], i);
    if (attempt.ok()) {
      by_scheme[attempt->scheme].push_back(*std::move(attempt));
    } else {
      results[i] = attempt.status();
    }
  }

  // Each round is one batch. What fails under one version of a key is in the next with another.
  for (auto& [scheme, attempts] : by_scheme) {
    for (uint32_t round = 0; !attempts.empty(); round++) {
      if (const absl::Status status = BeforeTryingVersion(round, max_versions_); !status.ok()) {
        for (const Attempt& attempt : attempts) results[attempt.claim] = status;
        break;
      }
      std::vector<SignedInput> items;
      items.reserve(attempts.size());
      for (const Attempt& attempt : attempts) {
        const SignatureClaim& claim = claims[attempt.claim];
        items.push_back({attempt.verifier.get(), *claim.use.input, claim.signature});
      }
      const std::vector<Verdict> verdicts = scheme->VerifyBatch(items);

      std::vector<Attempt> retries;
      for (size_t i = 0; i < attempts.size(); i++) {
        auto& [claim, unused, verifier, stored, given_for] = attempts[i];
        if (verdicts[i] == Verdict::kValid) {
          results[claim] = Verification{Verdict::kValid, stored.key ? stored.version->number() : 0};
          continue;
        }
        if (std::string option = OptionThatAccepts(*scheme, items[i], verdicts[i]);
            !option.empty()) {
          results[claim] = Verification{verdicts[i], 0, std::move(option)};
          continue;
        }
        if (round == 0) results[claim] = Verification{verdicts[i]};
        if (given_for != nullptr && verdicts[i] == Verdict::kInvalidPublicKey) {
          results[claim]->detail = WhyPublicKeyIsInvalid(*given_for, claims[claim].public_key);
        }
        if (!stored.key || claims[claim].use.key_version != 0) continue;
        stored.version = stored.NextVersion();
        if (stored.version == nullptr || results[claim]->verdict != Verdict::kMismatch) continue;
        verifier = keys_.VerifierFor(stored);
        retries.push_back(std::move(attempts[i]));
      }
      attempts = std::move(retries);
    }
  }
  return results;
}

absl::StatusOr<std::vector<MixUp>> Signatures::Explain(const Caller& caller,
                                                       const SignatureClaim& claim) {
  constexpr int kVersionsToTry = 4;
  const KeyUse& use = claim.use;
  if (use.key.empty()) {
    ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(claim.algorithm));
    return FindMixUps(*algorithm, claim.public_key, *use.input, claim.signature);
  }
  SignatureClaim any_version = claim;
  any_version.use.key_version = 0;
  const absl::StatusOr<Verification> other = Verify(caller, {&any_version, 1}).front();
  if (other.ok() && other->verdict == Verdict::kValid) {
    return std::vector<MixUp>{
        {"OTHER_KEY_VERSION", "it was signed by version " + std::to_string(other->key_version)}};
  }
  ASSIGN_OR_RETURN(FoundKey found, Find(caller, use));
  std::vector<MixUp> mix_ups;
  for (int i = 0; i < kVersionsToTry && found.version != nullptr && mix_ups.empty(); i++) {
    mix_ups =
        FindMixUps(*found.key->algorithm, found.version->public_key(), *use.input, claim.signature);
    found.version = use.key_version == 0 ? found.NextVersion() : nullptr;
  }
  return mix_ups;
}

}  // namespace curvet
