// SHA-2, SHA-3, HMAC and HKDF against OpenSSL; expand_message against RFC 9380's vectors.
#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/kdf.h>

#include <algorithm>
#include <array>

#include "base/arch.h"
#include "curvet/hmac.h"
#include "curvet/sha3.h"
#include "hash/expand.h"
#include "hash/x86_64/shake256x4.h"
#include "support/vectors.h"

namespace curvet::test {
namespace {

Bytes PeerDigest(const EVP_MD* md, const Bytes& in, size_t size) {
  Bytes out(size);
  EVP_MD_CTX* context = EVP_MD_CTX_new();
  EVP_DigestInit(context, md);
  EVP_DigestUpdate(context, in.data(), in.size());
  if ((EVP_MD_get_flags(md) & EVP_MD_FLAG_XOF) != 0) {
    EVP_DigestFinalXOF(context, out.data(), size);
  } else {
    EVP_DigestFinal(context, out.data(), nullptr);
  }
  EVP_MD_CTX_free(context);
  return out;
}

// Cuts `bytes` at random, into pieces that may be empty.
void InPieces(Random& random, Bytes& bytes, auto take) {
  for (size_t done = 0; done < bytes.size();) {
    const size_t len = std::min(bytes.size() - done, random.Below(random.Below(2) ? 12 : 300));
    take(bytes.data() + done, len);
    done += len;
  }
}

template <typename State>
bool IsWiped(const State& state) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(&state);
  return std::all_of(bytes, bytes + sizeof state, [](uint8_t byte) { return byte == 0; });
}

template <typename State>
void CheckDigest(const EVP_MD* md, auto whole, void (*init)(State*), auto update, auto finish) {
  Random random(1);
  for (size_t len = 0; len < 700; len++) {
    Bytes in = random.Take(len);
    Bytes out(EVP_MD_get_size(md));
    const Bytes expected = PeerDigest(md, in, out.size());
    whole(out.data(), in.data(), len);
    ASSERT_EQ(out, expected) << len;

    State state;
    init(&state);
    InPieces(random, in, [&](uint8_t* piece, size_t size) { update(&state, piece, size); });
    out.assign(out.size(), 0);
    finish(out.data(), &state);
    ASSERT_EQ(out, expected) << len;
    ASSERT_TRUE(IsWiped(state));
  }
}

TEST(Digest, Sha256) {
  CheckDigest(EVP_sha256(), curvet_sha256, curvet_sha256_init, curvet_sha256_update,
              curvet_sha256_final);
}

TEST(Digest, Sha384) {
  CheckDigest(EVP_sha384(), curvet_sha384, curvet_sha384_init, curvet_sha384_update,
              curvet_sha384_final);
}

TEST(Digest, Sha512) {
  CheckDigest(EVP_sha512(), curvet_sha512, curvet_sha512_init, curvet_sha512_update,
              curvet_sha512_final);
}

TEST(Digest, Sha3) {
  CheckDigest(EVP_sha3_256(), curvet_sha3_256, curvet_sha3_256_init, curvet_sha3_256_update,
              curvet_sha3_256_final);
}

void CheckShake(const EVP_MD* md, auto whole, auto init) {
  Random random(2);
  for (size_t len = 0; len < 520; len++) {
    Bytes in = random.Take(len);
    Bytes out(520 - len);
    const Bytes expected = PeerDigest(md, in, out.size());
    whole(out.data(), out.size(), in.data(), len);
    ASSERT_EQ(out, expected) << len;

    curvet_shake_state state;
    init(&state);
    out.assign(out.size(), 0);
    InPieces(random, in, [&](uint8_t* at, size_t size) { curvet_shake_absorb(&state, at, size); });
    InPieces(random, out,
             [&](uint8_t* at, size_t size) { curvet_shake_squeeze(at, size, &state); });
    ASSERT_EQ(out, expected) << len;
  }
}

TEST(Shake, Shake128) { CheckShake(EVP_shake128(), curvet_shake128, curvet_shake128_init); }
TEST(Shake, Shake256) { CheckShake(EVP_shake256(), curvet_shake256, curvet_shake256_init); }

#ifdef CURVET_X86_64
TEST(Shake, FourAtOnce) {
  if ((curvet_cpu_features() & CURVET_CPU_AVX2) == 0) GTEST_SKIP() << "AVX2 is off";
  Random random(5);
  for (size_t len = 0; len < 300; len++) {
    std::array<Bytes, 4> in, out;
    for (Bytes& bytes : in) bytes = random.Take(len);
    out.fill(Bytes(300 - len));
    const auto beside = [](std::array<Bytes, 4>& ways, const uint8_t* first) {
      std::array<uint8_t*, 4> at{};
      for (size_t i = 0; i < 4; i++) at[i] = ways[i].data() + (first - ways[0].data());
      return at;
    };
    shake256x4_state state;
    curvet_shake256x4_init(&state);
    InPieces(random, in[0], [&](uint8_t* at, size_t size) {
      curvet_shake256x4_absorb(&state, beside(in, at).data(), size);
    });
    InPieces(random, out[0], [&](uint8_t* at, size_t size) {
      curvet_shake256x4_squeeze(beside(out, at).data(), size, &state);
    });
    for (size_t i = 0; i < 4; i++) ASSERT_EQ(out[i], PeerDigest(EVP_shake256(), in[i], 300 - len));
  }
}
#endif

void CheckHmac(const EVP_MD* md, auto hmac) {
  Random random(3);
  for (size_t key_len = 0; key_len < 270; key_len++) {
    Bytes key = random.Take(key_len + 1);  // OpenSSL takes no null key
    const Bytes in = random.Take(random.Below(300));
    Bytes expected(EVP_MD_get_size(md));
    HMAC(md, key.data(), static_cast<int>(key_len), in.data(), in.size(), expected.data(), nullptr);
    key.resize(std::max(key_len, expected.size()));
    hmac(key.data(), key.data(), key_len, in.data(), in.size());
    key.resize(expected.size());
    ASSERT_EQ(key, expected) << key_len;
  }
}

TEST(Hmac, Sha256) { CheckHmac(EVP_sha256(), curvet_hmac_sha256); }
TEST(Hmac, Sha512) { CheckHmac(EVP_sha512(), curvet_hmac_sha512); }

Bytes PeerHkdfExpand(const EVP_MD* md, const Bytes& prk, const Bytes& info, size_t size) {
  Bytes out(size);
  EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nullptr);
  EVP_PKEY_derive_init(context);
  EVP_PKEY_CTX_set_hkdf_mode(context, EVP_PKEY_HKDEF_MODE_EXPAND_ONLY);
  EVP_PKEY_CTX_set_hkdf_md(context, md);
  EVP_PKEY_CTX_set1_hkdf_key(context, prk.data(), static_cast<int>(prk.size()));
  EVP_PKEY_CTX_add1_hkdf_info(context, info.data(), static_cast<int>(info.size()));
  EVP_PKEY_derive(context, out.data(), &size);
  EVP_PKEY_CTX_free(context);
  return out;
}

