// curvet hash
#include "client.h"
#include "curvet/v1/curve.pb.h"
#include "io.h"

namespace curvet::cli {
namespace {

struct Options {
  std::string file = "-";
  std::string suite = "CURVE9767_XOF:SHAKE-256_ICART_RO_";
  std::string dst;
  std::string encoding = "hex";
};

Exit Hash(const Context& context, const Options& options) {
  v1::HashToCurveRequest request;
  request.set_suite(options.suite);
  request.set_dst(options.dst);
  request.set_message(ReadInput(options.file));
  auto response = context.client.Call<v1::HashToCurveResponse>("CurveService/HashToCurve", request);
  Print(context, response, Encode(response.point(), options.encoding));
  return Exit::kOk;
}

}  // namespace

void AddCurveCommands(Command& root) {
  auto options = std::make_shared<Options>();
  root.Add("hash", "Hash a file to a point of a curve")
      .Optional("FILE", options->file, "The message")
      .Required("--dst", options->dst, "The domain separation tag, which names your protocol")
      .Optional("--suite", options->suite, "The suite's ID")
      .Choice("--encoding", options->encoding, {"hex", "base64", "raw"}, "The point's form")
      .Run([options](const Context& context) { return Hash(context, *options); });
}

}  // namespace curvet::cli
