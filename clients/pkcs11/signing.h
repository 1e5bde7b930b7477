#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "clients/pkcs11/objects.h"
#include "curvet/sha2.h"

namespace curvet::pkcs11 {

struct Mechanism {
  CK_MECHANISM_TYPE type;
  CK_KEY_TYPE key_type;
  size_t hash_size;  // of the SHA-2 function that it applies; 0 if the caller hashes, or nobody
  bool is_pss = false;
};

std::span<const Mechanism> Mechanisms();

// One signature in the making.
class Signing {
 public:
  Signing(std::shared_ptr<const Key> key, const CK_MECHANISM& chosen);

  size_t signature_size() const { return key_->signature_size; }

  void Add(std::string_view bytes);
  // Calls the server.
  std::string Finish();

 private:
  std::string Digest();

  std::shared_ptr<const Key> key_;
  const Mechanism* mechanism_;
  size_t pss_hash_size_ = 0, salt_size_ = 0;
  std::string input_;  // unless it is hashed as it comes
  curvet_sha256_state sha256_{};
  curvet_sha384_state sha384_{};
  curvet_sha512_state sha512_{};
};

}  // namespace curvet::pkcs11
