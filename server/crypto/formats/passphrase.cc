#include "crypto/formats/passphrase.h"

#include <condition_variable>
#include <mutex>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "base/turn.h"
#include "crypto/formats/limits.h"

namespace curvet::formats {
namespace {

// All imports together get the memory that one may take.
class MemoryBudget {
 public:
  absl::Status Take(uint64_t bytes, uint64_t total) {
    std::unique_lock lock(mutex_);
    while (!returned_.wait_for(lock, std::chrono::milliseconds(50),
                               [&] { return used_ == 0 || used_ + bytes <= total; })) {
      RETURN_IF_ERROR(CheckStillWanted());
    }
    used_ += bytes;
    return absl::OkStatus();
  }

  void Return(uint64_t bytes) {
    std::lock_guard lock(mutex_);
    used_ -= bytes;
    returned_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  uint64_t used_ = 0;
};

}  // namespace

absl::Status RequirePassphrase(const Passphrase& passphrase) {
  if (!passphrase.text.empty()) return absl::OkStatus();
  return Error(absl::StatusCode::kInvalidArgument, "PASSPHRASE_REQUIRED",
               "passphrase is required: the key is encrypted", "passphrase");
}

absl::Status WrongPassphrase() {
  return Error(absl::StatusCode::kInvalidArgument, "WRONG_PASSPHRASE",
               "passphrase is wrong, or the encrypted key is damaged", "passphrase");
}

absl::Status UnknownEncryption() {
  return Fault("is encrypted with a cipher or key derivation that is unknown, obsolete or damaged");
}

absl::Status CheckPbkdf2Rounds(uint64_t rounds, const KeyFileLimits& limits) {
  if (rounds == 0) return UnknownEncryption();
  return CheckLimit("private_key", rounds, "pbkdf2_rounds", limits.pbkdf2_rounds);
}

absl::StatusOr<Secret> Scrypt(const Passphrase& passphrase, std::string_view salt, ScryptCost cost,
                              size_t size) {
  uint64_t product = 0;
  if (__builtin_mul_overflow(cost.n, cost.r, &product) ||
      __builtin_mul_overflow(product, cost.p, &product)) {
    product = UINT64_MAX;
  }
  RETURN_IF_ERROR(CheckLimit("private_key", product, "scrypt_cost", passphrase.limits.scrypt_cost));
  const uint64_t most_memory = 128 * uint64_t{passphrase.limits.scrypt_cost} + (1 << 20);
  Secret key(size, '\0');
  // Without an output, OpenSSL only checks the costs. With sound ones, it can lack only memory.
  const auto derive = [&](uint8_t* out) {
    return EVP_PBE_scrypt(passphrase.text.data(), passphrase.text.size(), In(salt), salt.size(),
                          cost.n, cost.r, cost.p, most_memory, out, key.size()) == 1;
  };
  if (product == 0 || size == 0 || !derive(nullptr)) return UnknownEncryption();
  static MemoryBudget budget;
  const uint64_t memory = 128 * cost.r * (cost.n + cost.p);
  RETURN_IF_ERROR(budget.Take(memory, most_memory));
  const absl::Cleanup give_back = [&] { budget.Return(memory); };
  if (derive(Out(key))) return key;
  return Error(absl::StatusCode::kResourceExhausted, "OUT_OF_MEMORY",
               "the server lacks the memory for this key's scrypt", "private_key");
}

absl::StatusOr<Secret> Decrypt(const EVP_CIPHER* cipher, std::string_view key, std::string_view iv,
                               std::string_view ciphertext, Padding padding) {
  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context(EVP_CIPHER_CTX_new());
  const int mode = EVP_CIPHER_get_mode(cipher);
  if (!context || (mode != EVP_CIPH_CBC_MODE && mode != EVP_CIPH_CTR_MODE) ||
      SizeOf(key) != EVP_CIPHER_get_key_length(cipher) ||
      SizeOf(iv) != EVP_CIPHER_get_iv_length(cipher) ||
      !EVP_DecryptInit_ex(context.get(), cipher, nullptr, In(key), In(iv))) {
    return UnknownEncryption();
  }
  EVP_CIPHER_CTX_set_padding(context.get(), padding == Padding::kPkcs7);
  return FinishDecrypting(*context, ciphertext);
}

absl::StatusOr<Secret> FinishDecrypting(EVP_CIPHER_CTX& context, std::string_view ciphertext) {
  Secret plain(ciphertext.size() + EVP_MAX_BLOCK_LENGTH, '\0');
  int size = 0, last = 0;
  if (!EVP_DecryptUpdate(&context, Out(plain), &size, In(ciphertext), SizeOf(ciphertext)) ||
      !EVP_DecryptFinal_ex(&context, Out(plain) + size, &last)) {
    return WrongPassphrase();
  }
  plain.resize(size + last);
  return plain;
}

}  // namespace curvet::formats
