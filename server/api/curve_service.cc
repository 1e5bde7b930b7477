#include "algorithms/suite.h"
#include "api/handlers.h"
#include "curvet/v1/curve.pb.h"

namespace curvet {
namespace {

class CurveService final : public Service {
 public:
  explicit CurveService(const Limits& limits) : limits_(limits) {}

  void Register(MethodTable& table) override {
    table.Add("CurveService/HashToCurve", Queue::kSigning, this, &CurveService::HashToCurve);
  }

 private:
  absl::StatusOr<v1::HashToCurveResponse> HashToCurve(const Caller& /*caller*/,
                                                      const v1::HashToCurveRequest& request) const {
    ASSIGN_OR_RETURN(const Suite* suite, FindSuite(request.suite()));
    if (request.dst().empty()) return InvalidField("dst", "is required");
    RETURN_IF_ERROR(CheckLimit("dst", request.dst().size(), "dst_bytes", limits_.dst_bytes));
    RETURN_IF_ERROR(
        CheckLimit("message", request.message().size(), "message_bytes", limits_.message_bytes));
    v1::HashToCurveResponse response;
    ASSIGN_OR_RETURN(*response.mutable_point(), suite->hash(request.message(), request.dst()));
    return response;
  }

  const Limits limits_;
};

}  // namespace

std::unique_ptr<Service> NewCurveService(const Limits& limits) {
  return std::make_unique<CurveService>(limits);
}

}  // namespace curvet