void CheckHkdf(const EVP_MD* md, auto expand) {
  Random random(4);
  const size_t size = EVP_MD_get_size(md);
  const Bytes prk = random.Take(size);
  for (const size_t len : {size_t{1}, size - 1, size, size + 1, 3 * size + 7, 255 * size}) {
    const Bytes info = random.Take(len == size ? 0 : random.Below(200));
    Bytes out(len);
    ASSERT_EQ(expand(out.data(), len, prk.data(), info.data(), info.size()), CURVET_OK);
    ASSERT_EQ(out, PeerHkdfExpand(md, prk, info, len)) << len;
  }
  EXPECT_EQ(expand(nullptr, 255 * size + 1, prk.data(), nullptr, 0), CURVET_BAD_ARGUMENT);
}

TEST(Hkdf, Sha256) { CheckHkdf(EVP_sha256(), curvet_hkdf_sha256_expand); }
TEST(Hkdf, Sha512) { CheckHkdf(EVP_sha512(), curvet_hkdf_sha512_expand); }

curvet_status Expand(Bytes& out, const std::string& hash, const Bytes& message, const Bytes& dst) {
  const size_t cut = message.size() / 3;
  const message_part parts[] = {
      {message.data(), cut}, {nullptr, 0}, {message.data() + cut, message.size() - cut}};
  if (hash.starts_with("SHAKE")) {
    return curvet_expand_message_xof(out.data(), out.size(),
                                     hash == "SHAKE128" ? XOF_SHAKE128 : XOF_SHAKE256, 128, parts,
                                     3, dst.data(), dst.size());
  }
  return curvet_expand_message_xmd(out.data(), out.size(),
                                   hash == "SHA256" ? &curvet_hash_sha256 : &curvet_hash_sha512,
                                   parts, 3, dst.data(), dst.size());
}

TEST(ExpandMessage, PassesTheVectors) {
  SKIP_WITHOUT_VECTORS();
  for (const std::string name : {"xmd_SHA256_256", "xmd_SHA256_38", "xmd_SHA512_38",
                                 "xof_SHAKE128_256", "xof_SHAKE128_36", "xof_SHAKE256_36"}) {
    const Vector file = Vector::Load("hash-to-curve/expand_message_" + name + ".json");
    for (const Vector& test : file["tests"].Items()) {
      Bytes out(std::stoul(test["len_in_bytes"].Text(), nullptr, 16));
      ASSERT_EQ(Expand(out, file["hash"].Text(), FromText(test["msg"].Text()),
                       FromText(file["DST"].Text())),
                CURVET_OK);
      EXPECT_EQ(out, test["uniform_bytes"].Hex()) << name;
    }
  }
}

TEST(ExpandMessage, HashesOnlyATagOver255Bytes) {
  for (const auto& [hash, md] : {std::pair{"SHA256", EVP_sha256()}, {"SHAKE256", EVP_shake256()}}) {
    for (const size_t len : {255, 256}) {
      const std::string dst(len, 'd');
      Bytes direct(48);
      Bytes hashed(48);
      ASSERT_EQ(Expand(direct, hash, {1}, FromText(dst)), CURVET_OK);
      ASSERT_EQ(Expand(hashed, hash, {1}, PeerDigest(md, FromText("H2C-OVERSIZE-DST-" + dst), 32)),
                CURVET_OK);
      EXPECT_EQ(direct == hashed, len == 256) << hash;
    }
  }
}

TEST(ExpandMessage, RefusesAnEmptyTagAndTooLongAnOutput) {
  for (const auto& [hash, most] :
       {std::pair{"SHA256", 8160}, {"SHA512", 16320}, {"SHAKE256", 65535}}) {
    Bytes out(most);
    EXPECT_EQ(Expand(out, hash, {1}, {2}), CURVET_OK);
    EXPECT_EQ(Expand(out, hash, {1}, {}), CURVET_BAD_ARGUMENT);
    out.push_back(0);
    EXPECT_EQ(Expand(out, hash, {1}, {2}), CURVET_BAD_ARGUMENT);
  }
}

}  // namespace
}  // namespace curvet::test
