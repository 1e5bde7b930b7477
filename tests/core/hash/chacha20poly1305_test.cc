#include "curvet/chacha20poly1305.h"

#include <gtest/gtest.h>
#include <sodium.h>

#include <cstring>

#include "aead/poly1305.h"
#include "support/bytes.h"

namespace curvet::test {
namespace {

TEST(ChaCha20Poly1305, AgreesWithLibsodiumInPlace) {
  Random random(1);
  for (size_t len = 0; len < 400; len++) {
    const Bytes key = random.Take(32);
    const Bytes nonce = random.Take(12);
    const Bytes ad = random.Take(len % 37);
    const Bytes plaintext = random.Take(len);
    Bytes expected(len + 16);
    crypto_aead_chacha20poly1305_ietf_encrypt(expected.data(), nullptr, plaintext.data(), len,
                                              ad.data(), ad.size(), nullptr, nonce.data(),
                                              key.data());
    Bytes text = plaintext;
    text.resize(len + 16);
    curvet_chacha20poly1305_seal(text.data(), key.data(), nonce.data(), ad.data(), ad.size(),
                                 text.data(), len);
    ASSERT_EQ(text, expected) << len;
    ASSERT_EQ(curvet_chacha20poly1305_open(text.data(), key.data(), nonce.data(), ad.data(),
                                           ad.size(), text.data(), text.size()),
              CURVET_OK);
    text.resize(len);
    ASSERT_EQ(text, plaintext) << len;
  }
}

TEST(ChaCha20Poly1305, RefusesAnyChangeAndWritesNothing) {
  Random random(2);
  Bytes key = random.Take(32);
  Bytes nonce = random.Take(12);
  Bytes ad = random.Take(5);
  Bytes sealed = random.Take(20 + 16);
  curvet_chacha20poly1305_seal(sealed.data(), key.data(), nonce.data(), ad.data(), ad.size(),
                               sealed.data(), 20);
  Bytes out(20, 7);
  const auto open = [&](size_t len) {
    return curvet_chacha20poly1305_open(out.data(), key.data(), nonce.data(), ad.data(), ad.size(),
                                        sealed.data(), len);
  };
  for (Bytes* part : {&key, &nonce, &ad, &sealed}) {
    for (size_t bit = 0; bit < 8 * part->size(); bit++) {
      (*part)[bit / 8] ^= 1 << bit % 8;
      ASSERT_EQ(open(sealed.size()), CURVET_BAD_TAG);
      (*part)[bit / 8] ^= 1 << bit % 8;
    }
  }
  for (size_t len = 0; len < sealed.size(); len++) ASSERT_EQ(open(len), CURVET_BAD_TAG);
  EXPECT_EQ(out, Bytes(20, 7));
  EXPECT_EQ(open(sealed.size()), CURVET_OK);
}

// The AEAD's keys are random, so it never reaches the largest limbs or a sum close to 2^130 - 5.
TEST(Poly1305, AgreesWithLibsodiumAtTheEdges) {
  for (const char* r : {"01000000000000000000000000000000", "02000000000000000000000000000000",
                        "ffffffffffffffffffffffffffffffff"}) {
    Bytes key = FromHex(r);
    key.resize(32, 0xFF);
    for (size_t blocks = 1; blocks <= 8; blocks++) {
      for (int low = 0xF0; low <= 0xFF; low++) {
        Bytes message(16 * blocks, 0xFF);
        message[0] = low;
        Bytes expected(16);
        crypto_onetimeauth_poly1305(expected.data(), message.data(), message.size(), key.data());

        uint32_t words[8];
        std::memcpy(words, key.data(), sizeof words);
        poly1305 mac;
        Bytes tag(16);
        poly1305_init(&mac, words);
        poly1305_absorb_padded(&mac, message.data(), message.size());
        poly1305_final(tag.data(), &mac, words + 4);
        ASSERT_EQ(tag, expected) << r << ' ' << blocks << ' ' << low;
      }
    }
  }
}

}  // namespace
}  // namespace curvet::test
