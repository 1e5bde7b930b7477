#include "curvet/gls254.h"

#include <algorithm>
#include <array>

#include "bench/harness.h"
#include "curvet/curve25519.h"
#include "peers/peers.h"
#include "support/bytes.h"

namespace curvet::bench {
namespace {

using test::Bytes;
using Block = std::array<uint8_t, 32>;

constexpr size_t kSamplerInputs = 1024;  // the number of tries varies

struct Input {
  Bytes scalar, point = Bytes(32), product = Bytes(32);
};

std::vector<Input> Inputs(size_t count, bool variable_base) {
  test::Random random(1);
  std::vector<Input> inputs(count);
  for (Input& input : inputs) {
    input.scalar = random.Take(32);
    peer_crrl_gls254_mul(input.point.data(), nullptr, random.Take(32).data());
    peer_crrl_gls254_mul(input.product.data(), variable_base ? input.point.data() : nullptr,
                         input.scalar.data());
  }
  return inputs;
}

// From bytes to bytes on both sides.
Contest Products(bool variable_base) {
  using Multiply = bool (*)(uint8_t* product, const uint8_t* point, const uint8_t* scalar);
  const auto with = [&](Multiply multiply) {
    return [inputs = Inputs(Contest().inputs, variable_base), multiply, variable_base](size_t i) {
      const auto& [scalar, point, expected] = inputs[i];
      Block product;
      return multiply(product.data(), variable_base ? point.data() : nullptr, scalar.data()) &&
             std::ranges::equal(product, expected);
    };
  };
  const Multiply ours = [](uint8_t* product, const uint8_t* point, const uint8_t* scalar) {
    return (point != nullptr ? curvet_gls254_mul(product, point, scalar)
                             : curvet_gls254_mulgen(product, scalar)) == CURVET_OK;
  };
  return {.peer = "crrl", .ours = with(ours), .theirs = with(peer_crrl_gls254_mul)};
}

const Row kMul("x86/gls254/mul", [] { return Products(true); });
const Row kMulgen("x86/gls254/mulgen", [] { return Products(false); });

// Ours also decompresses its point; libsecp256k1 is given one that is already parsed.
const Row kEncode("x86/uniform/gls254_encode", [] {
  const std::vector<Input> inputs = Inputs(kSamplerInputs, false);
  test::Random random(2);
  Bytes keys(64 * kSamplerInputs);
  for (size_t i = 0; i < kSamplerInputs; i++) {
    peer_secp256k1_ellswift_decode(&keys[64 * i], random.Take(64).data());
  }
  const auto ours = [inputs](size_t i) {
    uint8_t encoded[64];
    return curvet_gls254_uniform_encode(encoded, inputs[i].point.data(), inputs[i].scalar.data()) ==
           CURVET_OK;
  };
  const auto theirs = [inputs, keys](size_t i) {
    uint8_t encoded[64];
    return peer_secp256k1_ellswift_encode(encoded, &keys[64 * i], inputs[i].scalar.data());
  };
  return Contest{.peer = "libsecp256k1", .inputs = kSamplerInputs, .ours = ours, .theirs = theirs};
});

// Section 6 of "Binary Elligator Squared": a random multiple of a base and its string, against the
// encoding of Curve25519 that the paper finds quicker for that kind of base.
Contest AgainstCurve25519(bool variable_base) {
  const std::vector<Input> inputs = Inputs(kSamplerInputs, false);
  Bytes bases(32 * kSamplerInputs);
  for (size_t i = 0; i < kSamplerInputs; i++) {
    curvet_x25519_public_key(&bases[32 * i], inputs[i].point.data());
  }
  const auto ours = [inputs, variable_base](size_t i) {
    uint8_t key[32], encoded[64];
    const uint8_t* base = variable_base ? inputs[i].point.data() : nullptr;
    return curvet_gls254_uniform_keygen(key, encoded, base, inputs[i].scalar.data()) == CURVET_OK;
  };
  const auto theirs = [inputs, bases, variable_base](size_t i) {
    uint8_t key[32], encoded[64];
    const size_t size =
        variable_base ? CURVET_X25519_ELLIGATOR_SQUARED_SIZE : CURVET_X25519_ELLIGATOR_2_SIZE;
    return curvet_x25519_uniform_keygen(key, encoded, size,
                                        variable_base ? &bases[32 * i] : nullptr,
                                        inputs[i].scalar.data()) == CURVET_OK;
  };
  return {.peer = variable_base ? "our Curve25519 Elligator Squared" : "our Elligator 2",
          .inputs = kSamplerInputs,
          .ours = ours,
          .theirs = theirs};
}

const Row kFixedBase("x86/uniform/gls254_fixed_base", [] { return AgainstCurve25519(false); });
const Row kVariableBase("x86/uniform/gls254_variable_base", [] { return AgainstCurve25519(true); });

}  // namespace
}  // namespace curvet::bench
