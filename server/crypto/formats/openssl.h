// Owners for OpenSSL's objects, and the way between its keys and ours.
#pragma once

#include <openssl/bn.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include <memory>
#include <string_view>

#include "crypto/formats/key_file.h"

namespace curvet::formats {

template <auto Free>
struct Deleter {
  void operator()(auto* object) const { Free(object); }
};
template <typename T, auto Free>
using Owned = std::unique_ptr<T, Deleter<Free>>;

using Bignum = Owned<BIGNUM, BN_clear_free>;
using Pkey = Owned<EVP_PKEY, EVP_PKEY_free>;
using PkeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;
using ParamBuilder = Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free>;

// OpenSSL's number for the curve of an ECDSA key.
int CurveOf(KeyType type);

// Every input is far below 2 GiB.
inline int SizeOf(std::string_view bytes) { return static_cast<int>(bytes.size()); }

// For a call that fails only for want of memory or randomness. It is INTERNAL.
absl::Status OpenSslFailure();

// Null unless `der` is one such object and no more.
template <auto Free, typename T>
Owned<T, Free> FromDer(T* (*decode)(T**, const uint8_t**, long), std::string_view der) {
  const uint8_t* cursor = In(der);
  Owned<T, Free> object(decode(nullptr, &cursor, SizeOf(der)));
  if (cursor != In(der) + der.size()) object.reset();
  return object;
}

// Empty on failure.
template <typename T>
Secret ToDer(int (*encode)(const T*, uint8_t**), const T* object) {
  const int size = object != nullptr ? encode(object, nullptr) : 0;
  if (size <= 0) return {};
  Secret der(size, '\0');
  uint8_t* cursor = Out(der);
  encode(object, &cursor);
  return der;
}

Bignum ToBignum(std::string_view bytes);
Secret BytesOf(const BIGNUM& number);
// Empty if the key has no such integer.
Secret IntegerOf(const EVP_PKEY& key, const char* name);

Pkey BuildPkey(const char* type, OSSL_PARAM_BLD& builder, Part part);

// Null if the parts are malformed, or the point is not on its curve. An elliptic-curve key needs
// its public part.
Pkey ToPkey(const Key& key);
absl::StatusOr<Key> FromPkey(const EVP_PKEY& pkey, Part part);

}  // namespace curvet::formats
