// gRPC's own library starts threads and does not survive a fork. So this speaks gRPC's framing
// through libcurl, or Connect if CURVET_SERVER is a URL of the HTTP port. Both carry JSON.
#include "clients/pkcs11/server.h"

#include <pthread.h>
#include <sys/auxv.h>

#include <cstdlib>
#include <list>
#include <mutex>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "base/percent.h"
#include "base/ssh_wire.h"
#include "clients/native/failure.h"
#include "clients/native/http.h"
#include "clients/native/input.h"
#include "clients/native/workload.h"

namespace curvet::pkcs11 {
namespace {

using native::Failure;
using native::Http;
using nlohmann::json;

constexpr size_t kFrameHeadSize = 5;

// The idle connections. A child leaves those of its parent alone, and never closes them.
struct Pool {
  std::mutex mutex;
  std::list<Http> idle;
};

Pool& ThePool() {
  static Pool* pool = [] {
    pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
    return new Pool;
  }();
  return *pool;
}

native::Options OptionsFromEnvironment() {
  // Whoever starts such a program would choose its server, and the file that is sent there.
  if (getauxval(AT_SECURE) != 0) throw Failure("it does not work in a set-user-ID program");
  const auto variable = [](const char* name) -> std::string {
    const char* text = std::getenv(name);
    return text != nullptr ? text : "";
  };
  native::Options options{variable("CURVET_SERVER"),
                          variable("CURVET_DATA_DIR"),
                          variable("CURVET_TOKEN_FILE"),
                          variable("CURVET_CA_FILE"),
                          variable("CURVET_CLIENT_CERT_FILE"),
                          variable("CURVET_CLIENT_KEY_FILE"),
                          variable("CURVET_SERVER_NAME"),
                          /*timeout_seconds=*/5,
                          variable("CURVET_ROLE"),
                          variable("CURVET_JWT_FILE")};
  const std::string timeout = variable("CURVET_TIMEOUT");
  if (!timeout.empty() &&
      (!absl::SimpleAtoi(timeout, &options.timeout_seconds) || options.timeout_seconds == 0)) {
    throw Failure("CURVET_TIMEOUT must be a number of seconds");
  }
  return options;
}

[[noreturn]] void Refused(const std::string& message, bool unauthenticated) {
  Failure failure(message);
  failure.unauthenticated = unauthenticated;
  throw Failure(failure);
}

json ResultOf(Http::Reply reply, bool is_grpc, const std::string& url) {
  if (is_grpc && reply.headers.contains("grpc-status") && reply.headers["grpc-status"] != "0") {
    Refused(PercentDecoded(reply.headers["grpc-message"]), reply.headers["grpc-status"] == "16");
  }
  if (is_grpc) reply.body.erase(0, kFrameHeadSize);
  json body = json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
  if (!body.is_object()) {
    throw Failure(url + " answers with status " + std::to_string(reply.status) +
                  ", and not as curvet does");
  }
  if (reply.status != 200)
    Refused(body.value("message", "the server refused"), reply.status == 401);
  return body;
}

json Send(Http& http, bool is_grpc, const std::string& method, const json& request,
          const std::string& token) {
  std::vector<std::string> headers = {is_grpc ? "content-type: application/grpc+json"
                                              : "content-type: application/json"};
  if (!token.empty()) headers.push_back("authorization: Bearer " + token);
  std::string body = request.dump();
  if (is_grpc) {
    headers.insert(headers.end(), {"te: trailers", "curvet-encoding: json"});
    body = '\0' + ssh::String(body);  // no flags, and the length in four big-endian bytes
  }
  return ResultOf(http.Send("/curvet.v1." + method, headers, body), is_grpc, http.url());
}

}  // namespace

json CallServer(const std::string& method, const json& request) {
  const native::Options options = OptionsFromEnvironment();
  const bool is_grpc =
      !options.server.starts_with("http://") && !options.server.starts_with("https://");
  const native::Target target = is_grpc ? native::FindServer(options) : native::Target{"none"};
  const std::string url =
      is_grpc ? (target.tls ? "https://" : "http://") + target.address : options.server;

  // A call that fails drops its connection, so the next one looks the server up again.
  Pool& pool = ThePool();
  std::list<Http> mine;
  if (const std::lock_guard lock(pool.mutex); !pool.idle.empty()) {
    mine.splice(mine.end(), pool.idle, pool.idle.begin());
  }
  if (!mine.empty() && mine.front().url() != url) mine.clear();
  if (mine.empty()) mine.emplace_back(url, options, is_grpc);
  Http& http = mine.front();

  json result;
  const auto call = [&](const std::string& token) {
    result = Send(http, is_grpc, method, request, token);
  };
  const auto log_in = [&] {
    const json login =
        Send(http, is_grpc, "WorkloadService/Login",
             {{"role", options.role}, {"jwt", native::ReadJwt(options, http.is_private())}}, "");
    // The lifetime is like "900s" or "899.500s".
    return native::WorkloadToken{
        native::ParseToken(login.at("secret").get<std::string>(), "the server's reply"),
        std::chrono::seconds(std::stoi(login.at("lifetime").get<std::string>()))};
  };
  if (native::IsWorkload(options)) {
    native::CallAsWorkload(options, url, log_in, call);
  } else {
    call(native::FindToken(options, target, "keys.sign"));
  }
  const std::lock_guard lock(pool.mutex);
  pool.idle.splice(pool.idle.begin(), mine);
  return result;
}

void CloseConnections() {
  Pool& pool = ThePool();
  const std::lock_guard lock(pool.mutex);
  pool.idle.clear();
}

std::string BytesIn(const json& text) {
  std::string bytes;
  if (absl::Base64Unescape(text.get<std::string>(), &bytes)) return bytes;
  throw Failure("the server's reply is not base64");
}

}  // namespace curvet::pkcs11
