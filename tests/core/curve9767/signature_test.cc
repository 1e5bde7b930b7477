#include <set>

#include "curve9767/api.h"
#include "curvet/sha3.h"

namespace curvet::test {
namespace {

Bytes Join(std::initializer_list<Bytes> parts) {
  Bytes joined;
  for (const Bytes& part : parts) joined.insert(joined.end(), part.begin(), part.end());
  return joined;
}

// Signs under secret `s` with any nonce, which an honest signer cannot choose.
Bytes SignWithNonce(const mpz_class& s, const mpz_class& k, const Bytes& digest) {
  const Bytes commitment = Encode(MultiplyGenerator(ToScalar(k)));
  const Bytes input =
      Join({FromText("curve9767-sign-e:"), commitment, Encode(MultiplyGenerator(ToScalar(s))),
            FromText(kOid), FromText(":"), digest});
  Bytes wide(64);
  curvet_shake256(wide.data(), wide.size(), input.data(), input.size());
  Scalar e;
  curvet_curve9767_scalar_reduce(&e, wide.data());
  return Join({commitment, Encode(ToScalar(k + FromScalar(e) * s))});
}

TEST(Curve9767Signatures, AnyChangeIsRefused) {
  Random random(1);
  const KeyPair pair(random.Take(32));
  const Verifier verify(pair.public_key);
  for (size_t position = 0; position < 64; position += 3) {
    const Bytes digest = random.Take(position);
    Bytes signature = pair.Sign(digest);
    EXPECT_EQ(verify(signature, digest), CURVET_OK);
    signature[position] ^= 1 << random.Below(8);
    EXPECT_EQ(verify(signature, digest), CURVET_BAD_SIGNATURE);
  }
  const Bytes digest = random.Take(32);
  Bytes signature = pair.Sign(digest);
  EXPECT_EQ(verify(signature, random.Take(32)), CURVET_BAD_SIGNATURE);
  EXPECT_EQ(verify(signature, digest, CURVET_CURVE9767_OID_SHA256), CURVET_BAD_SIGNATURE);
  EXPECT_EQ(Verifier(KeyPair(digest).public_key)(signature, digest), CURVET_BAD_SIGNATURE);
  signature[31] ^= 0x40;
  EXPECT_EQ(verify(signature, digest), CURVET_BAD_SIGNATURE);
}

TEST(Curve9767Signatures, TheResponseMustBeBelowTheOrder) {
  const KeyPair pair(Bytes(32, 1));
  Bytes signature = pair.Sign({});
  const mpz_class d = FromScalar(DecodeScalar({signature.begin() + 32, signature.end()})) + Order();
  mpz_export(&signature[32], nullptr, -1, 1, 0, 0, d.get_mpz_t());
  EXPECT_EQ(Verifier(pair.public_key)(signature, {}), CURVET_BAD_SIGNATURE);
}

TEST(Curve9767Signatures, TheNeutralIsNeitherCommitmentNorKey) {
  const Bytes digest(32, 2);
  EXPECT_EQ(Verifier(Encode(MultiplyGenerator(ToScalar(7))))(SignWithNonce(7, 0, digest), digest),
            CURVET_BAD_SIGNATURE);
  EXPECT_EQ(RUN(curvet_curve9767_verify_vartime, SignWithNonce(0, 7, digest), FromHex(kNeutral),
                kOid, digest, 32),
            CURVET_BAD_POINT);
}

// With C = +-Q or a small multiple, the two chains of additions meet equal and opposite points.
TEST(Curve9767Signatures, ACommitmentRelatedToTheKeyVerifies) {
  Random random(2);
  const Verifier verify(Encode(MultiplyGenerator(ToScalar(3))));
  for (const int nonce : {3, -3, 6, -1}) {
    for (int i = 0; i < 12; i++) {
      const Bytes digest = random.Take(32);
      EXPECT_EQ(verify(SignWithNonce(3, nonce, digest), digest), CURVET_OK);
    }
  }
}

TEST(Curve9767Signatures, HedgingNeverRepeatsADeterministicNonce) {
  const KeyPair pair(Bytes(32, 3));
  const Verifier verify(pair.public_key);
  const Bytes digest(32, 4);
  const auto commitment = [](const Bytes& signature) { return ToHex({signature.data(), 32}); };
  std::set<std::string> commitments = {commitment(pair.Sign(digest))};
  for (const Bytes& noise : {Bytes(32, 0), Bytes(32, 1)}) {
    Bytes signature(64);
    RUN(curvet_curve9767_sign_hedged, signature, &pair.key, kOid, digest, 32, noise);
    EXPECT_EQ(verify(signature, digest), CURVET_OK);
    commitments.insert(commitment(signature));
    commitments.insert(commitment(pair.Sign(Join({digest, noise}))));
  }
  EXPECT_EQ(commitments.size(), 5);
}

// From an independent model in Python. Any nonce gives a signature that verifies, even one that
// leaves the secret out, so only a known answer checks what is hashed.
TEST(Curve9767Signatures, AHedgedSignatureMatchesTheModel) {
  const KeyPair pair(Bytes(32, 3));
  Bytes signature(64);
  RUN(curvet_curve9767_sign_hedged, signature, &pair.key, kOid, Bytes(32, 4), 32, Bytes(32, 5));
  EXPECT_EQ(ToHex(signature),
            "d3c83f1bbc0db4e554242968990e4f106d2a4a7cb34e928d3d8d4897ab4e375e"
            "bda05e3839ee7343650c86e474854d4666c0405bfa9155482cbeb69beab3df0d");
}

// Sizes on both sides of where the vector lanes take over, with every kind of bad item among them.
TEST(Curve9767Signatures, BatchesMatchSingleCalls) {
  Random random(3);
  const KeyPair pair(random.Take(32)), other(random.Take(32));
  const curvet_curve9767_pinned_key pinned = Pin(pair.public_key);
  for (const auto& [count, size] : {std::pair{0, 32}, {7, 32}, {8, 0}, {17, 200}, {27, 32}}) {
    const Bytes digests = random.Take(count * size);
    const auto digest = [&](int i) {
      return Bytes(digests.begin() + i * size, digests.begin() + (i + 1) * size);
    };
    Bytes signatures(64 * count), expected, keys;
    RUN(curvet_curve9767_sign_batch, signatures, &pair.key, kOid, digests, size, count);
    for (int i = 0; i < count; i++) expected = Join({expected, pair.Sign(digest(i))});
    ASSERT_EQ(signatures, expected);
    if (m0::IsEmulated()) continue;  // an enum has another size there

    for (int i = 0; i < count; i++) {
      if (i % 9 == 1) signatures[64 * i + 5] ^= 1;
      if (i % 9 == 2 || i % 9 == 3) signatures[64 * i + 63] = 0xFF;
      if (i % 9 == 4) std::ranges::copy(other.Sign(digest(i)), &signatures[64 * i]);
      keys = Join({keys, i % 9 == 3   ? FromHex(kNeutral)
                         : i % 9 == 4 ? other.public_key
                                      : pair.public_key});
    }
    std::vector<curvet_status> any_key(count), one_key(count);
    RUN(curvet_curve9767_verify_batch_vartime, any_key, signatures, keys, kOid, digests, size,
        count);
    RUN(curvet_curve9767_verify_pinned_batch_vartime, one_key, signatures, &pinned, kOid, digests,
        size, count);
    for (int i = 0; i < count; i++) {
      const curvet_status spoiled = i % 9 == 3 ? CURVET_BAD_POINT : CURVET_BAD_SIGNATURE;
      EXPECT_EQ(any_key[i], i % 9 >= 1 && i % 9 <= 3 ? spoiled : CURVET_OK) << i;
      EXPECT_EQ(one_key[i], i % 9 >= 1 && i % 9 <= 4 ? CURVET_BAD_SIGNATURE : CURVET_OK) << i;
    }
  }
}

}  // namespace
}  // namespace curvet::test
