// JWTs that others have signed (RFC 7515 and 7519), and those others' keys (RFC 7517).
// Faults are as in formats/key_file.h.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "crypto/formats/openssl.h"

namespace curvet::jose {

// Null unless `text` is a JSON object, and shallow enough to copy and print.
nlohmann::json ParseObject(std::string_view text);

// Empty if the member is absent, or of another type.
std::string TextOf(const nlohmann::json& object, const char* name);

// The start of someone else's value, as JSON in ASCII, fit to stand in a message.
std::string Excerpt(const nlohmann::json& value);

struct JwsAlgorithm;

// Nothing in it is to be believed until KeySet::Signed says so. Of the header, only `alg` and `kid`
// are kept: a key that a token carries or points to counts for nothing.
struct Jwt {
  static absl::StatusOr<Jwt> Parse(std::string_view text);

  const JwsAlgorithm* algorithm;  // which has a public key, so never "none" or HMAC
  std::string kid;
  nlohmann::json claims;
  std::string signed_part;
  std::string signature;
};

// Any thread may use it.
class KeySet {
 public:
  // A JWK Set, or one JWK. Keys of other types or for other uses are passed over, but one must be
  // left.
  static absl::StatusOr<KeySet> Read(std::string_view text);

  bool Has(std::string_view kid) const;
  bool Signed(const Jwt& jwt) const;

 private:
  struct Key {
    std::string kid;
    std::string alg;  // empty: any for its type
    KeyType type;
    formats::Pkey pkey;
  };

  static absl::StatusOr<Key> ReadKey(const nlohmann::json& jwk);

  std::vector<Key> keys_;
};

}  // namespace curvet::jose
