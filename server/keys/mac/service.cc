#include "crypto/algorithms/sha2.h"
#include "curvet/v1/mac.pb.h"
#include "keys/mac/macs.h"
#include "keys/services.h"
#include "rpc/batch.h"

namespace curvet {
namespace {

template <typename Request>
absl::StatusOr<MacOrder> MacOrderOf(const Request& request) {
  if (!request.has_message()) return InvalidField("message", "is required; it may be empty");
  return MacOrder{
      {request.key(), request.key_version()}, request.message(), Sha2SizeNamed(request.hash())};
}

class MacService {
 public:
  explicit MacService(Macs& macs) : macs_(macs) {}

  void Register(Host& host) {
    host.Rpc("MacService/ComputeMac", kInstant, this, &MacService::ComputeMac);
    host.Rpc("MacService/VerifyMac", kInstant, this, &MacService::VerifyMac);
    host.Rpc("MacService/BatchComputeMac", kBatch, this, &MacService::BatchComputeMac);
    host.Rpc("MacService/BatchVerifyMac", kBatch, this, &MacService::BatchVerifyMac);
  }

 private:
  absl::StatusOr<v1::ComputeMacResponse> ComputeMac(const Caller& caller,
                                                    const v1::ComputeMacRequest& request) {
    ASSIGN_OR_RETURN(const MacOrder order, MacOrderOf(request));
    ASSIGN_OR_RETURN(Mac mac, macs_.Compute(caller, order));
    v1::ComputeMacResponse response;
    response.set_mac(std::move(mac.bytes));
    response.set_key_version(mac.key_version);
    return response;
  }

  absl::StatusOr<v1::VerifyMacResponse> VerifyMac(const Caller& caller,
                                                  const v1::VerifyMacRequest& request) {
    ASSIGN_OR_RETURN(const MacOrder order, MacOrderOf(request));
    ASSIGN_OR_RETURN(const uint32_t version, macs_.Verify(caller, order, request.mac()));
    v1::VerifyMacResponse response;
    response.set_valid(version != 0);
    response.set_key_version(version);
    return response;
  }

  absl::StatusOr<v1::BatchComputeMacResponse> BatchComputeMac(
      const Caller& caller, const v1::BatchComputeMacRequest& request) {
    return AnswerEach<v1::BatchComputeMacResponse>(caller, request, this, &MacService::ComputeMac);
  }

  absl::StatusOr<v1::BatchVerifyMacResponse> BatchVerifyMac(
      const Caller& caller, const v1::BatchVerifyMacRequest& request) {
    return AnswerEach<v1::BatchVerifyMacResponse>(caller, request, this, &MacService::VerifyMac);
  }

  Macs& macs_;
};

}  // namespace

void ServeMacs(Host& host, Macs& macs) { host.Make<MacService>(macs).Register(host); }

}  // namespace curvet
