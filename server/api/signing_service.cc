#include <algorithm>

#include "api/handlers.h"
#include "api/item_error.h"
#include "curvet/v1/signing.pb.h"
#include "keys/signatures.h"

namespace curvet {
namespace {

// A batch is handled in parts of this size, and may be cancelled between them.
constexpr size_t kItemsAtATime = 64;

template <typename Request>
KeyUse UseOf(const Request& request) {
  KeyUse use{request.key(), request.key_version(), std::nullopt};
  if (request.has_message()) use.input = {.bytes = request.message()};
  if (request.has_digest()) use.input = {.bytes = request.digest(), .is_digest = true};
  return use;
}

VerifyItem ItemOf(const v1::VerifyRequest& request) {
  return {UseOf(request), request.signature(), request.algorithm(), request.public_key()};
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

absl::StatusOr<v1::VerifyResponse> ToResponse(const absl::StatusOr<Verification>& verification) {
  RETURN_IF_ERROR(verification.status());
  v1::VerifyResponse response;
  response.set_valid(verification->verdict == Verdict::kValid);
  response.set_reason(ReasonFor(verification->verdict));
  response.set_key_version(verification->key_version);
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

  absl::StatusOr<v1::VerifyResponse> Verify(const Caller& caller,
                                            const v1::VerifyRequest& request) {
    const VerifyItem item = ItemOf(request);
    return ToResponse(signatures_.Verify(caller, {&item, 1}).front());
  }

  absl::StatusOr<v1::BatchSignResponse> BatchSign(const Caller& caller,
                                                  const v1::BatchSignRequest& request,
                                                  const Cancellation& cancellation) {
    return RunBatch<v1::BatchSignResponse>(
        request.requests(), UseOf<v1::SignRequest>, cancellation,
        [&](std::span<const KeyUse> part) { return signatures_.Sign(caller, part); });
  }

  absl::StatusOr<v1::BatchVerifyResponse> BatchVerify(const Caller& caller,
                                                      const v1::BatchVerifyRequest& request,
                                                      const Cancellation& cancellation) {
    using Results = absl::StatusOr<std::vector<absl::StatusOr<Verification>>>;
    return RunBatch<v1::BatchVerifyResponse>(request.requests(), ItemOf, cancellation,
                                             [&](std::span<const VerifyItem> part) -> Results {
                                               return signatures_.Verify(caller, part);
                                             });
  }

  template <typename Response, typename Request, typename Item, typename Run>
  absl::StatusOr<Response> RunBatch(const google::protobuf::RepeatedPtrField<Request>& requests,
                                    Item (*item_of)(const Request&),
                                    const Cancellation& cancellation, Run run) const {
    RETURN_IF_ERROR(CheckLimit("requests", requests.size(), "batch_items", max_batch_));
    std::vector<Item> items(requests.size());
    std::transform(requests.begin(), requests.end(), items.begin(), item_of);

    Response response;
    for (std::span<const Item> rest = items; !rest.empty();) {
      if (cancellation.IsCancelled()) {
        return Error(absl::StatusCode::kCancelled, "CANCELLED", "the call was cancelled");
      }
      const size_t count = std::min(rest.size(), kItemsAtATime);
      ASSIGN_OR_RETURN(auto results, run(rest.first(count)));
      for (auto& result : results) SetResult(response.add_results(), ToResponse(std::move(result)));
      rest = rest.subspan(count);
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
