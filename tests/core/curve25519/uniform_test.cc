#include <sodium.h>

#include <map>

#include "core/curve25519/model.h"
#include "support/uniformity.h"

namespace curvet::test::curve25519 {
namespace {

constexpr size_t kSamples = 1024;
constexpr size_t kSizes[] = {CURVET_X25519_ELLIGATOR_2_SIZE, CURVET_X25519_ELLIGATOR_SQUARED_SIZE};

struct Party {
  Party(Random& random, size_t size, const uint8_t* base = nullptr) : encoded(size) {
    EXPECT_EQ(curvet_x25519_uniform_keygen(key.data(), encoded.data(), size, base,
                                           random.Take(32).data()),
              CURVET_OK);
  }

  curvet_status Finish(const Bytes& theirs, bool initiator) {
    return curvet_x25519_uniform_exchange(secret.data(), key.data(), encoded.data(), theirs.data(),
                                          encoded.size(), initiator);
  }

  Bytes key = Bytes(32), secret = Bytes(32, 1), encoded;
};

Bytes Decode(const Bytes& encoded) {
  Bytes point(32);
  EXPECT_EQ(curvet_x25519_uniform_decode(point.data(), encoded.data(), encoded.size()), CURVET_OK);
  return point;
}

Bytes Encode(const Bytes& point, Random& random) {
  Bytes encoded(64);
  EXPECT_EQ(curvet_x25519_uniform_encode(encoded.data(), point.data(), random.Take(32).data()),
            CURVET_OK);
  return encoded;
}

Bytes SodiumProduct(const Bytes& key, const Bytes& point = LittleEndian(9)) {
  Bytes product(32);
  EXPECT_EQ(crypto_scalarmult(product.data(), key.data(), point.data()), 0);
  return product;
}

// The attack: decode, and multiply by l to see which of the eight cosets the point lies in.
testing::AssertionResult CosetsLookUniform(const std::vector<Bytes>& samples) {
  std::map<Bytes, size_t> names;
  std::vector<size_t> cosets;
  for (const Bytes& sample : samples) {
    edwards_point point;
    curvet_elligator_decode(&point, sample.data(), sample.size());
    curvet_edwards25519_mul(&point, &point, &SCALAR_ORDER);
    cosets.push_back(names.try_emplace(EncodeEdwards(point), names.size()).first->second);
  }
  return ClassesLookUniform(cosets, 8);
}

TEST(Uniform25519, StringsDecodeToThePublicKey) {
  Random random(1);
  for (int i = 0; i < 20; i++) {
    const Bytes base = SodiumProduct(random.Take(32));
    EXPECT_EQ(Decode(Encode(base, random)), base);
    for (size_t size : kSizes) {
      const Party fixed(random, size), variable(random, size, base.data());
      EXPECT_EQ(Decode(fixed.encoded), SodiumProduct(fixed.key));
      EXPECT_EQ(Decode(variable.encoded), SodiumProduct(variable.key, base));
    }
  }
}

TEST(Uniform25519, TheExchangeIsX25519HashedWithBothStrings) {
  Random random(2);
  for (size_t size : kSizes) {
    Party alice(random, size), bob(random, size);
    ASSERT_EQ(alice.Finish(bob.encoded, true), CURVET_OK);
    ASSERT_EQ(bob.Finish(alice.encoded, false), CURVET_OK);
    EXPECT_EQ(alice.secret, bob.secret);

    Bytes transcript = FromText("curvet x25519 uniform exchange v1"), digest(64);
    for (const Bytes& part :
         {alice.encoded, bob.encoded, SodiumProduct(alice.key, SodiumProduct(bob.key))}) {
      transcript.insert(transcript.end(), part.begin(), part.end());
    }
    crypto_hash_sha512(digest.data(), transcript.data(), transcript.size());
    digest.resize(32);
    EXPECT_EQ(alice.secret, digest);

    Bytes respelled = bob.encoded;
    respelled[31] ^= 0xC0;
    EXPECT_EQ(Decode(respelled), Decode(bob.encoded));
    ASSERT_EQ(alice.Finish(respelled, true), CURVET_OK);
    EXPECT_NE(alice.secret, bob.secret);
  }
}

TEST(Uniform25519, EveryStringDecodes) {
  Random random(3);
  for (size_t size : kSizes) {
    for (int i = 0; i < 20; i++) {
      const Bytes point = Decode(i == 0 ? Bytes(size, 0xFF) : random.Take(size));
      EXPECT_EQ(Decode(Encode(point, random)), point);
    }
    Party party(random, size);
    EXPECT_EQ(Decode(Bytes(size)), Bytes(32));
    EXPECT_EQ(party.Finish(Bytes(size), true), CURVET_BAD_POINT);
    EXPECT_EQ(party.secret, Bytes(32));
  }
}

TEST(Uniform25519, RefusesTheTwistSmallOrdersAndOtherSizes) {
  const Bytes seed(32, 1);
  Bytes order_eight(32), key(32, 1), encoded(64, 1);
  curvet_montgomery25519_encode(order_eight.data(), &EDWARDS_TORSION);
  for (const Bytes& point : {LittleEndian(0), LittleEndian(1), LittleEndian(2), order_eight,
                             LittleEndian(Prime() - 1), LittleEndian(Prime())}) {
    EXPECT_EQ(curvet_x25519_uniform_encode(encoded.data(), point.data(), seed.data()),
              CURVET_BAD_POINT);
    EXPECT_EQ(encoded, Bytes(64));
    EXPECT_EQ(
        curvet_x25519_uniform_keygen(key.data(), encoded.data(), 32, point.data(), seed.data()),
        CURVET_BAD_POINT);
    EXPECT_EQ(key, Bytes(32));
  }
  EXPECT_EQ(curvet_x25519_uniform_keygen(key.data(), encoded.data(), 48, nullptr, seed.data()),
            CURVET_BAD_ARGUMENT);
  EXPECT_EQ(curvet_x25519_uniform_decode(key.data(), encoded.data(), 33), CURVET_BAD_ARGUMENT);
  EXPECT_EQ(curvet_x25519_uniform_exchange(key.data(), seed.data(), nullptr, nullptr, 0, true),
            CURVET_BAD_ARGUMENT);
}

void ExpectUniformOnlyWithItsSpareBits(const std::vector<Bytes>& samples) {
  EXPECT_TRUE(BitsLookUniform(samples));
  EXPECT_TRUE(CosetsLookUniform(samples));
  for (size_t byte = 31; byte < samples[0].size(); byte += 32) {
    for (uint8_t spare : {0x40, 0x80}) {
      std::vector<Bytes> without = samples;
      for (Bytes& sample : without) sample[byte] &= ~spare;
      EXPECT_FALSE(BitsLookUniform(without));
    }
  }
}

TEST(Uniform25519, StringsLookUniform) {
  Random random(4);
  std::vector<Bytes> samples(kSamples);
  for (size_t size : kSizes) {
    for (Bytes& sample : samples) sample = Party(random, size).encoded;
    ExpectUniformOnlyWithItsSpareBits(samples);
  }
  for (Bytes& sample : samples) sample = Encode(SodiumProduct(random.Take(32)), random);
  ExpectUniformOnlyWithItsSpareBits(samples);
}

TEST(Uniform25519, WithoutTheCofactorStepOnlyTheAttackSucceeds) {
  Random random(5);
  std::vector<Bytes> plain, squared;
  while (plain.size() < kSamples) {
    const auto k = Make<scalar>(Uniform(random, 255));
    edwards_point point;
    curvet_edwards25519_mulgen(&point, &k);
    if (squared.size() < kSamples) {
      curvet_elligator_squared_sample(squared.emplace_back(64).data(), &point,
                                      random.Take(32).data());
    }
    if (curvet_elligator2_has_preimage(&point) == 0) continue;
    curvet_elligator2_preimage(plain.emplace_back(32).data(), &point);
    plain.back()[31] |= random.Next() & 0xC0;
  }
  for (const std::vector<Bytes>& samples : {plain, squared}) {
    EXPECT_TRUE(BitsLookUniform(samples));
    EXPECT_FALSE(CosetsLookUniform(samples));
  }
}

}  // namespace
}  // namespace curvet::test::curve25519
