#include <algorithm>
#include <numeric>
#include <tuple>

#include "crypto/algorithms/sha2.h"
#include "curvet/v1/signing.pb.h"
#include "keys/services.h"
#include "keys/signing/signatures.h"
#include "keys/signing/verdict.h"
#include "rpc/batch.h"

namespace curvet {
namespace {

// A batch is done in parts of this size, and may be cancelled between them.
constexpr size_t kItemsAtATime = 128;

SignatureFormat FormatNamed(std::string_view name) {
  if (name.empty()) return SignatureFormat::kDefault;
  if (name == "der") return SignatureFormat::kDer;
  if (name == "compact") return SignatureFormat::kCompact;
  return name == "recoverable" ? SignatureFormat::kRecoverable : SignatureFormat::kUnknown;
}

RsaPadding PaddingNamed(std::string_view name) {
  if (name.empty()) return RsaPadding::kDefault;
  if (name == "pss") return RsaPadding::kPss;
  return name == "pkcs1" ? RsaPadding::kPkcs1 : RsaPadding::kUnknown;
}

template <typename Request>
KeyUse UseOf(const Request& request) {
  KeyUse use{request.key(), request.key_version(), std::nullopt};
  if (request.has_message()) use.input = {.bytes = request.message()};
  if (request.has_digest()) use.input = {.bytes = request.digest(), .is_digest = true};
  if (!use.input) return use;
  use.input->format = FormatNamed(request.format());
  use.input->hash_size = Sha2SizeNamed(request.hash());
  use.input->padding = PaddingNamed(request.padding());
  if (request.has_salt_length()) use.input->pss_salt_size = request.salt_length();
  if (request.has_taproot_merkle_root()) use.input->merkle_root = request.taproot_merkle_root();
  return use;
}

SignatureClaim ClaimOf(const v1::VerifyRequest& request) {
  KeyUse use = UseOf(request);
  if (use.input) use.input->allow_high_s = request.allow_high_s();
  if (use.input && request.any_salt_length()) use.input->pss_salt_size = kAnySalt;
  return {use, request.signature(), request.algorithm(), request.public_key()};
}

auto GroupOf(const KeyUse& use) { return std::tie(use.key, use.key_version); }
auto GroupOf(const SignatureClaim& claim) { return std::tie(claim.algorithm, claim.use.key); }

absl::StatusOr<v1::SignResponse> ToResponse(absl::StatusOr<Signature> signature) {
  RETURN_IF_ERROR(signature.status());
  v1::SignResponse response;
  response.set_signature(std::move(signature->bytes));
  response.set_key_version(signature->key_version);
  return response;
}

absl::StatusOr<v1::VerifyResponse> ToResponse(const absl::StatusOr<Verification>& verification) {
  RETURN_IF_ERROR(verification.status());
  auto response = VerdictResponse<v1::VerifyResponse>(verification->verdict);
  response.set_key_version(verification->key_version);
  if (!verification->detail.empty()) response.set_detail(verification->detail);
  return response;
}

// Gives `work` the items in parts, sorted so that those that can share work are together, and puts
// each outcome in the place of its item.
template <typename Response, typename Item, typename Work>
absl::StatusOr<Response> RunBatch(const std::vector<Item>& items, Work work) {
  std::vector<int> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  const auto group = [&](int i) { return GroupOf(items[i]); };
  if (!std::ranges::is_sorted(order, {}, group)) std::ranges::stable_sort(order, {}, group);

  Response response;
  for (size_t i = 0; i < items.size(); i++) response.add_results();
  for (size_t first = 0; first < items.size(); first += kItemsAtATime) {
    RETURN_IF_ERROR(BeforeLongWork());
    std::vector<Item> part(std::min(items.size() - first, kItemsAtATime));
    for (size_t i = 0; i < part.size(); i++) part[i] = items[order[first + i]];
    ASSIGN_OR_RETURN(auto outcomes, work(part));
    for (size_t i = 0; i < part.size(); i++) {
      SetResult(response.mutable_results(order[first + i]), ToResponse(std::move(outcomes[i])));
    }
  }
  return response;
}

class SigningService {
 public:
  SigningService(Signatures& signatures, const Limits& limits)
      : signatures_(signatures), max_batch_(limits.batch_items) {}

  void Register(Host& host) {
    host.Rpc("SigningService/Sign", kInstant, this, &SigningService::Sign);
    host.Together(this, &SigningService::SignTogether);
    host.Rpc("SigningService/Verify", kQuick, this, &SigningService::Verify);
    host.Rpc("SigningService/BatchSign", kBatch, this, &SigningService::BatchSign);
    host.Rpc("SigningService/SignStream", kInstant, this, &SigningService::SignStream);
    host.Together(this, &SigningService::StreamTogether);
    host.Rpc("SigningService/SignJwt", kInstant, this, &SigningService::SignJwt);
    host.Rpc("SigningService/BatchVerify", kBatch, this, &SigningService::BatchVerify);
    host.Rpc("SigningService/Explain", kBatch, this, &SigningService::Explain);
  }

