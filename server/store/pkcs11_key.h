// An AES key in a PKCS #11 token, used only to encrypt and decrypt. It need not be extractable.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/byte_strings.h"

struct p11_kit_uri;

namespace curvet::store {

// An RFC 7512 URI that names a module, a token, a key and a file with the PIN.
class Pkcs11Uri {
 public:
  // An error does not quote the text, which may hold a PIN.
  static absl::StatusOr<Pkcs11Uri> Parse(const std::string& text);

  // The URI without its query.
  const std::string& name() const { return name_; }
  absl::StatusOr<Secret> ReadPin() const;

 private:
  friend class Pkcs11Key;

  std::shared_ptr<p11_kit_uri> parts_;
  std::string name_, pin_file_;
};

class Pkcs11Key {
 public:
  Pkcs11Key();
  ~Pkcs11Key();

  // Tries the PIN at most once, and never when one more failure would lock the token. Fails with
  // UNAUTHENTICATED if it is wrong or may not be tried.
  absl::Status Open(const Pkcs11Uri& uri, std::string_view pin);

  // Of Keyring::kKeySize bytes. docs/internals/formats.md gives the format.
  absl::StatusOr<Secret> Wrap(std::string_view key) const;
  absl::StatusOr<Secret> Unwrap(std::string_view wrapped) const;

 private:
  struct Session;
  const std::unique_ptr<Session> session_;
};

}  // namespace curvet::store
