#include "curvet/v1/encryption.pb.h"
#include "keys/encryption/encryptions.h"
#include "keys/services.h"
#include "rpc/batch.h"

namespace curvet {
namespace {

template <typename Response>
absl::StatusOr<Response> CiphertextReply(absl::StatusOr<Ciphertext> ciphertext) {
  RETURN_IF_ERROR(ciphertext.status());
  Response response;
  response.set_ciphertext(std::move(ciphertext->text));
  response.set_key_version(ciphertext->key_version);
  return response;
}

class EncryptionService {
 public:
  explicit EncryptionService(Encryptions& encryptions) : encryptions_(encryptions) {}

  void Register(Host& host) {
    host.Rpc("EncryptionService/Encrypt", kInstant, this, &EncryptionService::Encrypt);
    host.Rpc("EncryptionService/Decrypt", kInstant, this, &EncryptionService::Decrypt);
    host.Rpc("EncryptionService/Rewrap", kInstant, this, &EncryptionService::Rewrap);
    host.Rpc("EncryptionService/GenerateDataKey", kInstant, this,
             &EncryptionService::GenerateDataKey);
    host.Rpc("EncryptionService/BatchEncrypt", kBatch, this, &EncryptionService::BatchEncrypt);
    host.Rpc("EncryptionService/BatchDecrypt", kBatch, this, &EncryptionService::BatchDecrypt);
    host.Rpc("EncryptionService/BatchRewrap", kBatch, this, &EncryptionService::BatchRewrap);
  }

 private:
  absl::StatusOr<v1::EncryptResponse> Encrypt(const Caller& caller,
                                              const v1::EncryptRequest& request) {
    if (!request.has_plaintext()) return InvalidField("plaintext", "is required; it may be empty");
    return CiphertextReply<v1::EncryptResponse>(
        encryptions_.Encrypt(caller, {request.key(), request.key_version()}, request.plaintext(),
                             request.associated_data()));
  }

  absl::StatusOr<v1::DecryptResponse> Decrypt(const Caller& caller,
                                              const v1::DecryptRequest& request) {
    ASSIGN_OR_RETURN(const Plaintext plaintext,
                     encryptions_.Decrypt(caller, request.key(), request.ciphertext(),
                                          request.associated_data()));
    v1::DecryptResponse response;
    response.set_plaintext(plaintext.bytes.data(), plaintext.bytes.size());
    response.set_key_version(plaintext.key_version);
    return response;
  }

  absl::StatusOr<v1::RewrapResponse> Rewrap(const Caller& caller,
                                            const v1::RewrapRequest& request) {
    return CiphertextReply<v1::RewrapResponse>(
        encryptions_.Rewrap(caller, {request.key(), request.key_version()}, request.ciphertext(),
                            request.associated_data()));
  }

  absl::StatusOr<v1::GenerateDataKeyResponse> GenerateDataKey(
      const Caller& caller, const v1::GenerateDataKeyRequest& request) {
    ASSIGN_OR_RETURN(const DataKey key,
                     encryptions_.MakeDataKey(caller, {request.key(), request.key_version()},
                                              request.bits() == 0 ? 256 : request.bits(),
                                              request.associated_data()));
    auto response = *CiphertextReply<v1::GenerateDataKeyResponse>(key.ciphertext);
    if (!request.without_plaintext())
      response.set_plaintext(key.plaintext.data(), key.plaintext.size());
    return response;
  }

  absl::StatusOr<v1::BatchEncryptResponse> BatchEncrypt(const Caller& caller,
                                                        const v1::BatchEncryptRequest& request) {
    return AnswerEach<v1::BatchEncryptResponse>(caller, request, this, &EncryptionService::Encrypt);
  }

  absl::StatusOr<v1::BatchDecryptResponse> BatchDecrypt(const Caller& caller,
                                                        const v1::BatchDecryptRequest& request) {
    return AnswerEach<v1::BatchDecryptResponse>(caller, request, this, &EncryptionService::Decrypt);
  }

  absl::StatusOr<v1::BatchRewrapResponse> BatchRewrap(const Caller& caller,
                                                      const v1::BatchRewrapRequest& request) {
    return AnswerEach<v1::BatchRewrapResponse>(caller, request, this, &EncryptionService::Rewrap);
  }

  Encryptions& encryptions_;
};

}  // namespace

void ServeEncryption(Host& host, Encryptions& encryptions) {
  host.Make<EncryptionService>(encryptions).Register(host);
}

}  // namespace curvet
