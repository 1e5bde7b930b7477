#include "keys/signatures.h"

#include "base/errors.h"
#include "keys/key_checks.h"

namespace curvet {
namespace {

absl::Status MissingInput() {
  return InvalidField("message", "or digest is required; a message may be empty");
}

std::vector<absl::StatusOr<std::string>> SignAll(const SigningKeyVersion& version,
                                                 std::span<const SignatureInput> inputs) {
  const absl::StatusOr<const Signer*> signer = version.signer();
  if (signer.ok()) return (*signer)->SignBatch(inputs);
  return std::vector<absl::StatusOr<std::string>>(inputs.size(), signer.status());
}

}  // namespace

absl::Status Signatures::CheckInput(const SignatureScheme& scheme,
                                    std::optional<SignatureInput> input) const {
  if (!input) return MissingInput();
  if (!input->is_digest) {
    return CheckLimit("message", input->bytes.size(), "message_bytes", limits_.message_bytes);
  }
  if (scheme.digest_size() == 0) {
    return InvalidField("digest", "is not taken by this algorithm; send the message");
  }
  if (input->bytes.size() != scheme.digest_size()) {
    return InvalidField("digest", "must have " + std::to_string(scheme.digest_size()) + " bytes");
  }
  return absl::OkStatus();
}

absl::StatusOr<Signatures::FoundKey> Signatures::Find(const Caller& caller, const KeyUse& use) {
  if (use.key.empty()) return InvalidField("key", "is required");
  if (!use.input) return MissingInput();
  RETURN_IF_ERROR(CheckLimit("key", use.key.size(), "name_bytes", limits_.name_bytes));
  RETURN_IF_ERROR(caller.CheckKeyAccess(use.key));
  ASSIGN_OR_RETURN(std::shared_ptr<const SigningKey> key, keys_.Find(use.key));
  ASSIGN_OR_RETURN(const int64_t number,
                   ResolveVersion(key->stored, use.key_version, "key_version"));
  const SigningKeyVersion* version = key->versions[number - 1].get();
  if (!version->enabled()) {
    return Error(absl::StatusCode::kFailedPrecondition, "KEY_DISABLED",
                 "that version of the key is disabled", "key_version");
  }
  RETURN_IF_ERROR(CheckInput(*key->scheme, use.input));
  return FoundKey{std::move(key), version};
}

absl::StatusOr<std::vector<absl::StatusOr<Signature>>> Signatures::Sign(
    const Caller& caller, std::span<const KeyUse> items) {
  ASSIGN_OR_RETURN(const absl::Time now, store_.CachedNow());
  std::vector<absl::StatusOr<FoundKey>> found;
  found.reserve(items.size());
  for (const KeyUse& item : items) found.push_back(Find(caller, item));

  std::vector<absl::StatusOr<Signature>> results;
  results.reserve(items.size());
  std::string log_lines;
  while (results.size() < items.size()) {
    const size_t first = results.size();
    if (!found[first].ok()) {
      results.emplace_back(found[first].status());
      continue;
    }
    // Neighbours with one key go to its signer together.
    const SigningKeyVersion* version = found[first]->version;
    std::vector<SignatureInput> inputs;
    for (size_t i = first; i < items.size() && found[i].ok() && found[i]->version == version; i++) {
      inputs.push_back(*items[i].input);
    }
    for (absl::StatusOr<std::string>& signature : SignAll(*version, inputs)) {
      if (!signature.ok()) {
        results.emplace_back(signature.status());
        continue;
      }
      SigningLog::Format(log_lines,
                         {now, caller.id(), items[first].key, version->number(), *signature});
      results.emplace_back(Signature{*std::move(signature), version->number()});
    }
  }
  if (!log_lines.empty()) RETURN_IF_ERROR(log_.Append(log_lines));
  return results;
}

absl::StatusOr<Verification> Signatures::Verify(const Caller& caller, const KeyUse& use,
                                                std::string_view signature) {
  ASSIGN_OR_RETURN(const FoundKey found, Find(caller, use));
  const SigningKey& key = *found.key;
  const Verdict verdict = keys_.Verify(key, *found.version, *use.input, signature);
  if (verdict == Verdict::kValid) return Verification{verdict, found.version->number()};
  if (verdict != Verdict::kMismatch || use.key_version != 0) return Verification{verdict};

  for (auto other = key.versions.rbegin(); other != key.versions.rend(); ++other) {
    const SigningKeyVersion& version = **other;
    if (&version != found.version && version.enabled() &&
        keys_.Verify(key, version, *use.input, signature) == Verdict::kValid) {
      return Verification{Verdict::kValid, version.number()};
    }
  }
  return Verification{verdict};
}

absl::StatusOr<Verification> Signatures::VerifyWithPublicKey(std::string_view algorithm,
                                                             std::string_view public_key,
                                                             std::optional<SignatureInput> input,
                                                             std::string_view signature) const {
  ASSIGN_OR_RETURN(const SignatureScheme* scheme, FindSignatureScheme(algorithm));
  RETURN_IF_ERROR(CheckInput(*scheme, input));
  return Verification{scheme->NewVerifier(public_key)->Verify(*input, signature)};
}

}  // namespace curvet
