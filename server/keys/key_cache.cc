#include "keys/key_cache.h"

#include "base/errors.h"
#include "keys/key_checks.h"

namespace curvet {
namespace {

constexpr size_t kCachedTables = 256;

// A table costs a few verifications. Waiting this long for each bounds the waste when more keys are
// busy than there are tables.
constexpr uint32_t kUsesBeforeTable = 16;

absl::StatusOr<std::shared_ptr<const SigningKey>> Load(store::Transaction& tx,
                                                       std::string_view name) {
  auto key = std::make_shared<SigningKey>();
  ASSIGN_OR_RETURN(key->stored, RequireKey(tx, name, "key"));
  RETURN_IF_ERROR(CheckUsable(key->stored, tx.epoch, "key"));
  ASSIGN_OR_RETURN(key->scheme, FindSignatureScheme(key->stored.algorithm));
  ASSIGN_OR_RETURN(std::vector<store::KeyVersion> versions,
                   store::ReadKeyVersions(tx, key->stored, 1, key->stored.latest_version));
  for (store::KeyVersion& version : versions) {
    key->versions.push_back(std::make_unique<SigningKeyVersion>(*key->scheme, std::move(version)));
  }
  return key;
}

}  // namespace

absl::StatusOr<const Signer*> SigningKeyVersion::signer() const {
  std::call_once(signer_once_, [this] { signer_ = scheme_.NewSigner(stored_.private_key); });
  if (!signer_.ok()) return signer_.status();
  return signer_->get();
}

KeyCache::KeyCache(store::Store& store, size_t capacity)
    : store_(store), keys_(capacity), tables_(kCachedTables) {
  store.OnChange([this](const store::Change& change) {
    if (change.action.starts_with("key.")) keys_.Forget(change.subject);
  });
}

absl::StatusOr<std::shared_ptr<const SigningKey>> KeyCache::Find(std::string_view name) {
  return keys_.Get(name, [&] {
    return store_.ReadValue([&](store::Transaction& tx) { return Load(tx, name); });
  });
}

std::vector<Verdict> KeyCache::Verify(const SigningKey& key, const SigningKeyVersion& version,
                                      std::span<const SignedInput> items) {
  const std::string_view public_key = version.stored_.public_key;
  const auto new_table = [&]() -> std::shared_ptr<const Verifier> {
    version.uses_without_table_ += items.size();
    if (version.uses_without_table_ < kUsesBeforeTable) return nullptr;
    version.uses_without_table_ = 0;
    return key.scheme->NewTableVerifier(public_key);
  };
  const auto table = tables_.Get(key.stored.id + std::to_string(version.number()), new_table);
  if (table.ok() && *table != nullptr) return (*table)->VerifyBatch(items);
  std::call_once(version.verifier_once_,
                 [&] { version.verifier_ = key.scheme->NewVerifier(public_key); });
  return version.verifier_->VerifyBatch(items);
}

absl::StatusOr<const SignatureScheme*> FindSignatureScheme(std::string_view algorithm_name) {
  ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(algorithm_name));
  if (const SignatureScheme* scheme = algorithm->signature_scheme()) return scheme;
  return Error(absl::StatusCode::kFailedPrecondition, "WRONG_KEY_PURPOSE",
               std::string(algorithm->name()) + " is not for signatures");
}

}  // namespace curvet
