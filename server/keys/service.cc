#include "absl/strings/numbers.h"
#include "curvet/v1/key.pb.h"
#include "keys/key_manager.h"
#include "keys/services.h"
#include "rpc/duration.h"
#include "rpc/paging.h"
#include "rpc/timestamp.h"

namespace curvet {
namespace {

void SetKey(v1::Key* key, const KeyInfo& info) {
  key->set_name(info.name);
  key->set_algorithm(info.algorithm);
  key->set_version(info.version);
  key->set_public_key(info.public_key);
  SetTimestamp(key->mutable_create_time(), info.create_time);
  key->set_disabled(!info.enabled);
  key->set_held(info.held);
  key->set_jwks(info.serves_jwks);
  if (!info.certificate_chain.empty()) key->set_certificate_chain(info.certificate_chain);
  key->set_exportable(info.exportable);
  key->set_current_version(info.current_version);
  key->set_published_version(info.published_version);
  if (info.next_rotation_time != store::kNever) {
    key->mutable_rotation_period()->set_seconds(absl::ToInt64Seconds(info.rotation_period));
    SetTimestamp(key->mutable_next_rotation_time(), info.next_rotation_time);
  }
  if (info.destroy_time != store::kNever)
    SetTimestamp(key->mutable_destroy_time(), info.destroy_time);
}

template <typename Response>
absl::StatusOr<Response> Reply(const absl::StatusOr<KeyInfo>& info) {
  RETURN_IF_ERROR(info.status());
  Response response;
  SetKey(response.mutable_key(), *info);
  return response;
}

void SetVersion(v1::KeyVersion* version, const VersionInfo& info) {
  version->set_version(info.version);
  version->set_public_key(info.public_key);
  SetTimestamp(version->mutable_create_time(), info.create_time);
  version->set_disabled(!info.enabled);
  version->set_imported(info.imported);
}

template <typename Response>
absl::StatusOr<Response> Reply(const absl::StatusOr<VersionInfo>& info) {
  RETURN_IF_ERROR(info.status());
  Response response;
  SetVersion(response.mutable_version(), *info);
  return response;
}

absl::StatusOr<PublicKeyFormat> PublicKeyFormatNamed(std::string_view name) {
  if (name.empty()) return PublicKeyFormat::kDefault;
  if (name == "pem") return PublicKeyFormat::kPem;
  if (name == "der") return PublicKeyFormat::kDer;
  if (name == "jwk") return PublicKeyFormat::kJwk;
  if (name == "ssh") return PublicKeyFormat::kSsh;
  if (name == "raw") return PublicKeyFormat::kRaw;
  return InvalidField("format", "must be pem, der, jwk, ssh or raw");
}

class KeyService {
 public:
  KeyService(KeyManager& keys, const Limits& limits) : keys_(keys), max_page_(limits.page_items) {}

  void Register(Host& host) {
    host.Rpc("KeyService/CreateKey", kSlow, this, &KeyService::CreateKey);
    host.Rpc("KeyService/ImportKey", kSlow, this, &KeyService::ImportKey);
    host.Rpc("KeyService/ImportKeyVersions", kSlow, this, &KeyService::ImportKeyVersions);
    host.Rpc("KeyService/GetKey", kWaitsForDisk, this, &KeyService::GetKey);
    host.Rpc("KeyService/ExportPublicKey", kWaitsForDisk, this, &KeyService::ExportPublicKey);
    host.Rpc("KeyService/ExportPrivateKey", kSlow, this, &KeyService::ExportPrivateKey);
    host.Rpc("KeyService/ListKeys", kSlow, this, &KeyService::ListKeys);
    host.Rpc("KeyService/RotateKey", kSlow, this, &KeyService::RotateKey);
    host.Rpc("KeyService/DisableKey", kUrgent, this, &KeyService::DisableKey);
    host.Rpc("KeyService/EnableKey", kSlow, this, &KeyService::EnableKey);
    host.Rpc("KeyService/ScheduleRotation", kSlow, this, &KeyService::ScheduleRotation);
    host.Rpc("KeyService/ListKeyVersions", kWaitsForDisk, this, &KeyService::ListKeyVersions);
    host.Rpc("KeyService/DisableKeyVersion", kUrgent, this, &KeyService::DisableKeyVersion);
    host.Rpc("KeyService/EnableKeyVersion", kSlow, this, &KeyService::EnableKeyVersion);
    host.Rpc("KeyService/DeleteKey", kSlow, this, &KeyService::DeleteKey);
    host.Rpc("KeyService/UndeleteKey", kSlow, this, &KeyService::UndeleteKey);
    host.Rpc("KeyService/SetCertificateChain", kSlow, this, &KeyService::SetCertificateChain);
    host.Rpc("KeyService/SetJwks", kSlow, this, &KeyService::SetJwks);
  }

