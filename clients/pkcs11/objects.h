// A key of the server, as PKCS #11 objects: its private key, its public key and its certificates.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "clients/pkcs11/cryptoki.h"

namespace curvet::pkcs11 {

// OpenSSL's engine can use no key of a token that holds an Ed25519 key, so those are kept apart.
enum Slot : CK_SLOT_ID { kMainSlot, kEd25519Slot, kSlots };

// One version of it, which goes on signing for its handle after a rotation.
struct Key {
  std::string name;
  uint32_t version = 0;
  CK_KEY_TYPE type = CKK_RSA;
  size_t signature_size = 0;
};

struct Object {
  Slot slot;
  std::map<CK_ATTRIBUTE_TYPE, std::string> attributes;
  std::shared_ptr<const Key> signs_with{};  // null unless it is a private key
};

// The last three are as the API gives them. A key that PKCS #11 cannot use has no objects.
std::vector<Object> ObjectsOf(const std::string& name, uint32_t version,
                              const std::string& algorithm, const std::string& public_key,
                              const std::string& certificate_chain);

}  // namespace curvet::pkcs11
