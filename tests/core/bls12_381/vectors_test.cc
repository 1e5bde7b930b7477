// Published vectors: RFC 9380, Ethereum's cases, EIP-2333 and drand's beacons.
#include "support/vectors.h"
#include "core/bls12_381/support.h"
#include "curvet/sha2.h"

namespace curvet::test {
namespace {

constexpr curvet_bls_suite kEthereum{CURVET_BLS_MIN_PK, CURVET_BLS_POP, nullptr, 0};

// The files write an element of Fp2 as "c0,c1".
Bytes Coordinates(const Vector& point) {
  Bytes bytes;
  for (const std::string& text : {point["x"].Text(), point["y"].Text()}) {
    const size_t comma = text.find(',');
    if (comma != std::string::npos) bytes = Join(bytes, FromHex(text.substr(comma + 1)));
    bytes = Join(bytes, FromHex(text.substr(0, comma)));
  }
  return bytes;
}

template <typename G>
Bytes Hash(decltype(G::hash_to_curve) hash, const std::string& text, const std::string& tag) {
  const Bytes message = FromText(text), dst = FromText(tag);
  typename G::Point point;
  EXPECT_EQ(hash(&point, message.data(), message.size(), dst.data(), dst.size()), CURVET_OK);
  return Uncompressed<G>(point);
}

template <typename G>
void CheckSuites(const std::string& name) {
  for (const std::string kind : {"RO", "NU"}) {
    std::string path = "hash-to-curve/BLS12381";
    const Vector file =
        Vector::Load(path.append(name).append("_XMD_SHA-256_SSWU_" + kind + "_.json"));
    const auto hash = kind == "RO" ? G::hash_to_curve : G::encode_to_curve;
    for (const Vector& v : file["vectors"].Items()) {
      EXPECT_EQ(Hash<G>(hash, v["msg"].Text(), file["dst"].Text()), Coordinates(v["P"])) << path;
    }
  }
}

TEST(BlsVectors, Rfc9380) {
  SKIP_WITHOUT_VECTORS();
  CheckSuites<G1>("G1");
  CheckSuites<G2>("G2");
}

List HexList(const Vector& v) {
  List list;
  if (v.Size() == 0) return list;
  for (const Vector& item : v.Items()) list.push_back(item.Hex());
  return list;
}

template <typename G>
bool Decodes(const Bytes& bytes) {
  typename G::Point point;
  return G::decode_or_identity(&point, bytes.data(), bytes.size()) == CURVET_OK;
}

bool Passes(const std::string& operation, const Vector& in) {
  if (operation == "deserialization_G1") return Decodes<G1>(in["pubkey"].Hex());
  if (operation == "deserialization_G2") return Decodes<G2>(in["signature"].Hex());
  if (operation == "verify") {
    return Verify(kEthereum, in["pubkey"].Hex(), in["message"].Hex(), in["signature"].Hex()) ==
           CURVET_OK;
  }
  const List keys = HexList(in["pubkeys"]);
  if (operation == "batch_verify") {
    return VerifyBatch(kEthereum, keys, HexList(in["messages"]), HexList(in["signatures"])) ==
           Statuses(keys.size(), CURVET_OK);
  }
  const Bytes signature = in["signature"].Hex();
  return (operation == "aggregate_verify"
              ? AggregateVerify(kEthereum, keys, HexList(in["messages"]), signature)
              : FastAggregateVerify(kEthereum, keys, in["message"].Hex(), signature)) == CURVET_OK;
}

// Empty for a refusal.
Bytes Produce(const std::string& operation, const Vector& in) {
  if (operation == "aggregate") {
    const Sum sum = AddSignatures(kEthereum.variant, HexList(in));
    return sum.status == CURVET_OK ? sum.bytes : Bytes();
  }
  const Signer signer(kEthereum.variant, in["privkey"].Hex());
  return signer.status == CURVET_OK ? signer.Sign(kEthereum, in["message"].Hex()) : Bytes();
}

TEST(BlsVectors, Ethereum) {
  SKIP_WITHOUT_VECTORS();
  int cases = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(VectorPath("bls/ethereum"))) {
    if (entry.path().extension() != ".json") continue;
    SCOPED_TRACE(entry.path());
    cases++;
    const std::string operation = entry.path().parent_path().filename();
    const Vector v = Vector::Load(entry.path().lexically_relative(VectorPath("")));
    const Vector in = v["input"], out = v["output"];
    if (operation == "hash_to_G2") {
      EXPECT_EQ(Hash<G2>(G2::hash_to_curve, in["msg"].Text(),
                         "QUUX-V01-CS02-with-BLS12381G2_XMD:SHA-256_SSWU_RO_"),
                Coordinates(out));
    } else if (operation == "sign" || operation == "aggregate") {
      EXPECT_EQ(Produce(operation, in), out.IsNull() ? Bytes() : out.Hex());
    } else {
      EXPECT_EQ(Passes(operation, in), out.Bool());
    }
  }
  EXPECT_EQ(cases, 103);
}

TEST(BlsVectors, Eip2333) {
  SKIP_WITHOUT_VECTORS();
  for (const Vector& v : Vector::Load("bls/eip2333.json").Items()) {
    const Bytes seed = v["seed"].Hex();
    Bytes secret(CURVET_BLS_SECRET_SIZE);
    ASSERT_EQ(curvet_bls_keygen(secret.data(), seed.data(), seed.size(), nullptr, 0), CURVET_OK);
    EXPECT_EQ(ToInteger(secret).get_str(), v["master_SK"].Text());
    ASSERT_EQ(curvet_bls_derive_child(secret.data(), secret.data(), v["child_index"].Number()),
              CURVET_OK);
    EXPECT_EQ(ToInteger(secret).get_str(), v["child_SK"].Text());
  }
}

TEST(BlsVectors, Drand) {
  SKIP_WITHOUT_VECTORS();
  const Vector file = Vector::Load("bls/drand.json");
  for (const bool chained : {true, false}) {
    const Vector chain = file[chained ? "mainnet" : "quicknet"];
    const curvet_bls_suite suite{chained ? CURVET_BLS_MIN_PK : CURVET_BLS_MIN_SIG, CURVET_BLS_BASIC,
                                 nullptr, 0};
    for (const Vector& beacon : chain["beacons"].Items()) {
      for (const int error : {0, 1}) {
        const Bytes signed_bytes = Join(chained ? beacon["previous_signature"].Hex() : Bytes(),
                                        BigEndian(beacon["round"].Number() + error, 8));
        Bytes message(CURVET_SHA256_SIZE);
        curvet_sha256(message.data(), signed_bytes.data(), signed_bytes.size());
        EXPECT_EQ(
            Verify(suite, chain["info"]["public_key"].Hex(), message, beacon["signature"].Hex()),
            error == 0 ? CURVET_OK : CURVET_BAD_SIGNATURE);
      }
    }
  }
}

}  // namespace
}  // namespace curvet::test