 private:
  absl::StatusOr<v1::CreateKeyResponse> CreateKey(const Caller& caller,
                                                  const v1::CreateKeyRequest& request) {
    return Reply<v1::CreateKeyResponse>(keys_.Create(caller, request.name(), request.algorithm(),
                                                     request.request_id(), request.exportable()));
  }

  absl::StatusOr<v1::ImportKeyResponse> ImportKey(const Caller& caller,
                                                  const v1::ImportKeyRequest& request) {
    return Reply<v1::ImportKeyResponse>(keys_.Import(caller, request.name(), request.algorithm(),
                                                     request.private_key(), request.request_id(),
                                                     request.passphrase(), request.exportable()));
  }

  absl::StatusOr<v1::ImportKeyVersionsResponse> ImportKeyVersions(
      const Caller& caller, const v1::ImportKeyVersionsRequest& request) {
    std::vector<ForeignVersion> versions;
    for (const v1::ImportedVersion& each : request.versions()) {
      versions.push_back(
          {each.version(), each.private_key(), each.mac_key(), each.certificate_chain()});
    }
    return Reply<v1::ImportKeyVersionsResponse>(
        keys_.ImportVersions(caller, request.name(), request.algorithm(), versions,
                             request.request_id(), request.exportable()));
  }

  absl::StatusOr<v1::ExportPublicKeyResponse> ExportPublicKey(
      const Caller& caller, const v1::ExportPublicKeyRequest& request) {
    ASSIGN_OR_RETURN(const PublicKeyFormat format, PublicKeyFormatNamed(request.format()));
    std::optional<std::string_view> root;
    if (request.has_taproot_merkle_root()) root = request.taproot_merkle_root();
    ASSIGN_OR_RETURN(const KeyFile file,
                     keys_.ExportPublic(caller, request.name(), request.version(), format, root));
    v1::ExportPublicKeyResponse response;
    response.set_public_key(file.bytes);
    response.set_version(file.version);
    return response;
  }

  absl::StatusOr<v1::ExportPrivateKeyResponse> ExportPrivateKey(
      const Caller& caller, const v1::ExportPrivateKeyRequest& request) {
    ASSIGN_OR_RETURN(
        const KeyFile file,
        keys_.ExportPrivate(caller, request.name(), request.version(), request.passphrase()));
    v1::ExportPrivateKeyResponse response;
    response.set_private_key(file.bytes);
    response.set_version(file.version);
    return response;
  }

  absl::StatusOr<v1::GetKeyResponse> GetKey(const Caller& caller,
                                            const v1::GetKeyRequest& request) {
    return Reply<v1::GetKeyResponse>(keys_.Get(caller, request.name(), request.version()));
  }

  absl::StatusOr<v1::ListKeysResponse> ListKeys(const Caller& caller,
                                                const v1::ListKeysRequest& request) {
    ASSIGN_OR_RETURN(const Page page, Page::Of(request, max_page_));
    ASSIGN_OR_RETURN(std::vector<KeyInfo> keys, keys_.List(caller, page.after, page.size + 1));
    v1::ListKeysResponse response;
    response.set_next_page_token(page.Cut(keys, &KeyInfo::name));
    for (KeyInfo& key : keys) {
      if (!request.with_certificates()) key.certificate_chain.clear();
      SetKey(response.add_keys(), key);
    }
    return response;
  }

