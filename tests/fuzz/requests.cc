// Requests as they come to the HTTP port, after Boost.Beast has split head from body: the headers,
// the framing of Connect and gRPC-Web, and the messages in binary and JSON.
#include <google/protobuf/util/message_differencer.h>

#include <future>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "base/metrics.h"
#include "base/text.h"
#include "curvet/v1/device.pb.h"
#include "curvet/v1/signing.pb.h"
#include "fuzz/fuzz.h"
#include "rpc/caller.h"
#include "rpc/dispatcher.h"
#include "transport/http_routes.h"

namespace curvet::fuzz {
namespace {

using google::protobuf::Message;
using google::protobuf::util::MessageDifferencer;

// Between them they have every kind of field: lists, nested messages, oneofs, enums and times.
const std::pair<const Message*, const char*> kExamples[] = {
    {&v1::SignRequest::default_instance(), R"({"key":"k","message":"AAEC","keyVersion":2})"},
    {&v1::BatchVerifyRequest::default_instance(),
     R"({"requests":[{"digest":"-_8","allow_high_s":true},{"format":"der","key":null}]})"},
    {&v1::Device::default_instance(),
     R"({"state":"STATE_ACTIVE","createTime":"2030-01-02T03:04:05.678+01:00"})"},
};

// What is accepted loses nothing, and means the same in the other encoding.
bool RunCodec(std::string_view input) {
  const Message& type = *kExamples[TakeChoice(input, std::size(kExamples))].first;
  const auto encoding = static_cast<Encoding>(TakeChoice(input, 2));
  const std::unique_ptr<Message> request(type.New()), again(type.New());
  if (const absl::Status status = DecodeRequest(*request, input, encoding, {}); !status.ok()) {
    REQUIRE(absl::IsInvalidArgument(status) && !ReasonOf(status).empty());
    REQUIRE(IsUtf8(std::string(status.message())));
    return false;
  }
  REQUIRE(request->GetReflection()->GetUnknownFields(*request).empty());
  for (const Encoding other : {Encoding::kBinary, Encoding::kJson}) {
    const absl::StatusOr<std::string> bytes = EncodeResponse(*request, other);
    if (!bytes.ok()) continue;  // Binary can hold a time that JSON cannot.
    REQUIRE(DecodeRequest(*again, *bytes, other, {}).ok());
    REQUIRE(MessageDifferencer::Equivalent(*request, *again));
  }
  return true;
}

Seeds CodecSeeds() {
  Seeds seeds;
  for (size_t i = 0; i < std::size(kExamples); i++) {
    const std::unique_ptr<Message> request(kExamples[i].first->New());
    REQUIRE(DecodeRequest(*request, kExamples[i].second, Encoding::kJson, {}).ok());
    seeds.push_back(Seed({i, 0}, request->SerializeAsString()));
    seeds.push_back(Seed({i, 1}, kExamples[i].second));
  }
  return seeds;
}

const Target kCodec("messages", 8000, CodecSeeds, RunCodec);

// The real routes and dispatcher, behind a proxy, with two methods and a route that do nothing.
class Port final : public CredentialKind, HttpResponder {
 public:
  Port() {
    SetLogLevel(LogLevel::kError);
    config_.trusted_proxies = {*IpRange::Parse("127.0.0.1")};
    config_.cors_origins = {"https://example.org"};
    RpcSettings& limits = config_;
    limits.request_bytes = limits.anonymous_request_bytes = 200;
    limits.logins_per_second = limits.address_logins_per_second = limits.address_login_burst =
        1 << 30;
    table_.Rpc("SigningService/Sign", kQuick, this, &Port::Sign);
    table_.Rpc("DeviceService/StartPairing", kFirstStep, this, &Port::StartPairing);
    table_.Route("GET", "/.well-known/jwks.json", kAnonymousPermission, kDocument,
                 [](auto&&...) { return HttpResponse{200, "application/json", "{}"}; });
    table_.Accept(*this);
    dispatcher_ = Dispatcher::Create(table_, config_, metrics_).value();
    routes_ = ApiRoutes(*dispatcher_, ready_, config_);
  }

  HttpResponse Send(const HttpRequest& request, const std::string& body) {
    calls = 0;
    HttpReply reply = routes_(request);
    if (const auto* response = std::get_if<HttpResponse>(&reply)) return *response;
    HttpExchange& exchange = *std::get<1>(reply);
    const absl::Status size = exchange.CheckBodySize(body.size());
    if (!size.ok()) return exchange.Refuse(size);
    std::future<HttpResponse> response = (response_ = {}).get_future();
    exchange.Run(body, *this);
    return response.get();
  }

  int calls = 0;

 private:
  bool Serves(std::string_view /*permission*/) const override { return true; }
  absl::StatusOr<Caller> Identify(std::string_view token,
                                  std::string_view /*permission*/) override {
    if (Recognizes(token)) return Caller();
    return Error(absl::StatusCode::kUnauthenticated, "TOKEN_INVALID", "the token is unknown");
  }
  bool Recognizes(std::string_view token) override { return token == "good"; }
  void Respond(HttpResponse response) override {
    std::promise<HttpResponse>(std::move(response_)).set_value(std::move(response));
  }
  bool PeerHasGone() override { return false; }

