#include "base/byte_strings.h"

#include <sodium.h>

namespace curvet {
namespace {

constexpr int kVariant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;

}  // namespace

std::string RandomBytes(size_t size) {
  std::string bytes(size, '\0');
  randombytes_buf(bytes.data(), size);
  return bytes;
}

Secret RandomSecret(size_t size) {
  Secret bytes(size, '\0');
  randombytes_buf(bytes.data(), size);
  return bytes;
}

std::string Base64Url(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), kVariant), '\0');
  sodium_bin2base64(text.data(), text.size(), In(bytes), bytes.size(), kVariant);
  text.pop_back();  // the NUL
  return text;
}

std::optional<std::string> FromBase64Url(std::string_view text) {
  std::string bytes(text.size(), '\0');
  size_t size = 0;
  if (sodium_base642bin(Out(bytes), bytes.size(), text.data(), text.size(), nullptr, &size, nullptr,
                        kVariant) != 0) {
    return std::nullopt;
  }
  bytes.resize(size);
  return bytes;
}

std::string RandomToken(std::string_view prefix) {
  return std::string(prefix) + Base64Url(RandomSecret(32));
}

std::string Blake2b(std::string_view bytes, std::string_view key) {
  std::string hash(crypto_generichash_BYTES, '\0');
  crypto_generichash(Out(hash), hash.size(), In(bytes), bytes.size(), In(key), key.size());
  return hash;
}

}  // namespace curvet
