#include "algorithms/suite.h"
#include "api/batch.h"
#include "api/handlers.h"
#include "curvet/v1/curve.pb.h"

namespace curvet {
namespace {

class CurveService final : public Service {
 public:
  explicit CurveService(const Limits& limits) : limits_(limits) {}

  void Register(MethodTable& table) override {
    const auto add = [&](const std::string& method, auto handler) {
      table.Add("CurveService/" + method, Queue::kSigning, this, handler);
    };
    add("ListSuites", &CurveService::ListSuites);
    add("HashToCurve", &CurveService::HashToCurve);
    add("BatchHashToCurve", &CurveService::BatchHashToCurve);
    add("EncodeUniform", &CurveService::EncodeUniform);
    add("DecodeUniform", &CurveService::DecodeUniform);
  }

 private:
  absl::StatusOr<v1::ListSuitesResponse> ListSuites(
      const Caller& /*caller*/, const v1::ListSuitesRequest& /*request*/) const {
    v1::ListSuitesResponse response;
    for (const Suite& suite : AllSuites()) {
      v1::HashSuite* listed = response.add_suites();
      listed->set_name(std::string(suite.name));
      listed->set_point_size(suite.point_size);
      listed->set_standard(suite.source == Suite::Source::kRfc9380);
      listed->set_random_oracle(suite.name.ends_with("_RO_"));
    }
    for (const UniformFormat& format : AllUniformFormats()) {
      v1::UniformFormat* listed = response.add_formats();
      listed->set_name(std::string(format.name));
      listed->set_point_size(format.point_size);
      listed->set_encoded_size(format.encoded_size);
      listed->set_can_encode(format.encode != nullptr);
    }
    return response;
  }

  absl::StatusOr<v1::HashToCurveResponse> HashToCurve(const Caller& /*caller*/,
                                                      const v1::HashToCurveRequest& request) const {
    ASSIGN_OR_RETURN(const Suite* suite, FindSuite(request.suite()));
    RETURN_IF_ERROR(CheckLimit("dst", request.dst().size(), "dst_bytes", limits_.dst_bytes));
    RETURN_IF_ERROR(
        CheckLimit("message", request.message().size(), "message_bytes", limits_.message_bytes));
    v1::HashToCurveResponse response;
    ASSIGN_OR_RETURN(*response.mutable_point(), suite->Hash(request.message(), request.dst()));
    return response;
  }

  absl::StatusOr<v1::BatchHashToCurveResponse> BatchHashToCurve(
      const Caller& caller, const v1::BatchHashToCurveRequest& request,
      const Cancellation& cancellation) const {
    v1::BatchHashToCurveResponse response;
    for (const v1::HashToCurveRequest& item : request.requests()) {
      RETURN_IF_ERROR(CheckNotCancelled(cancellation));
      SetResult(response.add_results(), HashToCurve(caller, item));
    }
    return response;
  }

  absl::StatusOr<v1::EncodeUniformResponse> EncodeUniform(
      const Caller& /*caller*/, const v1::EncodeUniformRequest& request) const {
    ASSIGN_OR_RETURN(const UniformFormat* format, FindUniformFormat(request.format()));
    v1::EncodeUniformResponse response;
    ASSIGN_OR_RETURN(*response.mutable_encoded(), format->Encode(request.point()));
    return response;
  }

  absl::StatusOr<v1::DecodeUniformResponse> DecodeUniform(
      const Caller& /*caller*/, const v1::DecodeUniformRequest& request) const {
    ASSIGN_OR_RETURN(const UniformFormat* format, FindUniformFormat(request.format()));
    v1::DecodeUniformResponse response;
    ASSIGN_OR_RETURN(*response.mutable_point(), format->Decode(request.encoded()));
    return response;
  }

  const Limits limits_;
};

}  // namespace

std::unique_ptr<Service> NewCurveService(const Limits& limits) {
  return std::make_unique<CurveService>(limits);
}

}  // namespace curvet
