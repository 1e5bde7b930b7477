#include "api/handlers.h"
#include "curvet/v1/agreement.pb.h"
#include "keys/agreements.h"

namespace curvet {
namespace {

class AgreementService final : public Service {
 public:
  explicit AgreementService(const Agreements& agreements) : agreements_(agreements) {}

  void Register(MethodTable& table) override {
    table.Add("AgreementService/DeriveSharedSecret", Queue::kSigning, this,
              &AgreementService::DeriveSharedSecret);
  }

 private:
  absl::StatusOr<v1::DeriveSharedSecretResponse> DeriveSharedSecret(
      const Caller& caller, const v1::DeriveSharedSecretRequest& request) {
    ASSIGN_OR_RETURN(const SharedSecret shared,
                     agreements_.Derive(caller, request.key(), request.key_version(),
                                        request.peer_public_key()));
    v1::DeriveSharedSecretResponse response;
    response.set_shared_secret(shared.bytes.data(), shared.bytes.size());
    response.set_key_version(shared.key_version);
    return response;
  }

  Agreements agreements_;
};

}  // namespace

std::unique_ptr<Service> NewAgreementService(const Agreements& agreements) {
  return std::make_unique<AgreementService>(agreements);
}

}  // namespace curvet
