#include "curves/module.h"
#include "crypto/algorithms/suite.h"
#include "curvet/v1/curve.pb.h"
#include "rpc/batch.h"

namespace curvet {
namespace {

class CurveService {
 public:
  CurveService(const Limits& limits, uint32_t dst_bytes) : limits_(limits), dst_bytes_(dst_bytes) {}

  void Register(Host& host) {
    const auto add = [&](const std::string& method, auto handler, Policy policy = kQuick) {
      host.Rpc("CurveService/" + method, policy, this, handler);
    };
    add("ListSuites", &CurveService::ListSuites);
    add("HashToCurve", &CurveService::HashToCurve);
    add("BatchHashToCurve", &CurveService::BatchHashToCurve, kBatch);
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
    RETURN_IF_ERROR(CheckLimit("dst", request.dst().size(), "dst_bytes", dst_bytes_));
    RETURN_IF_ERROR(
        CheckLimit("message", request.message().size(), "message_bytes", limits_.message_bytes));
    v1::HashToCurveResponse response;
    ASSIGN_OR_RETURN(*response.mutable_point(), suite->Hash(request.message(), request.dst()));
    return response;
  }

  absl::StatusOr<v1::BatchHashToCurveResponse> BatchHashToCurve(
      const Caller& caller, const v1::BatchHashToCurveRequest& request) const {
    v1::BatchHashToCurveResponse response;
    for (const v1::HashToCurveRequest& item : request.requests()) {
      RETURN_IF_ERROR(BeforeLongWork());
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
  const uint32_t dst_bytes_;
};

}  // namespace

absl::Status CurvesModule::Install(Host& host) {
  host.Make<CurveService>(host.limits(), settings_.dst_bytes).Register(host);
  return absl::OkStatus();
}

}  // namespace curvet
