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

}  // namespace
}  // namespace curvet::test
