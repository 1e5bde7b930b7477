#include "crypto/algorithms/bls.h"
#include "curvet/v1/bls.pb.h"
#include "keys/services.h"
#include "keys/signing/signatures.h"
#include "keys/signing/verdict.h"
#include "rpc/batch.h"

namespace curvet {
namespace {

absl::StatusOr<const BlsScheme*> FindScheme(std::string_view name) {
  ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(name));
  if (const BlsScheme* scheme = algorithm->bls_scheme()) return scheme;
  return WrongPurpose(*algorithm, "BLS signatures");
}

class BlsService {
 public:
  BlsService(Signatures& signatures, const Limits& limits)
      : signatures_(signatures), max_message_(limits.message_bytes) {}

  void Register(Host& host) {
    const auto add = [&](const std::string& method, Policy policy, auto handler) {
      host.Rpc("BlsService/" + method, policy, this, handler);
    };
    add("AggregateSignatures", kBatch, &BlsService::AggregateSignatures);
    add("AggregatePublicKeys", kBatch, &BlsService::AggregatePublicKeys);
    add("AggregateVerify", kBatch, &BlsService::AggregateVerify);
    add("FastAggregateVerify", kBatch, &BlsService::FastAggregateVerify);
    add("ProvePossession", kQuick, &BlsService::ProvePossession);
    add("VerifyPossession", kQuick, &BlsService::VerifyPossession);
  }

 private:
  absl::StatusOr<v1::AggregateSignaturesResponse> AggregateSignatures(
      const Caller& /*caller*/, const v1::AggregateSignaturesRequest& request) const {
    ASSIGN_OR_RETURN(const BlsScheme* scheme, FindScheme(request.algorithm()));
    v1::AggregateSignaturesResponse response;
    ASSIGN_OR_RETURN(*response.mutable_signature(),
                     scheme->AggregateSignatures(ViewsOf(request.signatures())));
    return response;
  }

  absl::StatusOr<v1::AggregatePublicKeysResponse> AggregatePublicKeys(
      const Caller& /*caller*/, const v1::AggregatePublicKeysRequest& request) const {
    ASSIGN_OR_RETURN(const BlsScheme* scheme, FindScheme(request.algorithm()));
    v1::AggregatePublicKeysResponse response;
    ASSIGN_OR_RETURN(*response.mutable_public_key(),
                     scheme->AggregatePublicKeys(ViewsOf(request.public_keys())));
    return response;
  }

  absl::StatusOr<v1::AggregateVerifyResponse> AggregateVerify(
      const Caller& /*caller*/, const v1::AggregateVerifyRequest& request) const {
    ASSIGN_OR_RETURN(const BlsScheme* scheme, FindScheme(request.algorithm()));
    if (request.messages_size() != request.public_keys_size()) {
      return InvalidField("messages", "must be as many as public_keys");
    }
    for (const std::string& message : request.messages()) {
      RETURN_IF_ERROR(CheckLimit("messages", message.size(), "message_bytes", max_message_));
    }
    return VerdictResponse<v1::AggregateVerifyResponse>(scheme->AggregateVerify(
        ViewsOf(request.public_keys()), ViewsOf(request.messages()), request.signature()));
  }

  absl::StatusOr<v1::FastAggregateVerifyResponse> FastAggregateVerify(
      const Caller& /*caller*/, const v1::FastAggregateVerifyRequest& request) const {
    ASSIGN_OR_RETURN(const BlsScheme* scheme, FindScheme(request.algorithm()));
    RETURN_IF_ERROR(CheckLimit("message", request.message().size(), "message_bytes", max_message_));
    ASSIGN_OR_RETURN(const Verdict verdict,
                     scheme->FastAggregateVerify(ViewsOf(request.public_keys()), request.message(),
                                                 request.signature()));
    return VerdictResponse<v1::FastAggregateVerifyResponse>(verdict);
  }

  absl::StatusOr<v1::ProvePossessionResponse> ProvePossession(
      const Caller& caller, const v1::ProvePossessionRequest& request) {
    ASSIGN_OR_RETURN(PossessionProof proof,
                     signatures_.ProvePossession(caller, request.key(), request.key_version()));
    v1::ProvePossessionResponse response;
    response.set_proof(std::move(proof.bytes));
    response.set_public_key(std::move(proof.public_key));
    response.set_key_version(proof.key_version);
    return response;
  }

  absl::StatusOr<v1::VerifyPossessionResponse> VerifyPossession(
      const Caller& /*caller*/, const v1::VerifyPossessionRequest& request) const {
    ASSIGN_OR_RETURN(const BlsScheme* scheme, FindScheme(request.algorithm()));
    ASSIGN_OR_RETURN(const Verdict verdict,
                     scheme->VerifyPossession(request.public_key(), request.proof()));
    return VerdictResponse<v1::VerifyPossessionResponse>(verdict);
  }

  Signatures& signatures_;
  const uint32_t max_message_;
};

}  // namespace

void ServeBls(Host& host, Signatures& signatures) {
  host.Make<BlsService>(signatures, host.limits()).Register(host);
}

}  // namespace curvet
