#include <algorithm>

#include "api/handlers.h"
#include "api/item_error.h"
#include "curvet/v1/signing.pb.h"
#include "keys/signatures.h"

namespace curvet {
namespace {

// A batch is signed in parts of this size, and may be cancelled between them.
constexpr size_t kItemsAtATime = 64;

template <typename Request>
KeyUse UseOf(const Request& request) {
  KeyUse use{request.key(), request.key_version(), std::nullopt};
  if (request.has_message()) use.input = {.bytes = request.message()};
  if (request.has_digest()) use.input = {.bytes = request.digest(), .is_digest = true};
  return use;
}

const char* ReasonFor(Verdict verdict) {
  switch (verdict) {
    case Verdict::kValid:
      return "";
    case Verdict::kMalformedSignature:
      return "MALFORMED_SIGNATURE";
    case Verdict::kInvalidPublicKey:
      return "INVALID_PUBLIC_KEY";
    case Verdict::kMismatch:
      break;
  }
  return "SIGNATURE_MISMATCH";
}

absl::StatusOr<v1::SignResponse> ToResponse(absl::StatusOr<Signature> signature) {
  RETURN_IF_ERROR(signature.status());
  v1::SignResponse response;
  response.set_signature(std::move(signature->bytes));
  response.set_key_version(signature->key_version);
  return response;
}

template <typename Result, typename Response>
void SetResult(Result* result, absl::StatusOr<Response> response) {
  if (response.ok()) {
    *result->mutable_response() = *std::move(response);
    return;
  }
  SetItemError(result->mutable_error(), response.status());
}

absl::Status CheckNotCancelled(const Cancellation& cancellation) {
  if (!cancellation.IsCancelled()) return absl::OkStatus();
  return Error(absl::StatusCode::kCancelled, "CANCELLED", "the call was cancelled");
}

class SigningService final : public Service {
 public:
  SigningService(Signatures& signatures, const Limits& limits)
      : signatures_(signatures), max_batch_(limits.batch_items) {}

  void Register(MethodTable& table) override {
    table.Add("SigningService/Sign", Queue::kSigning, this, &SigningService::Sign);
    table.Add("SigningService/Verify", Queue::kSigning, this, &SigningService::Verify);
    table.Add("SigningService/BatchSign", Queue::kSigning, this, &SigningService::BatchSign);
    table.Add("SigningService/BatchVerify", Queue::kSigning, this, &SigningService::BatchVerify);
  }

 private:
  absl::StatusOr<v1::SignResponse> Sign(const Caller& caller, const v1::SignRequest& request) {
    const KeyUse use = UseOf(request);
    ASSIGN_OR_RETURN(auto signatures, signatures_.Sign(caller, {&use, 1}));
    return ToResponse(std::move(signatures.front()));
  }

  absl::StatusOr<Verification> Check(const Caller& caller, const v1::VerifyRequest& request) {
    const KeyUse use = UseOf(request);
    if (request.algorithm().empty() && request.public_key().empty()) {
      return signatures_.Verify(caller, use, request.signature());
    }
    if (!use.key.empty() || use.key_version != 0) {
      return InvalidField(use.key.empty() ? "key_version" : "key",
                          "may not be given with algorithm or public_key");
    }
    if (request.public_key().empty()) return InvalidField("public_key", "is required without key");
    return signatures_.VerifyWithPublicKey(request.algorithm(), request.public_key(), use.input,
                                           request.signature());
  }

  absl::StatusOr<v1::VerifyResponse> Verify(const Caller& caller,
                                            const v1::VerifyRequest& request) {
    ASSIGN_OR_RETURN(const Verification verification, Check(caller, request));
    v1::VerifyResponse response;
    response.set_valid(verification.verdict == Verdict::kValid);
    response.set_reason(ReasonFor(verification.verdict));
    response.set_key_version(verification.key_version);
    return response;
  }

  absl::StatusOr<v1::BatchSignResponse> BatchSign(const Caller& caller,
                                                  const v1::BatchSignRequest& request,
                                                  const Cancellation& cancellation) {
    RETURN_IF_ERROR(CheckLimit("requests", request.requests_size(), "batch_items", max_batch_));
    std::vector<KeyUse> uses;
    uses.reserve(request.requests_size());
    for (const v1::SignRequest& item : request.requests()) uses.push_back(UseOf(item));

    v1::BatchSignResponse response;
    for (std::span<const KeyUse> rest = uses; !rest.empty();) {
      RETURN_IF_ERROR(CheckNotCancelled(cancellation));
      const size_t count = std::min(rest.size(), kItemsAtATime);
      ASSIGN_OR_RETURN(auto signatures, signatures_.Sign(caller, rest.first(count)));
      for (auto& signature : signatures) {
        SetResult(response.add_results(), ToResponse(std::move(signature)));
      }
      rest = rest.subspan(count);
    }
    return response;
  }

  absl::StatusOr<v1::BatchVerifyResponse> BatchVerify(const Caller& caller,
                                                      const v1::BatchVerifyRequest& request,
                                                      const Cancellation& cancellation) {
    RETURN_IF_ERROR(CheckLimit("requests", request.requests_size(), "batch_items", max_batch_));
    v1::BatchVerifyResponse response;
    for (const v1::VerifyRequest& item : request.requests()) {
      RETURN_IF_ERROR(CheckNotCancelled(cancellation));
      SetResult(response.add_results(), Verify(caller, item));
    }
    return response;
  }

  Signatures& signatures_;
  const uint32_t max_batch_;
};

}  // namespace

std::unique_ptr<Service> NewSigningService(Signatures& signatures, const Limits& limits) {
  return std::make_unique<SigningService>(signatures, limits);
}

}  // namespace curvet