  absl::StatusOr<v1::SignResponse> Sign(const Caller&, const v1::SignRequest&) {
    calls++;
    return v1::SignResponse();
  }
  absl::StatusOr<v1::StartPairingResponse> StartPairing(const Caller&,
                                                        const v1::StartPairingRequest&) {
    calls++;
    return v1::StartPairingResponse();
  }

  TransportSettings config_;
  Metrics metrics_;
  Endpoints table_;
  const std::atomic<bool> ready_ = true;
  std::unique_ptr<Dispatcher> dispatcher_;
  HttpHandler routes_;
  std::promise<HttpResponse> response_;
};

// Takes a gRPC-Web frame with these flags off the front of `bytes`, if one is there.
std::optional<std::string> TakeFrame(std::string& bytes, char flags) {
  if (bytes.size() < 5 || bytes[0] != flags) return std::nullopt;
  size_t size = 0;
  for (const uint8_t byte : bytes.substr(1, 4)) size = size << 8 | byte;
  if (size > bytes.size() - 5) return std::nullopt;
  std::string payload = bytes.substr(5, size);
  bytes.erase(0, 5 + size);
  return payload;
}

void CheckGrpcWeb(std::string request, HttpResponse response, bool handled) {
  if (response.content_type.find("-text") != std::string::npos) {
    REQUIRE(absl::Base64Unescape(std::string(response.body), &response.body));
    REQUIRE(absl::Base64Unescape(std::string(request), &request) || !handled);
  }
  REQUIRE(!handled || ((TakeFrame(request, 0) || TakeFrame(request, 1)) && request.empty()));
  REQUIRE(TakeFrame(response.body, 0).has_value() == handled);
  const std::optional<std::string> trailers = TakeFrame(response.body, '\x80');
  REQUIRE(response.status == 200 && trailers && response.body.empty());
  REQUIRE(trailers->starts_with("grpc-status: 0\r\n") == handled);
  REQUIRE(std::ranges::count(*trailers, '\n') == (handled ? 1 : 3));
}

// The input is a method, a path and a header on each line, then an empty line and the body.
bool RunHttp(std::string_view input) {
  static Port& port = *new Port;
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(std::string(input), absl::MaxSplits("\n\n", 1));
  const std::vector<std::string> lines = absl::StrSplit(parts.first, '\n');
  if (lines.size() < 2) return false;
  HttpRequest request{lines[0], lines[1], {}, *IpAddress::Parse("127.0.0.1")};
  for (size_t i = 2; i < lines.size(); i++) {
    request.headers.push_back(absl::StrSplit(lines[i], absl::MaxSplits(": ", 1)));
  }

  const HttpResponse response = port.Send(request, parts.second);
  const bool handled = port.calls == 1;
  REQUIRE(port.calls <= 1 && response.status != 500);
  if (handled && request.path.ends_with("/Sign")) {
    REQUIRE(Trim(request.Header("authorization")).ends_with("good"));
  }
  for (const auto& [name, value] : response.headers) {
    REQUIRE(value.find_first_of("\r\n") == std::string::npos);
    REQUIRE(name != "access-control-allow-origin" || value == "https://example.org");
  }
  if (response.content_type.starts_with("application/grpc-web")) {
    CheckGrpcWeb(parts.second, response, handled);
  } else if (response.status >= 400) {
    REQUIRE(!handled && nlohmann::json::parse(response.body).contains("code"));
  } else if (request.method == "POST") {
    REQUIRE(handled);
  }
  return handled || response.status == 204 || response.body == "ok\n" || response.body == "{}";
}

Seeds HttpSeeds() {
  const std::string sign = "POST\n/curvet.v1.SigningService/Sign\nauthorization: Bearer good\n",
                    pair =
                        "POST\n/curvet.v1.DeviceService/StartPairing\n"
                        "x-forwarded-for: [2001:db8::1]:80, 192.0.2.1, 127.0.0.1\n",
                    type = "content-type: application/", message = "\x0a\x01k",
                    frame = Seed({0, 0, 0, 0, message.size()}, message);
  return {
      sign + "connect-timeout-ms: 900000\n" + type + "json; charset=utf-8\n\n{\"key\":\"k\"}",
      sign + "content-encoding: identity\n" + type + "proto\n\n" + message,
      pair + "grpc-timeout: 15M\n" + type + "grpc-web+proto\n\n" + frame,
      pair + type + "grpc-web+json\n\n" + Seed({0, 0, 0, 0, 2}, "{}"),
      sign + type + "grpc-web-text\n\n" + absl::Base64Escape(frame),
      "OPTIONS\n/\norigin: https://example.org",
      "GET\n/readyz",
      "GET\n/.well-known/jwks.json",
  };
}

const Target kHttp("http", 4000, HttpSeeds, RunHttp);

}  // namespace
}  // namespace curvet::fuzz