  absl::StatusOr<v1::RotateKeyResponse> RotateKey(const Caller& caller,
                                                  const v1::RotateKeyRequest& request) {
    return Reply<v1::RotateKeyResponse>(
        keys_.Rotate(caller, request.name(), request.request_id(),
                     request.publish_only() ? Rotation::kPublishOnly : Rotation::kActivate));
  }

  absl::StatusOr<v1::DisableKeyResponse> DisableKey(const Caller& caller,
                                                    const v1::DisableKeyRequest& request) {
    return Reply<v1::DisableKeyResponse>(keys_.SetEnabled(caller, request.name(), false));
  }

  absl::StatusOr<v1::EnableKeyResponse> EnableKey(const Caller& caller,
                                                  const v1::EnableKeyRequest& request) {
    return Reply<v1::EnableKeyResponse>(keys_.SetEnabled(caller, request.name(), true));
  }

  absl::StatusOr<v1::ScheduleRotationResponse> ScheduleRotation(
      const Caller& caller, const v1::ScheduleRotationRequest& request) {
    absl::Duration period;
    if (request.has_period()) {
      ASSIGN_OR_RETURN(period, ReadDuration("period", request.period()));
    }
    return Reply<v1::ScheduleRotationResponse>(keys_.Schedule(caller, request.name(), period));
  }

  absl::StatusOr<v1::ListKeyVersionsResponse> ListKeyVersions(
      const Caller& caller, const v1::ListKeyVersionsRequest& request) {
    ASSIGN_OR_RETURN(const Page page, Page::Of(request, max_page_));
    uint32_t after = 0;
    if (!page.after.empty() && !absl::SimpleAtoi(page.after, &after)) return BadPageToken();
    ASSIGN_OR_RETURN(auto versions,
                     keys_.ListVersions(caller, request.name(), after, page.size + 1));
    v1::ListKeyVersionsResponse response;
    response.set_next_page_token(
        page.Cut(versions, [](const VersionInfo& last) { return std::to_string(last.version); }));
    for (const VersionInfo& version : versions) SetVersion(response.add_versions(), version);
    return response;
  }

  absl::StatusOr<v1::DisableKeyVersionResponse> DisableKeyVersion(
      const Caller& caller, const v1::DisableKeyVersionRequest& request) {
    return Reply<v1::DisableKeyVersionResponse>(
        keys_.SetVersionEnabled(caller, request.name(), request.version(), false));
  }

  absl::StatusOr<v1::EnableKeyVersionResponse> EnableKeyVersion(
      const Caller& caller, const v1::EnableKeyVersionRequest& request) {
    return Reply<v1::EnableKeyVersionResponse>(
        keys_.SetVersionEnabled(caller, request.name(), request.version(), true));
  }

  absl::StatusOr<v1::DeleteKeyResponse> DeleteKey(const Caller& caller,
                                                  const v1::DeleteKeyRequest& request) {
    return Reply<v1::DeleteKeyResponse>(keys_.SetDeleted(caller, request.name(), true));
  }

  absl::StatusOr<v1::UndeleteKeyResponse> UndeleteKey(const Caller& caller,
                                                      const v1::UndeleteKeyRequest& request) {
    return Reply<v1::UndeleteKeyResponse>(keys_.SetDeleted(caller, request.name(), false));
  }

  absl::StatusOr<v1::SetCertificateChainResponse> SetCertificateChain(
      const Caller& caller, const v1::SetCertificateChainRequest& request) {
    std::optional<std::string_view> file;
    if (!request.remove()) file = request.certificate_chain();
    return Reply<v1::SetCertificateChainResponse>(
        keys_.SetCertificateChain(caller, request.name(), request.version(), file));
  }

  absl::StatusOr<v1::SetJwksResponse> SetJwks(const Caller& caller,
                                              const v1::SetJwksRequest& request) {
    return Reply<v1::SetJwksResponse>(
        keys_.Configure(caller, request.name(), {.serves_jwks = request.enabled()}));
  }

  KeyManager& keys_;
  const uint32_t max_page_;
};

}  // namespace

void ServeKeyManager(Host& host, KeyManager& keys) {
  host.Make<KeyService>(keys, host.limits()).Register(host);
}

}  // namespace curvet