 private:
  absl::StatusOr<v1::SignResponse> Sign(const Caller& caller, const v1::SignRequest& request) {
    ASSIGN_OR_RETURN(auto responses, SignTogether(caller, {&request}));
    return std::move(responses.front());
  }

  absl::StatusOr<v1::SignStreamResponse> SignStream(const Caller& caller,
                                                    const v1::SignStreamRequest& request) {
    auto responses = StreamTogether(caller, {&request});
    if (responses.ok()) return std::move(responses->front());
    v1::SignStreamResponse response;  // The stream goes on.
    SetItemError(response.mutable_result()->mutable_error(), responses.status());
    return response;
  }

  absl::StatusOr<Each<v1::SignResponse>> SignTogether(
      const Caller& caller, const std::vector<const v1::SignRequest*>& requests) {
    std::vector<KeyUse> uses(requests.size());
    for (size_t i = 0; i < uses.size(); i++) uses[i] = UseOf(*requests[i]);
    ASSIGN_OR_RETURN(auto signatures, signatures_.Sign(caller, uses));
    Each<v1::SignResponse> responses(uses.size());
    for (size_t i = 0; i < uses.size(); i++) responses[i] = ToResponse(std::move(signatures[i]));
    return responses;
  }

  absl::StatusOr<Each<v1::SignStreamResponse>> StreamTogether(
      const Caller& caller, const std::vector<const v1::SignStreamRequest*>& requests) {
    std::vector<const v1::SignRequest*> inner(requests.size());
    for (size_t i = 0; i < inner.size(); i++) inner[i] = &requests[i]->request();
    ASSIGN_OR_RETURN(auto results, SignTogether(caller, inner));
    Each<v1::SignStreamResponse> responses(inner.size(), v1::SignStreamResponse());
    for (size_t i = 0; i < inner.size(); i++) {
      SetResult(responses[i]->mutable_result(), std::move(results[i]));
    }
    return responses;
  }

  absl::StatusOr<v1::SignJwtResponse> SignJwt(const Caller& caller,
                                              const v1::SignJwtRequest& request) {
    const JwtOrder order{request.key(),    request.key_version(), request.claims(),
                         request.key_id(), request.type(),        request.alg()};
    ASSIGN_OR_RETURN(Signature jwt, signatures_.SignJwt(caller, order));
    v1::SignJwtResponse response;
    response.set_jwt(std::move(jwt.bytes));
    response.set_key_version(jwt.key_version);
    return response;
  }

  absl::StatusOr<v1::VerifyResponse> Verify(const Caller& caller,
                                            const v1::VerifyRequest& request) {
    const SignatureClaim claim = ClaimOf(request);
    return ToResponse(signatures_.Verify(caller, {&claim, 1}).front());
  }

  absl::StatusOr<v1::ExplainResponse> Explain(const Caller& caller,
                                              const v1::ExplainRequest& request) {
    v1::ExplainResponse response;
    ASSIGN_OR_RETURN(*response.mutable_verdict(), Verify(caller, request.request()));
    if (response.verdict().valid()) return response;
    ASSIGN_OR_RETURN(const auto mix_ups, signatures_.Explain(caller, ClaimOf(request.request())));
    for (const auto& [code, description] : mix_ups) {
      v1::MixUp* mix_up = response.add_mix_ups();
      mix_up->set_code(code);
      mix_up->set_description(description);
    }
    return response;
  }

  absl::StatusOr<v1::BatchSignResponse> BatchSign(const Caller& caller,
                                                  const v1::BatchSignRequest& request) {
    RETURN_IF_ERROR(CheckLimit("requests", request.requests_size(), "batch_items", max_batch_));
    std::vector<KeyUse> uses;
    for (const v1::SignRequest& item : request.requests()) uses.push_back(UseOf(item));
    return RunBatch<v1::BatchSignResponse>(
        uses, [&](const auto& part) { return signatures_.Sign(caller, part); });
  }

  absl::StatusOr<v1::BatchVerifyResponse> BatchVerify(const Caller& caller,
                                                      const v1::BatchVerifyRequest& request) {
    RETURN_IF_ERROR(CheckLimit("requests", request.requests_size(), "batch_items", max_batch_));
    std::vector<SignatureClaim> claims;
    for (const v1::VerifyRequest& item : request.requests()) claims.push_back(ClaimOf(item));
    using Outcomes = absl::StatusOr<std::vector<absl::StatusOr<Verification>>>;
    return RunBatch<v1::BatchVerifyResponse>(
        claims, [&](const auto& part) -> Outcomes { return signatures_.Verify(caller, part); });
  }

  Signatures& signatures_;
  const uint32_t max_batch_;
};

}  // namespace

void ServeSigning(Host& host, Signatures& signatures) {
  host.Make<SigningService>(signatures, host.limits()).Register(host);
}

}  // namespace curvet
