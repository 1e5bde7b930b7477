#include "api/handlers.h"
#include "api/timestamp.h"
#include "curvet/v1/key.pb.h"
#include "keys/key_manager.h"

namespace curvet {
namespace {

void SetKey(v1::Key* key, const KeyInfo& info) {
  key->set_name(info.name);
  key->set_algorithm(info.algorithm);
  key->set_version(info.version);
  key->set_public_key(info.public_key);
  SetTimestamp(key->mutable_create_time(), info.create_time);
  key->set_disabled(!info.enabled);
}

template <typename Response>
absl::StatusOr<Response> Reply(const absl::StatusOr<KeyInfo>& info) {
  RETURN_IF_ERROR(info.status());
  Response response;
  SetKey(response.mutable_key(), *info);
  return response;
}

class KeyService final : public Service {
 public:
  KeyService(KeyManager& keys, const Limits& limits) : keys_(keys), max_page_(limits.page_items) {}

  void Register(MethodTable& table) override {
    table.Add("KeyService/CreateKey", Queue::kSlow, this, &KeyService::CreateKey);
    table.Add("KeyService/ImportKey", Queue::kSlow, this, &KeyService::ImportKey);
    table.Add("KeyService/GetKey", Queue::kSigning, this, &KeyService::GetKey);
    table.Add("KeyService/ListKeys", Queue::kSlow, this, &KeyService::ListKeys);
    table.Add("KeyService/RotateKey", Queue::kSlow, this, &KeyService::RotateKey);
    table.Add("KeyService/DisableKey", Queue::kSlow, this, &KeyService::DisableKey);
    table.Add("KeyService/EnableKey", Queue::kSlow, this, &KeyService::EnableKey);
  }

 private:
  absl::StatusOr<v1::CreateKeyResponse> CreateKey(const Caller& caller,
                                                  const v1::CreateKeyRequest& request) {
    return Reply<v1::CreateKeyResponse>(
        keys_.Create(caller, request.name(), request.algorithm(), request.request_id()));
  }

  absl::StatusOr<v1::ImportKeyResponse> ImportKey(const Caller& caller,
                                                  const v1::ImportKeyRequest& request) {
    if (!request.passphrase().empty()) {
      return InvalidField("passphrase", "must be empty: only raw private keys can be imported");
    }
    return Reply<v1::ImportKeyResponse>(keys_.Import(caller, request.name(), request.algorithm(),
                                                     request.private_key(), request.request_id()));
  }

  absl::StatusOr<v1::GetKeyResponse> GetKey(const Caller& caller,
                                            const v1::GetKeyRequest& request) {
    return Reply<v1::GetKeyResponse>(keys_.Get(caller, request.name(), request.version()));
  }

  absl::StatusOr<v1::ListKeysResponse> ListKeys(const Caller& caller,
                                                const v1::ListKeysRequest& request) {
    RETURN_IF_ERROR(CheckLimit("page_size", request.page_size(), "page_items", max_page_));
    const uint32_t size = request.page_size() == 0 ? max_page_ : request.page_size();
    const std::optional<std::string> after = FromBase64Url(request.page_token());
    if (!after) return InvalidField("page_token", "is not from an earlier page");
    // One more than the page shows whether another follows.
    ASSIGN_OR_RETURN(std::vector<KeyInfo> keys, keys_.List(caller, *after, size + 1));

    v1::ListKeysResponse response;
    if (keys.size() > size) {
      keys.pop_back();
      response.set_next_page_token(Base64Url(keys.back().name));
    }
    for (const KeyInfo& key : keys) SetKey(response.add_keys(), key);
    return response;
  }

  absl::StatusOr<v1::RotateKeyResponse> RotateKey(const Caller& caller,
                                                  const v1::RotateKeyRequest& request) {
    return Reply<v1::RotateKeyResponse>(keys_.Rotate(caller, request.name(), request.request_id()));
  }

  absl::StatusOr<v1::DisableKeyResponse> DisableKey(const Caller& caller,
                                                    const v1::DisableKeyRequest& request) {
    return Reply<v1::DisableKeyResponse>(keys_.SetEnabled(caller, request.name(), false));
  }

  absl::StatusOr<v1::EnableKeyResponse> EnableKey(const Caller& caller,
                                                  const v1::EnableKeyRequest& request) {
    return Reply<v1::EnableKeyResponse>(keys_.SetEnabled(caller, request.name(), true));
  }

  KeyManager& keys_;
  const uint32_t max_page_;
};

}  // namespace

std::unique_ptr<Service> NewKeyService(KeyManager& keys, const Limits& limits) {
  return std::make_unique<KeyService>(keys, limits);
}

}  // namespace curvet
