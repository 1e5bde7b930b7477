#include "crypto/formats/openssh.h"

#include <botan/ffi.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/errors.h"
#include "base/hex_or_base64.h"
#include "base/ssh_wire.h"
#include "base/text.h"
#include "crypto/formats/encodings.h"
#include "crypto/formats/limits.h"
#include "crypto/formats/passphrase.h"
#include "crypto/formats/rsa_parts.h"

namespace curvet::formats {
namespace {

using ssh::Reader;

struct SshType {
  std::string_view name;
  KeyType type;
};
constexpr SshType kSshTypes[] = {{"ssh-rsa", KeyType::kRsa},
                                 {"ecdsa-sha2-nistp256", KeyType::kP256},
                                 {"ecdsa-sha2-nistp384", KeyType::kP384},
                                 {"ssh-ed25519", KeyType::kEd25519}};

absl::Status Damaged() { return Fault("is a damaged OpenSSH key"); }

absl::StatusOr<Key> ReadRsa(Reader& in, Part part) {
  RsaParts parts;
  if (part == Part::kPublic) {
    for (Secret* number : {&parts.e, &parts.n}) *number = in.String();
  } else {
    for (Secret* number : {&parts.n, &parts.e, &parts.d, &parts.q_inverse, &parts.p, &parts.q}) {
      *number = in.String();
    }
  }
  return in.ok() ? RsaKey(std::move(parts), part) : Damaged();
}

absl::StatusOr<Key> ReadKey(Reader& in, Part part) {
  const SshType* named = std::ranges::find(kSshTypes, in.String(), &SshType::name);
  if (!in.ok()) return Damaged();
  if (named == std::end(kSshTypes)) return UnservedType();
  if (named->type == KeyType::kRsa) return ReadRsa(in, part);
  Key key{.type = named->type};
  if (IsEcdsa(key.type)) in.String();  // the curve's name again
  key.public_key = in.String();
  if (part == Part::kPrivate) {
    const std::string_view secret = in.String();
    key.private_key =
        IsEcdsa(key.type) ? Padded(secret, ScalarSize(key.type)).value_or("") : Secret(secret);
  }
  if (!in.ok()) return Damaged();
  return key;
}

// OpenSSL lacks bcrypt_pbkdf, which is all that Botan is linked for.
absl::StatusOr<Secret> Decrypted(std::string_view ciphertext, std::string cipher_name,
                                 Reader derivation, const Passphrase& passphrase) {
  const bool is_aes = cipher_name.starts_with("aes") && cipher_name.find('@') == std::string::npos;
  const EVP_CIPHER* cipher =
      is_aes ? EVP_get_cipherbyname(cipher_name.insert(3, "-").c_str()) : nullptr;
  if (cipher == nullptr) {
    return Fault(
        "has a cipher that is not read; change it with: ssh-keygen -p -Z aes256-ctr -f KEY");
  }
  RETURN_IF_ERROR(RequirePassphrase(passphrase));
  const std::string_view salt = derivation.String();
  const uint32_t rounds = derivation.Number();
  RETURN_IF_ERROR(
      CheckLimit("private_key", rounds, "bcrypt_rounds", passphrase.limits.bcrypt_rounds));
  const size_t key_size = EVP_CIPHER_get_key_length(cipher);
  Secret derived(key_size + EVP_CIPHER_get_iv_length(cipher), '\0');
  if (!derivation.ok() || rounds == 0 ||
      botan_pwdhash("Bcrypt-PBKDF", rounds, 0, 0, Out(derived), derived.size(),
                    passphrase.text.data(), passphrase.text.size(), In(salt), salt.size()) != 0) {
    return Damaged();
  }
  const std::string_view key_and_iv = derived;
  return Decrypt(cipher, key_and_iv.substr(0, key_size), key_and_iv.substr(key_size), ciphertext,
                 Padding::kNone);
}

// The base64 of each public key.
std::set<std::string> PublicKeysIn(std::string_view text) {
  std::set<std::string> keys;
  std::string_view previous;
  for (const std::string_view word : Split(text, " \t\n\"'")) {
    const std::string_view type = std::exchange(previous, word);
    const bool follows_type = type.starts_with("ssh-") || type.starts_with("ecdsa-sha2-");
    if (follows_type && word.starts_with("AAAA")) keys.emplace(word);
  }
  // RFC 4716, section 3: a header has a colon, and a backslash continues it on the next line.
  std::optional<std::string> body;
  bool continues = false;
  for (std::string_view line : Split(text, "\n")) {
    line = Trim(line);
    if (line == "---- BEGIN SSH2 PUBLIC KEY ----") {
      body = "";
    } else if (body && line == "---- END SSH2 PUBLIC KEY ----") {
      keys.insert(*body);
      body.reset();
    } else if (body && !continues && line.find(':') == std::string_view::npos) {
      body->append(line);
    }
    continues = line.ends_with('\\');
  }
  return keys;
}

}  // namespace

absl::StatusOr<Key> ReadOpenSshPrivateKey(std::string_view bytes, const Passphrase& passphrase) {
  Reader file(bytes);
  const bool has_magic = file.Bytes(kOpenSshMagic.size() + 1).starts_with(kOpenSshMagic);
  const std::string_view cipher = file.String();
  file.String();  // the key derivation's name
  const Reader derivation(file.String());
  if (file.Number() > 1) return SeveralKeys(Part::kPrivate);
  Reader public_part(file.String());
  Secret secret_part(file.String());
  if (!has_magic || !file.ok()) return Damaged();
  ASSIGN_OR_RETURN(Key stated, ReadKey(public_part, Part::kPublic));

  const bool encrypted = cipher != "none";
  if (encrypted) {
    ASSIGN_OR_RETURN(secret_part,
                     Decrypted(secret_part, std::string(cipher), derivation, passphrase));
  }
  Reader private_part(secret_part);
  const uint32_t check = private_part.Number();
  if (private_part.Number() != check) return encrypted ? WrongPassphrase() : Damaged();
  ASSIGN_OR_RETURN(Key key, ReadKey(private_part, Part::kPrivate));
  key.was_encrypted = encrypted;
  key.public_key = std::move(stated.public_key);
  return key;
}

absl::StatusOr<std::optional<Key>> FindOpenSshPublicKey(std::string_view text) {
  const std::set<std::string> keys = PublicKeysIn(text);
  if (keys.empty()) return std::nullopt;
  if (keys.size() > 1) return SeveralKeys(Part::kPublic);
  const std::string bytes = DecodeBase64(*keys.begin()).value_or("");
  Reader in(bytes);
  return ReadKey(in, Part::kPublic);
}

std::string WriteOpenSshPublicKey(const Key& key, std::string_view comment) {
  const SshType* named = std::ranges::find(kSshTypes, key.type, &SshType::type);
  const Pkey pkey = ToPkey(key);
  if (named == std::end(kSshTypes) || !pkey) return "";
  std::string blob = ssh::String(named->name);
  if (key.type == KeyType::kRsa) {
    const RsaParts parts = RsaPartsOf(*pkey);
    blob += ssh::Integer(parts.e) + ssh::Integer(parts.n);
  } else {
    if (IsEcdsa(key.type)) blob += ssh::String(named->name.substr(named->name.rfind('-') + 1));
    blob += ssh::String(key.public_key);
  }
  return (std::string(named->name) + " " + Base64(blob) + " ").append(comment) + "\n";
}

}  // namespace curvet::formats
