// curvet hash, curvet suites, curvet uniform
#include "curvet/v1/curve.pb.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

struct HashOptions {
  std::string file = "-";
  std::string suite = "CURVE9767_XOF:SHAKE-256_ICART_RO_";
  std::string dst;
  bool by_lines = false;
  std::string encoding = "hex";
};

struct UniformOptions {
  std::string file = "-";
  std::string format;
  std::string encoding = "hex";
};

v1::HashToCurveRequest RequestFor(const HashOptions& options, std::string message) {
  v1::HashToCurveRequest request;
  request.set_suite(options.suite);
  request.set_dst(options.dst);
  request.set_message(std::move(message));
  return request;
}

Exit Hash(const Context& context, const HashOptions& options) {
  auto response = context.client.Call<v1::HashToCurveResponse>(
      "CurveService/HashToCurve", RequestFor(options, ReadInput(options.file)));
  PrintValue(context, response, Encode(response.point(), options.encoding));
  return Exit::kOk;
}

Exit HashLines(const Context& context, const HashOptions& options) {
  std::vector<std::string> lines = ReadMessages(options.file, /*by_lines=*/true);
  v1::BatchHashToCurveResponse all;
  for (size_t next = 0; next < lines.size();) {
    constexpr size_t kBytesInACall = 1 << 20;  // and one more line
    v1::BatchHashToCurveRequest request;
    const size_t end = std::min(lines.size(), next + kItemsInACall);
    for (size_t bytes = 0; next < end && bytes < kBytesInACall; next++) {
      bytes += lines[next].size();
      *request.add_requests() = RequestFor(options, std::move(lines[next]));
    }
    all.MergeFrom(context.client.Call<v1::BatchHashToCurveResponse>("CurveService/BatchHashToCurve",
                                                                    request));
  }
  std::string text;
  for (int i = 0; i < all.results_size(); i++) {
    const v1::HashToCurveResult& result = all.results(i);
    if (result.has_error()) {
      throw Failure("line " + std::to_string(i + 1) + ": " + result.error().message(),
                    result.error().reason());
    }
    text += Encode(result.response().point(), options.encoding);
  }
  PrintValue(context, all, text);
  return Exit::kOk;
}

Exit ListSuites(const Context& context) {
  auto response = context.client.Call<v1::ListSuitesResponse>("CurveService/ListSuites",
                                                              v1::ListSuitesRequest());
  const auto row = [](std::string name, const std::string& notes) {
    constexpr size_t kWidth = 36;
    name.resize(std::max(name.size(), kWidth), ' ');
    return "  " + name + "  " + notes + "\n";
  };
  std::string text = "Suites, for hash:\n";
  for (const v1::HashSuite& suite : response.suites()) {
    text += row(suite.name(), std::string(suite.standard() ? "RFC 9380" : "curvet's own") +
                                  (suite.random_oracle() ? "" : ", not uniform"));
  }
  text += "Formats, for uniform:\n";
  for (const v1::UniformFormat& format : response.formats()) {
    text += row(format.name(), std::to_string(format.encoded_size()) + " bytes" +
                                   (format.can_encode() ? "" : ", decodes only"));
  }
  Print(context, response, text);
  return Exit::kOk;
}

Exit EncodeUniform(const Context& context, const UniformOptions& options) {
  v1::EncodeUniformRequest request;
  request.set_format(options.format);
  request.set_point(ReadValueFile(options.file));
  auto response =
      context.client.Call<v1::EncodeUniformResponse>("CurveService/EncodeUniform", request);
  PrintValue(context, response, Encode(response.encoded(), options.encoding));
  return Exit::kOk;
}

Exit DecodeUniform(const Context& context, const UniformOptions& options) {
  v1::DecodeUniformRequest request;
  request.set_format(options.format);
  request.set_encoded(ReadValueFile(options.file));
  auto response =
      context.client.Call<v1::DecodeUniformResponse>("CurveService/DecodeUniform", request);
  PrintValue(context, response, Encode(response.point(), options.encoding));
  return Exit::kOk;
}

void AddUniform(Command command, Exit (*action)(const Context&, const UniformOptions&)) {
  auto options = std::make_shared<UniformOptions>();
  command.Optional("FILE", options->file, "The input: hex, base64 or raw")
      .Required("--format,-f", options->format, "Such as secp256k1-ellswift; see suites")
      .Choice("--encoding", options->encoding, {"hex", "base64", "raw"}, "The output's form")
      .Run([options, action](const Context& context) { return action(context, *options); });
}

}  // namespace

void AddCurveCommands(Command& root) {
  auto options = std::make_shared<HashOptions>();
  root.Add("hash", "Hash a file to a point of a curve")
      .Optional("FILE", options->file, "The message")
      .Required("--dst", options->dst, "The domain separation tag, which names your protocol")
      .Optional("--suite", options->suite, "The suite's ID; see suites")
      .Flag("--lines", options->by_lines, "Hash each line of the file")
      .Choice("--encoding", options->encoding, {"hex", "base64", "raw"}, "The point's form")
      .Run([options](const Context& context) {
        return options->by_lines ? HashLines(context, *options) : Hash(context, *options);
      });
  root.Add("suites", "List the hash suites and the uniform formats").Run(ListSuites);
  Command uniform = root.Group("uniform", "Write points as strings that look random");
  AddUniform(uniform.Add("encode", "Turn a point into a string"), EncodeUniform);
  AddUniform(uniform.Add("decode", "Turn any string into a point"), DecodeUniform);
}

}  // namespace curvet::cli
