#include <array>

#include "bench/harness.h"
#include "curvet/bls12_381.h"
#include "curvet/secp256k1.h"
#include "peers/peers.h"
#include "support/bytes.h"

extern "C" {
void blst_hash_to_g1(void* r, const uint8_t* message, size_t message_len, const uint8_t* dst,
                     size_t dst_len, const uint8_t* prefix, size_t prefix_len);
decltype(blst_hash_to_g1) blst_hash_to_g2;
void blst_p1_compress(uint8_t* out, const void* point);
decltype(blst_p1_compress) blst_p2_compress;
}

namespace curvet::bench {
namespace {

using test::Bytes;
using Output = std::array<uint8_t, 96>;  // large enough for any result

constexpr uint8_t kDst[] = "CURVET-V01-CS01-with-a-tag-of-the-usual-length";
constexpr size_t kMessageSize = 32;

// The two sides give different results here, so each must repeat its own first one. The unit tests
// show that ours are right. `work` takes 64 random bytes.
Operation Repeating(bool (*work)(uint8_t* out, const uint8_t* in)) {
  test::Random random(9380);
  std::vector<std::pair<Bytes, Output>> cases(Contest().inputs);
  for (auto& [in, expected] : cases) {
    in = random.Take(CURVET_SECP256K1_UNIFORM_SIZE);
    work(expected.data(), in.data());
  }
  return [=](size_t i) {
    Output out{};
    return work(out.data(), cases[i].first.data()) && out == cases[i].second;
  };
}

template <typename Point, auto hash, auto encode>
bool OurBlsHash(uint8_t* out, const uint8_t* message) {
  Point point;
  const curvet_status status = hash(&point, message, kMessageSize, kDst, sizeof kDst);
  encode(out, &point);
  return status == CURVET_OK;
}

template <auto hash, auto compress>
bool BlstHash(uint8_t* out, const uint8_t* message) {
  uint64_t point[36];
  hash(point, message, kMessageSize, kDst, sizeof kDst, nullptr, 0);
  compress(out, point);
  return true;
}

const Row kG1("x86/swiftec/bls12-381_g1", [] {
  return Contest{
      .peer = "blst hash_to_g1",
      .ours = Repeating(OurBlsHash<curvet_bls12_381_g1, curvet_bls12_381_g1_hash_swiftec,
                                   curvet_bls12_381_g1_encode>),
      .theirs = Repeating(BlstHash<blst_hash_to_g1, blst_p1_compress>),
  };
});

const Row kG2("x86/swiftec/bls12-381_g2", [] {
  return Contest{
      .peer = "blst hash_to_g2",
      .ours = Repeating(OurBlsHash<curvet_bls12_381_g2, curvet_bls12_381_g2_hash_swiftec,
                                   curvet_bls12_381_g2_encode>),
      .theirs = Repeating(BlstHash<blst_hash_to_g2, blst_p2_compress>),
  };
});

// We hash the message too, and end with a compressed point. The peer only maps, but also finds y.
const Row kSecp256k1("x86/swiftec/secp256k1", [] {
  return Contest{
      .peer = "libsecp256k1 ellswift decode, variable time",
      .ours = Repeating([](uint8_t* out, const uint8_t* message) {
        return curvet_secp256k1_hash_swiftec(out, message, kMessageSize, kDst, sizeof kDst) ==
               CURVET_OK;
      }),
      .theirs = Repeating(peer_secp256k1_ellswift_decode),
  };
});

// We also check that the point is on the curve; the peer's is parsed already.
const Row kEncode("x86/uniform/secp256k1_encode", [] {
  struct Input {
    Bytes seed;
    std::array<uint8_t, CURVET_SECP256K1_POINT_SIZE> point;
    std::array<uint8_t, CURVET_SECP256K1_UNIFORM_SIZE> parsed, ours, theirs;

    // Each library must decode the other's string to the point.
    bool Prepare(const Bytes& string) {
      auto point_again = point;
      auto parsed_again = parsed;
      curvet_secp256k1_uniform_decode(point.data(), string.data());
      const bool encoded =
          peer_secp256k1_ellswift_decode(parsed.data(), string.data()) &&
          peer_secp256k1_ellswift_encode(theirs.data(), parsed.data(), seed.data()) &&
          curvet_secp256k1_uniform_encode(ours.data(), point.data(), seed.data()) == CURVET_OK;
      curvet_secp256k1_uniform_decode(point_again.data(), theirs.data());
      return encoded && peer_secp256k1_ellswift_decode(parsed_again.data(), ours.data()) &&
             point_again == point && parsed_again == parsed;
    }
  };
  test::Random random(324);
  std::vector<Input> inputs(1024);  // the number of tries varies
  bool agreed = true;
  for (Input& input : inputs) {
    input.seed = random.Take(CURVET_SECP256K1_UNIFORM_SEED_SIZE);
    agreed &= input.Prepare(random.Take(CURVET_SECP256K1_UNIFORM_SIZE));
  }
  return Contest{
      .peer = "libsecp256k1 ellswift encode",
      .inputs = inputs.size(),
      .ours =
          [inputs, agreed](size_t i) {
            const Input& input = inputs[i];
            decltype(input.ours) out;
            return curvet_secp256k1_uniform_encode(out.data(), input.point.data(),
                                                   input.seed.data()) == CURVET_OK &&
                   out == input.ours && agreed;
          },
      .theirs =
          [inputs](size_t i) {
            const Input& input = inputs[i];
            decltype(input.theirs) out;
            return peer_secp256k1_ellswift_encode(out.data(), input.parsed.data(),
                                                  input.seed.data()) &&
                   out == input.theirs;
          },
  };
});

}  // namespace
}  // namespace curvet::bench
