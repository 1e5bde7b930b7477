#include "crypto/formats/key_file.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "base/hex_or_base64.h"
#include "base/text.h"
#include "crypto/formats/bare_value.h"
#include "crypto/formats/der.h"
#include "crypto/formats/encodings.h"
#include "crypto/formats/json_keys.h"
#include "crypto/formats/openssh.h"
#include "crypto/formats/pem.h"

namespace curvet::formats {
namespace {

constexpr size_t kRawKeySize = 32;
constexpr size_t kLongestBareKey = kRawKeySize + 2;  // with a line end; no text form is so short
constexpr size_t kLongestRawKey = 97;                // a point of P-384
constexpr int kMostWrappings = 2;                    // such as base64 of a file of hex

// Null when a public key is wanted.
using Wanted = const Passphrase*;

Part PartOf(Wanted wanted) { return wanted != nullptr ? Part::kPrivate : Part::kPublic; }

absl::Status Unrecognised(std::string_view what, Wanted wanted) {
  return Fault(absl::StrCat("is ", std::string(what),
                            " in which no key was recognised; give the key itself as PEM, DER, ",
                            wanted != nullptr ? "PKCS #12, an EIP-2335 keystore, " : "",
                            "a JWK or an OpenSSH key, or a raw key as bytes, hex or base64"));
}

// One byte repeated is a test key, and hides nothing however it is read.
bool IsOneByteRepeated(std::string_view bytes) {
  return bytes.size() == kRawKeySize && bytes.find_first_not_of(bytes[0]) == std::string_view::npos;
}

absl::StatusOr<Key> ReadBlock(const PemBlock& block, Wanted wanted) {
  if (!block.bytes) return Fault("has a PEM block that is cut short, or is not base64");
  if (block.label == "OPENSSH PRIVATE KEY") return ReadOpenSshPrivateKey(*block.bytes, *wanted);
  Secret der = *block.bytes;
  if (!block.dek_info.empty() && wanted != nullptr) {
    ASSIGN_OR_RETURN(der, DecryptPemBlock(block, *wanted));
  }
  ASSIGN_OR_RETURN(std::optional<Key> key,
                   wanted != nullptr ? ReadPrivateDer(der, *wanted) : ReadPublicDer(der));
  if (!key && !block.dek_info.empty()) return WrongPassphrase();
  if (!key) return Fault("has a PEM block that is damaged, or of a kind that is not read");
  key->was_encrypted |= !block.dek_info.empty();
  return *std::move(key);
}

absl::StatusOr<Key> ReadPem(const std::vector<PemBlock>& blocks, Wanted wanted) {
  const auto labelled = [&](std::string_view ending) {
    std::vector<const PemBlock*> found;
    for (const PemBlock& block : blocks) {
      const bool repeats = !found.empty() && found.front()->bytes == block.bytes;
      if (block.label.ends_with(ending) && !repeats) found.push_back(&block);
    }
    return found;
  };
  const auto private_keys = labelled("PRIVATE KEY");
  auto public_keys = labelled("PUBLIC KEY");
  if (public_keys.empty()) public_keys = labelled("CERTIFICATE");

  const auto& keys = wanted != nullptr ? private_keys : public_keys;
  if (keys.size() > 1) return SeveralKeys(PartOf(wanted));
  if (keys.size() == 1) return ReadBlock(*keys.front(), wanted);
  if (!private_keys.empty() || !public_keys.empty()) return WrongPart(PartOf(wanted));
  return Fault("has a PEM block of " + Quoted(blocks.front().label) + ", and no key that is read");
}

absl::StatusOr<Key> ReadBinary(std::string_view bytes, Wanted wanted) {
  if (IsDerSequence(bytes)) {
    ASSIGN_OR_RETURN(std::optional<Key> key,
                     wanted != nullptr ? ReadPrivateDer(bytes, *wanted) : ReadPublicDer(bytes));
    if (key) return *std::move(key);
    if (wanted != nullptr && ReadPublicDer(bytes).value_or(std::nullopt)) {
      return WrongPart(Part::kPrivate);
    }
  }
  if (bytes.starts_with(kOpenSshMagic)) {
    return wanted != nullptr ? ReadOpenSshPrivateKey(bytes, *wanted) : WrongPart(Part::kPublic);
  }
  if (bytes.size() > kLongestRawKey) return Unrecognised("a file", wanted);
  if (wanted == nullptr) return Key{.public_key = std::string(bytes)};
  return Key{.private_key = Secret(bytes)};
}

bool HoldsTwoRawKeys(std::string_view text) {
  const auto size_of = [](std::string_view part) {
    return DecodeHexOrBase64<Secret>(BareValueOf(part).text).value_or("").size();
  };
  // More lines of that length are more likely one long key.
  return std::ranges::count(Split(text, "\n"), kRawKeySize, size_of) == 2 &&
         size_of(text) <= 2 * kRawKeySize;
}

// A path or a phrase can be base64 by chance. A key's base64 has no spaces, and has its capitals
// only at the start and after slashes less than once in 2^30.
bool IsWords(std::string_view value) {
  const auto is_name = [](std::string_view part) {
    return std::ranges::none_of(part.substr(1), absl::ascii_isupper);
  };
  return !value.ends_with('=') && !DecodeHex<Secret>(value) &&
         (value.find(' ') != std::string_view::npos ||
          std::ranges::all_of(Split(value, "/"), is_name));
}

// Nothing in a raw key says what it is, so the text around it must not say otherwise.
absl::Status CheckSpelling(const BareValue& value, Wanted wanted) {
  if (wanted != nullptr && IsWords(value.text)) return Unrecognised("text", wanted);
  if (value.labelled_as.value_or(PartOf(wanted)) == PartOf(wanted)) return absl::OkStatus();
  return Fault(wanted != nullptr
                   ? "says in its name or a comment that it is a public key; give the private key"
                   : "says in its name that it is a private key; give only the public key");
}

absl::StatusOr<Key> Read(std::string_view bytes, Wanted wanted, int wrappings) {
  if (bytes.size() <= kLongestBareKey) {
    // In hex or base64, any bytes are meant as the key.
    const bool is_text = wrappings == 0 && IsText(bytes) && !IsOneByteRepeated(bytes);
    return is_text ? Unrecognised("text", wanted) : ReadBinary(bytes, wanted);
  }
  if (IsDerSequence(bytes)) return ReadBinary(bytes, wanted);
  const Secret text = PlainText(bytes);
  if (bytes.size() <= kLongestRawKey && !IsUtf8(text)) return ReadBinary(bytes, wanted);

  if (const std::vector<PemBlock> blocks = FindPemBlocks(text); !blocks.empty()) {
    if (wanted == nullptr || !HasJsonPrivateKey(text)) return ReadPem(blocks, wanted);
    const auto is_private = [](const PemBlock& block) {
      return block.label.ends_with("PRIVATE KEY");
    };
    if (std::ranges::any_of(blocks, is_private)) return SeveralKeys(Part::kPrivate);
  }
  if (LooksLikeJsonKey(text)) {
    return wanted != nullptr ? ReadJsonPrivateKey(text, *wanted) : ReadJsonPublicKey(text);
  }
  ASSIGN_OR_RETURN(std::optional<Key> ssh_key, FindOpenSshPublicKey(text));
  if (ssh_key && wanted != nullptr) return WrongPart(Part::kPrivate);
  if (ssh_key) return *std::move(ssh_key);
  if (text.find("PuTTY-User-Key-File") != Secret::npos) {
    return Fault("is a PuTTY key; convert it with: puttygen KEY -O private-openssh -o NEW");
  }
  if (wanted != nullptr && HoldsTwoRawKeys(text)) {
    return Fault("holds two raw keys; keep only the private key that you mean");
  }
  const BareValue value = BareValueOf(text);
  const std::optional<Secret> inner = DecodeHexOrBase64<Secret>(value.text);
  if (!inner || wrappings == kMostWrappings) {
    return IsText(bytes) ? Unrecognised("text", wanted) : ReadBinary(bytes, wanted);
  }
  ASSIGN_OR_RETURN(Key key, Read(*inner, wanted, wrappings + 1));
  if (key.is_raw()) RETURN_IF_ERROR(CheckSpelling(value, wanted));
  return key;
}

// `echo` and editors end even a raw key with a line end. A first byte of 0, 2 or 3 may instead be
// the sign of an integer or of a point, so such a key is left to be judged by its length.
std::string_view WithoutLineEnd(std::string_view file) {
  if (file.size() <= kRawKeySize) return file;
  const std::string_view rest = file.substr(kRawKeySize);
  const bool may_be_signed = file[0] == 0 || file[0] == 2 || file[0] == 3;
  return rest == "\r\n" || (rest == "\n" && !may_be_signed) ? file.substr(0, kRawKeySize) : file;
}

}  // namespace

absl::StatusOr<Key> ReadPrivateKey(std::string_view file, const Passphrase& passphrase) {
  if (std::ranges::all_of(file, absl::ascii_isspace) && file.size() != kRawKeySize) {
    return Fault("is empty");
  }
  file = WithoutLineEnd(file);
  if (file.size() == kRawKeySize && std::ranges::all_of(file, absl::ascii_isxdigit) &&
      !IsOneByteRepeated(file)) {
    return Fault(
        "is 32 hex digits, which spell only 16 bytes; if those characters are themselves the key, "
        "give them in base64");
  }
  return Read(file, &passphrase, 0);
}

absl::StatusOr<Key> ReadSecretKey(std::string_view file, const Passphrase& passphrase) {
  const Secret text = PlainText(file);
  if (WithoutLineEnd(file).size() <= kRawKeySize || LooksLikeJsonKey(text) ||
      !FindPemBlocks(text).empty()) {
    return ReadPrivateKey(file, passphrase);
  }
  if (!IsText(file) && !IsText(text)) {
    if (!file.ends_with('\n')) return Key{.private_key = Secret(file)};
    return Fault("ends in a line end, which may or may not be part of the key; give it in hex");
  }
  const BareValue value = BareValueOf(text);
  std::optional<Secret> bytes = DecodeHexOrBase64<Secret>(value.text);
  if (!bytes)
    return Fault("is neither hex nor base64; if that text is itself the key, give it in hex");
  RETURN_IF_ERROR(CheckSpelling(value, &passphrase));
  return Key{.private_key = *std::move(bytes)};
}

absl::StatusOr<Key> ReadPublicKey(std::string_view file) {
  return Read(WithoutLineEnd(file), nullptr, 0);
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 32;
  return '"' + absl::CHexEscape(std::string(text.substr(0, kLongest))) + '"';
}

absl::Status WrongPart(Part wanted) {
  return Fault(wanted == Part::kPrivate ? "holds a public key or a certificate, but no private key"
                                        : "holds a private key; give only the public key");
}

absl::Status SeveralKeys(Part wanted) {
  return Fault(absl::StrCat("holds two or more ", wanted == Part::kPrivate ? "private" : "public",
                            " keys; keep only the one that you mean"));
}

absl::Status UnservedType() {
  return Fault(
      "is a key of a type or curve that is not served; files may hold RSA, P-256, P-384, "
      "secp256k1, Ed25519 and X25519 keys");
}

}  // namespace curvet::formats
