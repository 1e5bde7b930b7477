// What the tests of BLS12-381 share: its numbers, and its C functions in a form fit for loops.
#pragma once

#include <gtest/gtest.h>

#include "curvet/bls.h"
#include "support/integers.h"

extern "C" {
#include "bls12_381/pairing.h"
}

namespace curvet::test {

inline const mpz_class kZ("-d201000000010000", 16);
inline const mpz_class kOrder = kZ * kZ * (kZ * kZ - 1) + 1;
inline const mpz_class kG1Cofactor = (kZ - 1) * (kZ - 1) / 3;
inline const mpz_class kP = kG1Cofactor * kOrder + kZ;
inline const mpz_class kG2Cofactor(
    "5d543a95414e7f1091d50792876a202cd91de4547085abaa68a205b2e5a7ddfa628f1cb4d9e82ef21537e293a6691a"
    "e"
    "1616ec6e786f0c70cf1c38e31c7238e5",
    16);

inline mpz_class Mod(const mpz_class& x, const mpz_class& m) { return (x % m + m) % m; }

inline Bytes BigEndian(const mpz_class& x, size_t size) {
  Bytes bytes = ToBytes(x);
  bytes.insert(bytes.begin(), size - bytes.size(), 0);
  return bytes;
}

inline Bytes Join(Bytes first, const Bytes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Bytes EncodedIdentity(const group& g) { return Join({0xC0}, Bytes(g.encoded_size - 1)); }

// Any point of either curve, in the subgroup or not.
class CurvePoint {
 public:
  CurvePoint(const group& g, const Bytes& encoded) : group_(&g) {
    on_curve_ = g.decompress(&point_, encoded.data()) != 0;
  }

  // A point of order 3 on the curve of G1, or of order 13 on that of G2.
  static CurvePoint OfSmallOrder(const group& g) {
    const mpz_class k = &g == &g1_group ? mpz_class(kG1Cofactor / 3) : kG2Cofactor / 169;
    for (uint8_t x = 1;; x++) {
      const CurvePoint point(g, Join(Join({0x80}, Bytes(g.encoded_size - 2)), {x}));
      const CurvePoint small = point * (k * kOrder);
      if (point.on_curve_ && !g.is_identity(&small.point_)) return small;
    }
  }

  CurvePoint operator+(CurvePoint other) const {
    group_->add(&other.point_, &point_, &other.point_);
    return other;
  }

  // Without endomorphisms.
  CurvePoint operator*(const mpz_class& k) const {
    CurvePoint r = *this;
    const size_t bits = BitLength(k) + 1;
    group_->mul_vartime(&r.point_, &point_, ToLimbs(k, bits).data(), bits);
    return r;
  }

  Bytes Encode() const {
    Bytes bytes(group_->encoded_size);
    group_->compress(bytes.data(), &point_);
    return bytes;
  }

  const g2& AsG2() const { return point_; }

 private:
  const group* group_;
  g2 point_{};  // or a g1
  bool on_curve_;
};

inline Bytes Negated(Bytes point) {
  point[0] ^= 0x20;
  return point;
}

#define CURVET_TEST_GROUP(Name, g)                                                          \
  struct Name {                                                                             \
    using Point = curvet_bls12_381_##g;                                                     \
    static const group& Curve() { return g##_group; }                                       \
    static constexpr size_t kSize = sizeof(Point) / 3;                                      \
    static constexpr auto generator = curvet_bls12_381_##g##_generator;                     \
    static constexpr auto decode = curvet_bls12_381_##g##_decode;                           \
    static constexpr auto decode_or_identity = curvet_bls12_381_##g##_decode_or_identity;   \
    static constexpr auto encode = curvet_bls12_381_##g##_encode;                           \
    static constexpr auto encode_uncompressed = curvet_bls12_381_##g##_encode_uncompressed; \
    static constexpr auto is_identity = curvet_bls12_381_##g##_is_identity;                 \
    static constexpr auto equal = curvet_bls12_381_##g##_equal;                             \
    static constexpr auto add = curvet_bls12_381_##g##_add;                                 \
    static constexpr auto neg = curvet_bls12_381_##g##_neg;                                 \
    static constexpr auto mul = curvet_bls12_381_##g##_mul;                                 \
    static constexpr auto multi_mul = curvet_bls12_381_##g##_multi_mul_vartime;             \
    static constexpr auto scratch_size = curvet_bls12_381_##g##_multi_mul_scratch_size;     \
    static constexpr auto hash_to_curve = curvet_bls12_381_##g##_hash_to_curve;             \
    static constexpr auto encode_to_curve = curvet_bls12_381_##g##_encode_to_curve;         \
  }
CURVET_TEST_GROUP(G1, g1);
CURVET_TEST_GROUP(G2, g2);

template <typename G>
Bytes Uncompressed(const typename G::Point& point) {
  Bytes bytes(2 * G::kSize);
  G::encode_uncompressed(bytes.data(), &point);
  return bytes;
}

using List = std::vector<Bytes>;

inline curvet_bls_bytes View(const Bytes& bytes) { return {bytes.data(), bytes.size()}; }

inline std::vector<curvet_bls_bytes> Views(const List& list) {
  std::vector<curvet_bls_bytes> views;
  views.reserve(list.size());
  for (const Bytes& bytes : list) views.push_back(View(bytes));
  return views;
}

struct Signer {
  Signer(curvet_bls_variant variant, const Bytes& secret)
      : public_key(curvet_bls_public_key_size(variant)),
        status(curvet_bls_import(&key, public_key.data(), variant, secret.data())) {}

  Bytes Sign(const curvet_bls_suite& suite, const Bytes& message) const {
    Bytes signature(curvet_bls_signature_size(suite.variant));
    EXPECT_EQ(curvet_bls_sign(signature.data(), &suite, &key, message.data(), message.size()),
              CURVET_OK);
    return signature;
  }

  curvet_bls_private_key key;
  Bytes public_key;
  curvet_status status;
};

// Verifies with a key as bytes and as a prepared key, and expects one answer.
inline curvet_status Verify(const curvet_bls_suite& suite, const Bytes& key, const Bytes& message,
                            const Bytes& signature) {
  curvet_bls_prepared_key prepared;
  curvet_status status = curvet_bls_prepare_vartime(&prepared, suite.variant, View(key));
  EXPECT_EQ(status, curvet_bls_check_public_key_vartime(suite.variant, View(key)));
  if (status == CURVET_OK) {
    status = curvet_bls_verify_prepared_vartime(&suite, &prepared, View(message), View(signature));
  }
  EXPECT_EQ(status, curvet_bls_verify_vartime(&suite, View(key), View(message), View(signature)));
  return status;
}

inline curvet_status AggregateVerify(const curvet_bls_suite& suite, const List& keys,
                                     const List& messages, const Bytes& signature) {
  return curvet_bls_aggregate_verify_vartime(&suite, Views(keys).data(), Views(messages).data(),
                                             keys.size(), View(signature));
}

inline curvet_status FastAggregateVerify(const curvet_bls_suite& suite, const List& keys,
                                         const Bytes& message, const Bytes& signature) {
  return curvet_bls_fast_aggregate_verify_vartime(&suite, Views(keys).data(), keys.size(),
                                                  View(message), View(signature));
}

struct Sum {
  curvet_status status;
  size_t culprit = SIZE_MAX;
  Bytes bytes;
};

inline Sum AddSignatures(curvet_bls_variant variant, const List& list) {
  Sum sum{.status = CURVET_OK, .bytes = Bytes(curvet_bls_signature_size(variant))};
  sum.status = curvet_bls_aggregate_signatures_vartime(sum.bytes.data(), &sum.culprit, variant,
                                                       Views(list).data(), list.size());
  return sum;
}

using Statuses = std::vector<curvet_status>;

// Gives each item's result. The scratch memory is misaligned, and no larger than asked for.
inline Statuses VerifyBatch(const curvet_bls_suite& suite, const List& keys, const List& messages,
                            const List& signatures, size_t prepared_keys = 0) {
  std::vector<curvet_bls_prepared_key> prepared(prepared_keys);
  std::vector<curvet_bls_batch_item> items;
  for (size_t i = 0; i < keys.size(); i++) {
    items.push_back({nullptr, View(keys[i]), View(messages[i]), View(signatures[i])});
    if (i >= prepared_keys) continue;
    EXPECT_EQ(curvet_bls_prepare_vartime(&prepared[i], suite.variant, View(keys[i])), CURVET_OK);
    items[i].prepared = &prepared[i];
    items[i].public_key = {};
  }
  Statuses results(items.size());
  Bytes scratch(1 + curvet_bls_batch_scratch_size(items.size()));
  const curvet_status status =
      curvet_bls_verify_batch_vartime(results.data(), &suite, items.data(), items.size(),
                                      Random(items.size()).Take(CURVET_BLS_BATCH_SEED_SIZE).data(),
                                      &scratch[1], scratch.size() - 1);
  EXPECT_EQ(status == CURVET_OK, !items.empty() && results == Statuses(items.size(), CURVET_OK));
  return results;
}

}  // namespace curvet::test
