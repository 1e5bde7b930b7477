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
                          /*timeout_seconds=*/5};
  const std::string timeout = variable("CURVET_TIMEOUT");
  if (!timeout.empty() &&
      (!absl::SimpleAtoi(timeout, &options.timeout_seconds) || options.timeout_seconds == 0)) {
    throw Failure("CURVET_TIMEOUT must be a number of seconds");
  }
  return options;
}

json ResultOf(Http::Reply reply, bool is_grpc, const std::string& url) {
  if (is_grpc && reply.headers.contains("grpc-status") && reply.headers["grpc-status"] != "0") {
    throw Failure(PercentDecoded(reply.headers["grpc-message"]));
  }
  if (is_grpc) reply.body.erase(0, kFrameHeadSize);
  json body = json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
  if (!body.is_object()) {
    throw Failure(url + " answers with status " + std::to_string(reply.status) +
                  ", and not as curvet does");
  }
  if (reply.status != 200) throw Failure(body.value("message", "the server refused"));
  return body;
}

}  // namespace

json CallServer(const std::string& method, const json& request) {
  const native::Options options = OptionsFromEnvironment();
  const bool is_grpc =
      !options.server.starts_with("http://") && !options.server.starts_with("https://");
  const native::Target target = is_grpc ? native::FindServer(options) : native::Target{"none"};
  const std::string url =
      is_grpc ? (target.tls ? "https://" : "http://") + target.address : options.server;
  std::vector<std::string> headers = {
      "authorization: Bearer " + native::FindToken(options, target, "keys.sign"),
      is_grpc ? "content-type: application/grpc+json" : "content-type: application/json"};
  std::string body = request.dump();
  if (is_grpc) {
    headers.insert(headers.end(), {"te: trailers", "curvet-encoding: json"});
    body = '\0' + ssh::String(body);  // no flags, and the length in four big-endian bytes
  }

  // A connection that fails is dropped, so the next call looks the server up again.
  Pool& pool = ThePool();
  std::list<Http> mine;
  if (const std::lock_guard lock(pool.mutex); !pool.idle.empty()) {
    mine.splice(mine.end(), pool.idle, pool.idle.begin());
  }
  if (!mine.empty() && mine.front().url() != url) mine.clear();
  if (mine.empty()) mine.emplace_back(url, options, is_grpc);
  Http::Reply reply = mine.front().Send("/curvet.v1." + method, headers, body);
  {
    const std::lock_guard lock(pool.mutex);
    pool.idle.splice(pool.idle.begin(), mine);
  }
  return ResultOf(std::move(reply), is_grpc, url);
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
