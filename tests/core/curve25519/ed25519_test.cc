#include "curvet/ed25519.h"

#include <sodium.h>

#include "support/vectors.h"

namespace curvet::test {
namespace {

TEST(Ed25519, SignsAsLibsodiumDoesAtEveryLength) {
  Random random(1);
  for (size_t length = 0; length <= 200; length++) {
    const Bytes seed = length == 0 ? Bytes(32, 0xFF) : random.Take(32);
    Bytes buffer = random.Take(length + 64), expected(64), public_key(32), private_key(64);
    crypto_sign_seed_keypair(public_key.data(), private_key.data(), seed.data());
    crypto_sign_detached(expected.data(), nullptr, buffer.data(), length, private_key.data());

    curvet_ed25519_private_key key;
    curvet_ed25519_private_key_from_seed(&key, seed.data());
    Bytes derived(CURVET_ED25519_PUBLIC_KEY_SIZE);
    curvet_ed25519_public_key(derived.data(), &key);
    ASSERT_EQ(derived, public_key) << length;
    curvet_ed25519_sign(buffer.data(), &key, buffer.data(), length);  // over the message
    buffer.resize(64);
    ASSERT_EQ(buffer, expected) << length;
  }
}

}  // namespace
}  // namespace curvet::test
