// SwiftEC against the vectors of scripts/swiftec_model.py.
#include "core/bls12_381/support.h"
#include "core/maps/support.h"

namespace curvet::test::maps {
namespace {

Vector Model() { return Vector::Load(std::filesystem::absolute("tests/vectors/swiftec.json")); }

struct OnSecp256k1 {
  static constexpr char kName[] = "secp256k1_XMD:SHA-256_SWIFTEC_RO_";

  static Bytes Refused() { return Bytes(POINT_SIZE); }
  static Bytes Map(const Bytes& u, const Bytes& t) { return Decode(Join(u, t)); }

  static Bytes Hash(const Bytes& message, const Bytes& dst, curvet_status expected = CURVET_OK) {
    Bytes point(POINT_SIZE, 0xFF);
    EXPECT_EQ(RUN(curvet_secp256k1_hash_swiftec, point, message, message.size(), dst, dst.size()),
              expected);
    return point;
  }
};

template <typename G, typename Field, typename Point, auto read, auto map, auto hash>
struct OnBls12381 {
  static Bytes Refused() { return EncodedIdentity(G::Curve()); }

  static Bytes Map(const Bytes& u, const Bytes& t) {
    Field pair[2];
    EXPECT_TRUE(read(&pair[0], u.data()) && read(&pair[1], t.data()));
    Point point;
    map(&point, pair);
    Bytes bytes(G::kSize);
    G::Curve().compress(bytes.data(), &point);
    return bytes;
  }

