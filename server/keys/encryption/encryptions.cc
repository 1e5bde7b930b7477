#include "keys/encryption/encryptions.h"

#include "base/turn.h"
#include "crypto/formats/versioned.h"
#include "keys/encryption/rows.h"

namespace curvet {
namespace {

// The rest of a block is lost when the server stops or the key changes, so it is a small part of
// the limit: by default 65,536.
constexpr uint32_t kBlocks = 1 << 14;

bool TakeOne(std::atomic<uint64_t>& left) {
  uint64_t before = left;
  while (before > 0 && !left.compare_exchange_weak(before, before - 1)) {
  }
  return before > 0;
}

absl::Status DecryptionFailed() {
  return Error(
      absl::StatusCode::kInvalidArgument, "DECRYPTION_FAILED",
      "the ciphertext does not open: it is damaged, or has another key or other associated "
      "data, or its version is missing or disabled",
      "ciphertext");
}

}  // namespace

absl::StatusOr<Encryptions::Handle> Encryptions::Spend(const Caller& caller, KeyRef ref) {
  while (true) {
    ASSIGN_OR_RETURN(Handle key, keys_.Use<Encrypting>(caller, ref));
    RETURN_IF_ERROR(key.CheckActive());
    if (TakeOne(key.version->encryptions_left())) return key;

    const rows::Key& stored = key.key->stored;
    const uint32_t version = key.version->number();
    const auto reserve = [&](store::Transaction& tx) {
      return rows::ReserveEncryptions(tx, stored, version, std::max(max_encryptions_ / kBlocks, 1U),
                                      max_encryptions_);
    };
    ASSIGN_OR_RETURN(const int64_t granted,
                     store_.WriteValue(store::Scope::KeyUsage(stored.id), reserve));
    if (granted > 0) {
      key.version->encryptions_left() += granted - 1;
      return key;
    }
    if (ref.version != 0) {
      return Error(absl::StatusCode::kFailedPrecondition, "KEY_VERSION_SPENT",
                   "that version has made all its encryptions (limits.key_encryptions); leave "
                   "key_version out",
                   "key_version");
    }
    RETURN_IF_ERROR(manager_.RotatePast(stored, version));
    RETURN_IF_ERROR(CheckStillWanted());
  }
}

absl::StatusOr<Ciphertext> Encryptions::Seal(const Caller& caller, const Handle& key,
                                             std::string_view plaintext,
                                             std::string_view associated_data) {
  ASSIGN_OR_RETURN(const std::string sealed,
                   key.Apply(&EncryptionScheme::Seal, plaintext, associated_data));
  const uint32_t version = key.version->number();
  Ciphertext ciphertext{formats::WriteVersioned(version, sealed), version};
  RETURN_IF_ERROR(keys_.Log(caller, {key, ciphertext.text}, "encrypted_sha256"));
  return ciphertext;
}

absl::StatusOr<Ciphertext> Encryptions::Encrypt(const Caller& caller, KeyRef ref,
                                                std::string_view plaintext,
                                                std::string_view associated_data) {
  RETURN_IF_ERROR(
      CheckLimit("plaintext", plaintext.size(), "message_bytes", limits_.message_bytes));
  RETURN_IF_ERROR(CheckLimit("associated_data", associated_data.size(), "message_bytes",
                             limits_.message_bytes));
  // What is encrypted must fit in a request to decrypt it, with base64 and all its other fields.
  const size_t size =
      (plaintext.size() + associated_data.size()) / 3 * 4 + 2 * ref.name.size() + 256;
  RETURN_IF_ERROR(CheckLimit("plaintext", size, "request_bytes", limits_.request_bytes));
  ASSIGN_OR_RETURN(const Handle key, Spend(caller, ref));
  return Seal(caller, key, plaintext, associated_data);
}

// Only the size of a request limits this, so that a lower limits.message_bytes locks nothing in.
absl::StatusOr<Encryptions::Opened> Encryptions::Open(const Caller& caller, std::string_view name,
                                                      std::string_view ciphertext,
                                                      std::string_view associated_data) {
  // First the current version, so that the key's own faults never depend on the ciphertext.
  RETURN_IF_ERROR(keys_.Use<Encrypting>(caller, {name}).status());
  const std::optional<formats::Versioned> sealed = formats::ReadVersioned(ciphertext);
  if (!sealed) return InvalidField("ciphertext", "must have the form vault:vN:BASE64");
  const absl::StatusOr<Handle> key = keys_.Use<Encrypting>(caller, {name, sealed->version});
  if (!key.ok()) return FieldOf(key.status()) == "key_version" ? DecryptionFailed() : key.status();
  std::optional<Secret> plaintext =
      key->Apply(&EncryptionScheme::Open, sealed->bytes, associated_data);
  if (!plaintext) return DecryptionFailed();
  return Opened{*key, *std::move(plaintext),
                formats::WriteVersioned(sealed->version, sealed->bytes)};
}

absl::StatusOr<Plaintext> Encryptions::Decrypt(const Caller& caller, std::string_view name,
                                               std::string_view ciphertext,
                                               std::string_view associated_data) {
  ASSIGN_OR_RETURN(Opened opened, Open(caller, name, ciphertext, associated_data));
  RETURN_IF_ERROR(keys_.Log(caller, {opened.key, opened.ciphertext}, "decrypted_sha256"));
  return Plaintext{std::move(opened.plaintext), opened.key.version->number()};
}

absl::StatusOr<Ciphertext> Encryptions::Rewrap(const Caller& caller, KeyRef ref,
                                               std::string_view ciphertext,
                                               std::string_view associated_data) {
  ASSIGN_OR_RETURN(const Opened opened, Open(caller, ref.name, ciphertext, associated_data));
  // Before the log, since it may have the call start again.
  ASSIGN_OR_RETURN(const Handle key, Spend(caller, ref));
  RETURN_IF_ERROR(keys_.Log(caller, {opened.key, opened.ciphertext}, "decrypted_sha256"));
  return Seal(caller, key, opened.plaintext, associated_data);
}

absl::StatusOr<DataKey> Encryptions::MakeDataKey(const Caller& caller, KeyRef ref, uint32_t bits,
                                                 std::string_view associated_data) {
  if (bits != 128 && bits != 256 && bits != 512) {
    return InvalidField("bits", "must be 128, 256 or 512");
  }
  Secret plaintext = RandomSecret(bits / 8);
  ASSIGN_OR_RETURN(Ciphertext ciphertext, Encrypt(caller, ref, plaintext, associated_data));
  return DataKey{std::move(plaintext), std::move(ciphertext)};
}

}  // namespace curvet
