#include "clients/native/http.h"

#include <curl/curl.h>
#include <netdb.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "clients/native/failure.h"

namespace curvet::native {
namespace {

constexpr size_t kLongestReply = 64 << 20;

std::shared_ptr<void> ListOf(const std::vector<std::string>& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
  return std::shared_ptr<curl_slist>(list, curl_slist_free_all);
}

std::string PartOf(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, CURLU_DEFAULT_PORT);
  return text != nullptr ? std::shared_ptr<char>(text, curl_free).get() : "";
}

// libcurl would start a thread for this.
std::string AddressesOf(std::string host) {
  if (host.starts_with('[')) return host;
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &wanted, &found)) {
    throw Failure("cannot resolve " + host + ": " + gai_strerror(error), "UNAVAILABLE");
  }
  const std::shared_ptr<addrinfo> owner(found, freeaddrinfo);
  std::vector<std::string> addresses;
  for (char text[NI_MAXHOST]; found != nullptr; found = found->ai_next) {
    if (getnameinfo(found->ai_addr, found->ai_addrlen, text, sizeof text, nullptr, 0,
                    NI_NUMERICHOST) == 0) {
      addresses.push_back(found->ai_family == AF_INET6 ? "[" + std::string(text) + "]" : text);
    }
  }
  return absl::StrJoin(addresses, ",");
}

size_t Append(char* bytes, size_t /*one*/, size_t size, void* to) {
  std::string& text = *static_cast<std::string*>(to);
  return text.append(bytes, size).size() <= kLongestReply ? size : 0;
}

// A security option that is not set must not be passed over.
template <typename Value>
void Set(const std::shared_ptr<void>& handle, CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(handle.get(), option, value); code != CURLE_OK) {
    throw Failure(std::string("libcurl: ") + curl_easy_strerror(code), "INTERNAL");
  }
}

}  // namespace

Http::Http(std::string url, const Options& options, bool only_http2)
    : url_(std::move(url)), handle_(curl_easy_init(), curl_easy_cleanup) {
  const std::shared_ptr<CURLU> parts(curl_url(), curl_url_cleanup);
  const bool tls = url_.starts_with("https://");
  if ((!tls && !url_.starts_with("http://")) ||
      curl_url_set(parts.get(), CURLUPART_URL, url_.c_str(), 0) != CURLUE_OK) {
    throw Failure("the server's address must be like https://HOST:PORT");
  }
  if (!tls && !(options.ca_file + options.cert_file + options.server_name).empty()) {
    throw Failure("the server's address turns TLS off, but a TLS setting is given");
  }
  const std::string host = PartOf(parts.get(), CURLUPART_HOST),
                    name = options.server_name.empty() ? host : options.server_name,
                    place = name + ":" + PartOf(parts.get(), CURLUPART_PORT);
  is_private_ = tls || IsLoopback(place);
  base_ = (tls ? "https://" : "http://") + place +
          std::string(absl::StripSuffix(PartOf(parts.get(), CURLUPART_PATH), "/"));
  if (!name.starts_with('[')) addresses_ = ListOf({place + ":" + AddressesOf(host)});
  Set(handle_, CURLOPT_RESOLVE, addresses_.get());
  Set(handle_, CURLOPT_NOSIGNAL, 1L);
  Set(handle_, CURLOPT_PROXY, "");
  Set(handle_, CURLOPT_TIMEOUT, static_cast<long>(options.timeout_seconds));
  Set(handle_, CURLOPT_WRITEFUNCTION, Append);
  Set(handle_, CURLOPT_HEADERFUNCTION, Append);
  if (only_http2) {
    Set(handle_, CURLOPT_HTTP_VERSION,
        static_cast<long>(tls ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE));
    // libcurl 7.88 fails on the second request of such a connection.
    Set(handle_, CURLOPT_FORBID_REUSE, tls ? 0L : 1L);
  }
  for (const auto& [option, path] : {std::pair(CURLOPT_CAINFO_BLOB, options.ca_file),
                                     std::pair(CURLOPT_SSLCERT_BLOB, options.cert_file),
                                     std::pair(CURLOPT_SSLKEY_BLOB, options.key_file)}) {
    if (path.empty()) continue;
    std::string pem = PemOf(path);
    curl_blob blob = {pem.data(), pem.size(), CURL_BLOB_COPY};
    Set(handle_, option, &blob);
  }
  if (!options.ca_file.empty()) {
    for (const CURLoption option : {CURLOPT_CAINFO, CURLOPT_CAPATH}) Set(handle_, option, nullptr);
  }
}

Http::Reply Http::Send(const std::string& path, const std::vector<std::string>& headers,
                       const std::optional<std::string>& body) {
  Reply reply;
  std::string head;
  const std::shared_ptr<void> list = ListOf(headers);
  Set(handle_, CURLOPT_URL, (base_ + path).c_str());
  Set(handle_, CURLOPT_HTTPHEADER, list.get());
  Set(handle_, CURLOPT_WRITEDATA, &reply.body);
  Set(handle_, CURLOPT_HEADERDATA, &head);
  Set(handle_, CURLOPT_HTTPGET, 1L);
  if (body) {
    Set(handle_, CURLOPT_POSTFIELDSIZE, static_cast<long>(body->size()));
    Set(handle_, CURLOPT_POSTFIELDS, body->data());
  }
  const CURLcode code = curl_easy_perform(handle_.get());
  for (const absl::string_view line : absl::StrSplit(head, '\n')) {
    const std::pair<std::string, std::string> field = absl::StrSplit(line, absl::MaxSplits(':', 1));
    reply.headers[absl::AsciiStrToLower(field.first)] = Trim(field.second);
  }
  // gRPC resets a stream that it refuses before it has read the request.
  if (code != CURLE_OK && (!reply.headers.contains("grpc-status") || !reply.body.empty())) {
    throw Failure("cannot reach " + url_ + ": " + curl_easy_strerror(code),
                  code == CURLE_OPERATION_TIMEDOUT ? "TIMEOUT" : "UNAVAILABLE");
  }
  curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  return reply;
}

}  // namespace curvet::native