  static Bytes Hash(const Bytes& message, const Bytes& dst, curvet_status expected = CURVET_OK) {
    typename G::Point point;
    EXPECT_EQ(hash(&point, message.data(), message.size(), dst.data(), dst.size()), expected);
    const Bytes uncompressed = Uncompressed<G>(point);  // checks y too, and the subgroup
    EXPECT_EQ(G::decode_or_identity(&point, uncompressed.data(), uncompressed.size()), CURVET_OK);
    Bytes bytes(G::kSize);
    G::encode(bytes.data(), &point);
    return bytes;
  }
};

struct OnG1 : OnBls12381<G1, fp, g1, fp_read, g1_map_pair, curvet_bls12_381_g1_hash_swiftec> {
  static constexpr char kName[] = "BLS12381G1_XMD:SHA-256_SWIFTEC_RO_";
};

struct OnG2 : OnBls12381<G2, fp2, g2, fp2_read, g2_map_pair, curvet_bls12_381_g2_hash_swiftec> {
  static constexpr char kName[] = "BLS12381G2_XMD:SHA-256_SWIFTEC_RO_";
};

template <typename T>
class SwiftEc : public testing::Test {};
using Groups = testing::Types<OnSecp256k1, OnG1, OnG2>;
TYPED_TEST_SUITE(SwiftEc, Groups);

TYPED_TEST(SwiftEc, HashesAsTheModelDoes) {
  const Vector suite = Model()["suites"][TypeParam::kName];
  for (const Vector& vector : suite["hashes"].Items()) {
    EXPECT_EQ(TypeParam::Map(vector["u"].Hex(), vector["t"].Hex()), vector["Q"].Hex());
    EXPECT_EQ(TypeParam::Hash(FromText(vector["msg"].Text()), FromText(suite["dst"].Text())),
              vector["P"].Hex());
  }
}

TYPED_TEST(SwiftEc, MapsExceptionalInputsAndEachCandidate) {
  for (const Vector& vector : Model()["suites"][TypeParam::kName]["maps"].Items()) {
    EXPECT_EQ(TypeParam::Map(vector["u"].Hex(), vector["t"].Hex()), vector["Q"].Hex())
        << vector["comment"].Text();
  }
}

TYPED_TEST(SwiftEc, LandsInTheGroupAndRefusesAnEmptyTag) {
  Random random(4);
  for (size_t i = 0; i < 24; i++) {
    const Bytes message = random.Take(i);
    const Bytes point = TypeParam::Hash(message, random.Take(1 + 16 * i));
    EXPECT_NE(point, TypeParam::Refused());
    if (point.size() == POINT_SIZE) {
      EXPECT_TRUE(kSecp256k1.HasX(XOf(point)));
    }
  }
  EXPECT_EQ(TypeParam::Hash({1}, {}, CURVET_BAD_ARGUMENT), TypeParam::Refused());
}

struct Variant {
  const char* name;
  curvet_bls_variant swift, standard;
};

constexpr Variant kVariants[] = {{"minpk", CURVET_BLS_MIN_PK_SWIFTEC, CURVET_BLS_MIN_PK},
                                 {"minsig", CURVET_BLS_MIN_SIG_SWIFTEC, CURVET_BLS_MIN_SIG}};

TEST(SwiftEcSignatures, MatchTheModelAndNoStandardSuite) {
  for (const auto& [name, swift, standard] : kVariants) {
    const Vector vector = Model()["signatures"][name];
    const Signer signer(swift, vector["privateKey"].Hex());
    const Bytes key = vector["publicKey"].Hex(), message = FromText(vector["msg"].Text());
    ASSERT_EQ(signer.public_key, key);
    for (const auto& [member, scheme] :
         {std::pair("basic", CURVET_BLS_BASIC), std::pair("aug", CURVET_BLS_AUG),
          std::pair("pop", CURVET_BLS_POP)}) {
      const curvet_bls_suite suite{swift, scheme, nullptr, 0}, other{standard, scheme, nullptr, 0};
      Bytes signature = vector[member].Hex();
      EXPECT_EQ(signer.Sign(suite, message), signature);
      EXPECT_EQ(Verify(suite, key, message, signature), CURVET_OK);
      EXPECT_EQ(Verify(suite, key, {}, signature), CURVET_BAD_SIGNATURE);
      EXPECT_EQ(Verify(other, key, message, signature), CURVET_BAD_SIGNATURE);
      EXPECT_EQ(curvet_bls_sign(signature.data(), &other, &signer.key, nullptr, 0),
                CURVET_BAD_ARGUMENT);
    }
    Bytes proof(curvet_bls_signature_size(swift));
    ASSERT_EQ(curvet_bls_prove_possession(proof.data(), &signer.key), CURVET_OK);
    EXPECT_EQ(proof, vector["proof"].Hex());
    EXPECT_EQ(curvet_bls_verify_possession_vartime(swift, View(key), View(proof)), CURVET_OK);
    EXPECT_EQ(curvet_bls_verify_possession_vartime(standard, View(key), View(proof)),
              CURVET_BAD_SIGNATURE);
  }
}

TEST(SwiftEcSignatures, AggregateAndVerifyInBatches) {
  for (const Variant& variant : kVariants) {
    const curvet_bls_suite suite{variant.swift, CURVET_BLS_POP, nullptr, 0};
    const List messages = {{1}, {2}, {3}};
    List keys, signatures, on_first_message;
    for (const Bytes& message : messages) {
      const Signer signer(variant.swift, Bytes(CURVET_BLS_SECRET_SIZE, message[0]));
      keys.push_back(signer.public_key);
      signatures.push_back(signer.Sign(suite, message));
      on_first_message.push_back(signer.Sign(suite, messages[0]));
    }
    EXPECT_EQ(
        AggregateVerify(suite, keys, messages, AddSignatures(variant.swift, signatures).bytes),
        CURVET_OK);
    EXPECT_EQ(FastAggregateVerify(suite, keys, messages[0],
                                  AddSignatures(variant.swift, on_first_message).bytes),
              CURVET_OK);
    signatures[1] = on_first_message[1];
    EXPECT_EQ(VerifyBatch(suite, keys, messages, signatures, 1),
              (Statuses{CURVET_OK, CURVET_BAD_SIGNATURE, CURVET_OK}));
  }
}

}  // namespace
}  // namespace curvet::test::maps
