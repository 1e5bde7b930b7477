// Schnorr signatures on Curve9767, over SHA3-256 as in Pornin's paper.
// The stored private key is the seed.
#include "curvet/curve9767.h"

#include <array>
#include <cstring>
#include <map>
#include <optional>

#include "crypto/algorithms/families.h"
#include "curvet/sha3.h"

namespace curvet {
namespace {

constexpr const char* kHashOid = CURVET_CURVE9767_OID_SHA3_256;
using Digest = std::array<uint8_t, CURVET_SHA3_256_SIZE>;

Digest DigestOf(SignatureInput input) {
  Digest digest;
  if (input.is_digest) {
    std::memcpy(digest.data(), input.bytes.data(), digest.size());
  } else {
    curvet_sha3_256(digest.data(), In(input.bytes), input.bytes.size());
  }
  return digest;
}

void AppendDigest(std::string& digests, SignatureInput input) {
  const Digest digest = DigestOf(input);
  digests.append(digest.begin(), digest.end());
}

Verdict VerdictOf(curvet_status status) {
  if (status == CURVET_OK) return Verdict::kValid;
  return status == CURVET_BAD_POINT ? Verdict::kInvalidPublicKey : Verdict::kMismatch;
}

class SchnorrSigner final : public Signer {
 public:
  explicit SchnorrSigner(std::string_view seed) {
    curvet_curve9767_keygen(&key_, public_key_.data(), In(seed), seed.size());
  }
  ~SchnorrSigner() override { curvet_wipe(&key_, sizeof key_); }

  std::string public_key() const { return {public_key_.begin(), public_key_.end()}; }

  absl::StatusOr<std::string> Sign(SignatureInput input) const override {
    const Digest digest = DigestOf(input);
    std::string signature(CURVET_CURVE9767_SIGNATURE_SIZE, '\0');
    curvet_curve9767_sign(Out(signature), &key_, kHashOid, digest.data(), digest.size());
    return signature;
  }

  std::vector<absl::StatusOr<std::string>> SignBatch(
      std::span<const SignatureInput> inputs) const override {
    constexpr size_t kSize = CURVET_CURVE9767_SIGNATURE_SIZE;
    std::string digests;
    for (const SignatureInput& input : inputs) AppendDigest(digests, input);
    std::string joined(inputs.size() * kSize, '\0');
    curvet_curve9767_sign_batch(Out(joined), &key_, kHashOid, In(digests), sizeof(Digest),
                                inputs.size());
    return SplitSignatures(joined, kSize);
  }

 private:
  curvet_curve9767_private_key key_;
  std::array<uint8_t, CURVET_CURVE9767_POINT_SIZE> public_key_;
};

class SchnorrVerifier final : public Verifier {
 public:
  explicit SchnorrVerifier(std::string_view public_key) : key_(public_key) {}

  const std::string& key() const { return key_; }
  const curvet_curve9767_pinned_key* table() const { return table_.get(); }

  bool Pin() {
    table_ = std::make_unique<curvet_curve9767_pinned_key>();
    return key_.size() == CURVET_CURVE9767_POINT_SIZE &&
           curvet_curve9767_pin_vartime(table_.get(), In(key_)) == CURVET_OK;
  }

  std::optional<Verdict> CheckSizes(std::string_view signature) const {
    if (key_.size() != CURVET_CURVE9767_POINT_SIZE) return Verdict::kInvalidPublicKey;
    if (signature.size() != CURVET_CURVE9767_SIGNATURE_SIZE) return Verdict::kMalformedSignature;
    return std::nullopt;
  }

  Verdict Verify(SignatureInput input, std::string_view signature) const override {
    if (const auto refusal = CheckSizes(signature)) return *refusal;
    const Digest digest = DigestOf(input);
    if (table_) {
      return VerdictOf(curvet_curve9767_verify_pinned_vartime(In(signature), table(), kHashOid,
                                                              digest.data(), digest.size()));
    }
    return VerdictOf(curvet_curve9767_verify_vartime(In(signature), In(key_), kHashOid,
                                                     digest.data(), digest.size()));
  }

 private:
  const std::string key_;
  std::unique_ptr<curvet_curve9767_pinned_key> table_;
};

// Items that can share the vector lanes, with their parts laid end to end.
struct Lanes {
  std::vector<size_t> positions;  // in the batch
  std::string signatures, keys, digests;

  // With a `table`, it is that of every key.
  void Verify(std::span<Verdict> verdicts, const curvet_curve9767_pinned_key* table) const {
    std::vector<curvet_status> results(positions.size());
    if (table != nullptr) {
      curvet_curve9767_verify_pinned_batch_vartime(results.data(), In(signatures), table, kHashOid,
                                                   In(digests), sizeof(Digest), results.size());
    } else {
      curvet_curve9767_verify_batch_vartime(results.data(), In(signatures), In(keys), kHashOid,
                                            In(digests), sizeof(Digest), results.size());
    }
    for (size_t i = 0; i < results.size(); i++) verdicts[positions[i]] = VerdictOf(results[i]);
  }
};

class Schnorr final : public Algorithm, SignatureScheme {
 public:
  std::string_view name() const override { return "curve9767-schnorr"; }
  const SignatureScheme* signature_scheme() const override { return this; }
  size_t digest_size() const override { return CURVET_SHA3_256_SIZE; }
  bool signs_instantly() const override { return true; }

  absl::StatusOr<KeyPair> Generate() const override {
    return ImportRaw(RandomSecret(CURVET_CURVE9767_SEED_SIZE));
  }

  absl::StatusOr<KeyPair> ImportRaw(std::string_view seed) const override {
    if (seed.size() != CURVET_CURVE9767_SEED_SIZE) {
      return InvalidPrivateKey("must be the 32-byte seed");
    }
    return KeyPair{Secret(seed), SchnorrSigner(seed).public_key()};
  }

  absl::StatusOr<std::unique_ptr<const Signer>> NewSigner(std::string_view seed) const override {
    return std::make_unique<SchnorrSigner>(seed);
  }

  std::unique_ptr<const Verifier> NewVerifier(std::string_view public_key) const override {
    return std::make_unique<SchnorrVerifier>(public_key);
  }

  std::unique_ptr<const Verifier> NewTableVerifier(std::string_view public_key) const override {
    auto verifier = std::make_unique<SchnorrVerifier>(public_key);
    if (!verifier->Pin()) return nullptr;
    return verifier;
  }

  std::vector<Verdict> VerifyBatch(std::span<const SignedInput> items) const override {
    std::vector<Verdict> verdicts(items.size(), Verdict::kMismatch);
    std::map<const curvet_curve9767_pinned_key*, Lanes> by_table;
    for (size_t i = 0; i < items.size(); i++) {
      const auto& verifier = static_cast<const SchnorrVerifier&>(*items[i].verifier);
      if (const auto refusal = verifier.CheckSizes(items[i].signature)) {
        verdicts[i] = *refusal;
        continue;
      }
      Lanes& lanes = by_table[verifier.table()];
      lanes.positions.push_back(i);
      lanes.signatures += items[i].signature;
      lanes.keys += verifier.key();
      AppendDigest(lanes.digests, items[i].input);
    }
    for (const auto& [table, lanes] : by_table) lanes.Verify(verdicts, table);
    return verdicts;
  }
};

}  // namespace

Family Curve9767Family() {
  static constexpr Schnorr kSchnorr;
  return {.algorithms = {&kSchnorr}};
}

}  // namespace curvet
