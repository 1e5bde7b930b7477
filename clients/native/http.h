#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clients/native/target.h"

namespace curvet::native {

// Requests to one server, by libcurl. It keeps its connection, starts no thread, uses no proxy and
// follows no redirect. One thread may use it at a time. Errors throw Failure.
class Http {
 public:
  struct Reply {
    long status = 0;
    std::string body;
    std::map<std::string, std::string> headers;  // and trailers, by their names in lower case
  };

  // `url` is http:// or https://, and starts each path. `options` give the TLS files and the
  // timeout.
  Http(std::string url, const Options& options, bool only_http2 = false);

  const std::string& url() const { return url_; }
  // Whether it has TLS, or is on loopback.
  bool is_private() const { return is_private_; }

  // A POST if there is a `body`, and otherwise a GET. A header is "name: value".
  Reply Send(const std::string& path, const std::vector<std::string>& headers,
             const std::optional<std::string>& body = {});

 private:
  const std::string url_;
  std::string base_;  // the same, with the name that the certificate must have
  bool is_private_;
  std::shared_ptr<void> addresses_, handle_;
};

}  // namespace curvet::native
