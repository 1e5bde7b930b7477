#include "base/byte_strings.h"

#include <sodium.h>

#include <algorithm>

namespace curvet {
namespace {

std::string ToDigits(std::string_view bytes, int variant) {
  std::string text(sodium_base64_encoded_len(bytes.size(), variant), '\0');
  sodium_bin2base64(text.data(), text.size(), In(bytes), bytes.size(), variant);
  text.pop_back();  // the NUL
  return text;
}

std::optional<std::string> FromDigits(std::string_view text, int variant, const char* skipped) {
  // Some builds of libsodium take bytes above 127 for digits, and all take NUL for a skipped one.
  if (!std::ranges::all_of(text, [](uint8_t c) { return c != 0 && c < 128; })) return std::nullopt;
  std::string bytes(text.size(), '\0');
  size_t size = 0;
  if (sodium_base642bin(Out(bytes), bytes.size(), text.data(), text.size(), skipped, &size, nullptr,
                        variant) != 0) {
    return std::nullopt;
  }
  bytes.resize(size);
  return bytes;
}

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
  return ToDigits(bytes, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

std::optional<std::string> FromBase64Url(std::string_view text) {
  return FromDigits(text, sodium_base64_VARIANT_URLSAFE_NO_PADDING, nullptr);
}

std::string Base64(std::string_view bytes) {
  return ToDigits(bytes, sodium_base64_VARIANT_ORIGINAL);
}

std::optional<std::string> FromBase64(std::string_view text) {
  return FromDigits(text, sodium_base64_VARIANT_ORIGINAL, "\r\n");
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
