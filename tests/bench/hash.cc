#include <argon2.h>
#include <openssl/evp.h>

#include <memory>

#include "bench/harness.h"
#include "curvet/argon2.h"
#include "curvet/sha2.h"
#include "curvet/sha3.h"
#include "support/bytes.h"

namespace curvet::bench {
namespace {

using test::Bytes;

// Hashes 16 KiB. OpenSSL's algorithm and context are made once, outside the timing.
Contest Digest(const char* name, void (*ours)(uint8_t*, const uint8_t*, size_t)) {
  const std::shared_ptr<EVP_MD> md(EVP_MD_fetch(nullptr, name, nullptr), EVP_MD_free);
  const std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const Bytes in = test::Random(1).Take(16384);
  Bytes expected(EVP_MAX_MD_SIZE);
  EVP_Digest(in.data(), in.size(), expected.data(), nullptr, md.get(), nullptr);
  return {
      .peer = "OpenSSL",
      .inputs = 64,
      .ours =
          [=, out = Bytes(EVP_MAX_MD_SIZE)](size_t) mutable {
            ours(out.data(), in.data(), in.size());
            return out == expected;
          },
      .theirs =
          [=, out = Bytes(EVP_MAX_MD_SIZE)](size_t) mutable {
            EVP_DigestInit_ex(context.get(), md.get(), nullptr);
            EVP_DigestUpdate(context.get(), in.data(), in.size());
            EVP_DigestFinal_ex(context.get(), out.data(), nullptr);
            return out == expected;
          },
  };
}

// A password login's default costs. Both sides allocate, work on one thread and wipe.
Contest Argon2id() {
  static constexpr curvet_argon2id_costs kCosts = {.memory_kib = 65536, .passes = 3, .lanes = 4};
  const auto theirs = [] {
    Bytes password(12, 'p'), salt(16), out(64);
    argon2_context context{};
    context.out = out.data(), context.outlen = out.size();
    context.pwd = password.data(), context.pwdlen = password.size();
    context.salt = salt.data(), context.saltlen = salt.size();
    context.m_cost = kCosts.memory_kib, context.t_cost = kCosts.passes;
    context.lanes = kCosts.lanes, context.threads = 1;
    context.version = ARGON2_VERSION_13;
    return argon2id_ctx(&context) == ARGON2_OK ? out : Bytes();
  };
  const Bytes expected = theirs();
  return {
      .peer = "libargon2",
      .inputs = 1,
      .ours =
          [=](size_t) {
            Bytes password(12, 'p'), salt(16), out(64);
            const size_t size = curvet_argon2id_memory_size(&kCosts);
            const auto memory = std::make_unique_for_overwrite<uint8_t[]>(size);
            return curvet_argon2id(out.data(), out.size(), password.data(), password.size(),
                                   salt.data(), salt.size(), &kCosts, memory.get(),
                                   size) == CURVET_OK &&
                   out == expected;
          },
      .theirs = [=](size_t) { return theirs() == expected; },
  };
}

const Row kSha256("x86/hash/sha256", [] { return Digest("SHA256", curvet_sha256); });
const Row kSha512("x86/hash/sha512", [] { return Digest("SHA512", curvet_sha512); });
const Row kSha3("x86/hash/sha3_256", [] { return Digest("SHA3-256", curvet_sha3_256); });
const Row kArgon2id("x86/hash/argon2id", Argon2id);

}  // namespace
}  // namespace curvet::bench
