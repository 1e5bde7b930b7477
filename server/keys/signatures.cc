#include "keys/signatures.h"

#include <map>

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

std::vector<absl::StatusOr<Verification>> Signatures::Verify(const Caller& caller,
                                                             std::span<const VerifyItem> items) {
  // Items with one stored key go to its verifier together.
  struct Group {
    FoundKey found;
    std::vector<size_t> places;
    std::vector<SignedInput> items;
  };
  std::map<const SigningKeyVersion*, Group> groups;
  std::vector<absl::StatusOr<Verification>> results(items.size());
  for (size_t place = 0; place < items.size(); place++) {
    const VerifyItem& item = items[place];
    if (!item.algorithm.empty() || !item.public_key.empty()) {
      results[place] = VerifyWithPublicKey(item);
    } else if (const absl::StatusOr<FoundKey> found = Find(caller, item.use); !found.ok()) {
      results[place] = found.status();
    } else {
      Group& group = groups[found->version];
      group.found = *found;
      group.places.push_back(place);
      group.items.push_back({*item.use.input, item.signature});
    }
  }

  for (const auto& [version, group] : groups) {
    const std::vector<Verdict> verdicts = keys_.Verify(*group.found.key, *version, group.items);
    for (size_t i = 0; i < verdicts.size(); i++) {
      const size_t place = group.places[i];
      if (verdicts[i] == Verdict::kMismatch && items[place].use.key_version == 0) {
        results[place] = TryOtherVersions(group.found, group.items[i]);
      } else {
        results[place] =
            Verification{verdicts[i], verdicts[i] == Verdict::kValid ? version->number() : 0};
      }
    }
  }
  return results;
}

Verification Signatures::TryOtherVersions(const FoundKey& tried, const SignedInput& item) {
  const SigningKey& key = *tried.key;
  for (auto other = key.versions.rbegin(); other != key.versions.rend(); ++other) {
    const SigningKeyVersion& version = **other;
    if (&version != tried.version && version.enabled() &&
        keys_.Verify(key, version, {&item, 1}).front() == Verdict::kValid) {
      return {Verdict::kValid, version.number()};
    }
  }
  return {Verdict::kMismatch};
}

absl::StatusOr<Verification> Signatures::VerifyWithPublicKey(const VerifyItem& item) const {
  const KeyUse& use = item.use;
  if (!use.key.empty() || use.key_version != 0) {
    return InvalidField(use.key.empty() ? "key_version" : "key",
                        "may not be given with algorithm or public_key");
  }
  if (item.public_key.empty()) return InvalidField("public_key", "is required without key");
  ASSIGN_OR_RETURN(const SignatureScheme* scheme, FindSignatureScheme(item.algorithm));
  RETURN_IF_ERROR(CheckInput(*scheme, use.input));
  return Verification{scheme->NewVerifier(item.public_key)->Verify(*use.input, item.signature)};
}

}  // namespace curvet
