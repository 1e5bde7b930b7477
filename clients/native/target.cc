#include "clients/native/target.h"

#include <arpa/inet.h>

#include <cstdlib>
#include <filesystem>

#include "base/data_dir.h"
#include "base/text.h"
#include "clients/native/failure.h"
#include "clients/native/input.h"

namespace curvet::native {
namespace {

std::string DataDir(const Options& options) {
  return options.data_dir.empty() ? DefaultDataDir() : options.data_dir;
}

}  // namespace

bool IsLoopback(const std::string& address) {
  std::string host = address.substr(0, address.rfind(':'));
  in_addr v4{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &v4) == 1 && host.starts_with("127."));
}

Target FindServer(const Options& options) {
  std::string url = options.server;
  if (url.empty()) {
    absl::StatusOr<std::string> local = AddressFile::Read(DataDir(options));
    if (!local.ok()) {
      throw Failure(
          std::string(local.status().message()) + "; start curvetd, or give --data-dir or --server",
          "UNAVAILABLE");
    }
    url = *local;
  }
  size_t scheme_end = url.find("://");
  bool has_scheme = scheme_end != std::string::npos;
  if (has_scheme && !url.starts_with("grpc://") && !url.starts_with("grpcs://")) {
    throw Failure("--server takes the gRPC port: HOST:PORT, grpcs://HOST:PORT or grpc://HOST:PORT");
  }
  const std::string address = url.substr(has_scheme ? scheme_end + 3 : 0);
  if (options.cert_file.empty() != options.key_file.empty()) {
    throw Failure("--client-cert-file and --client-key-file go together");
  }
  bool has_tls_options = !(options.ca_file + options.cert_file + options.server_name).empty();
  bool tls = has_scheme ? url.starts_with("grpcs") : has_tls_options || !IsLoopback(address);
  return {address, tls, IsLoopback(address)};
}

std::string FindToken(const Options& options, const Target& target, const std::string& permission) {
  if (!options.token_file.empty()) return ReadToken(options.token_file);
  if (const char* token = std::getenv("CURVET_TOKEN"); token && *token) {
    return ParseToken(token, "CURVET_TOKEN");
  }
  if (permission == "account.fresh") {
    throw Failure(std::string("this needs the account token") + kAccountTokenHint, "TOKEN_MISSING");
  }
  if (permission == "account") {
    throw Failure(
        "this needs the token from `curvet login`: give --token-file, or set CURVET_TOKEN",
        "TOKEN_MISSING");
  }
  // A login that failed, or a secret that is missing, must not leave a script with all rights.
  for (const char* name : {"CURVET_TOKEN", "CURVET_TOKEN_FILE", "CURVET_ROLE", "CURVET_JWT_FILE"}) {
    if (const char* value = std::getenv(name); value && !*value) {
      throw Failure(std::string("this needs a token, and ") + name + " is set but empty",
                    "TOKEN_MISSING");
    }
  }
  // The admin token goes to no server but its own. A replica's directory may have none.
  const std::string path = DataDir(options) + "/admin-token";
  std::error_code error;
  if (!AddressFile::Read(DataDir(options)).value_or("").ends_with("://" + target.address) ||
      !std::filesystem::exists(path, error)) {
    throw Failure(
        "this needs a token: give --token-file, or set CURVET_TOKEN; or log in with --role and "
        "--jwt-file",
        "TOKEN_MISSING");
  }
  return ReadToken(path);
}

std::string PemOf(const std::string& path) {
  return path.empty() ? "" : OrThrow(ReadPemFile(path));
}

}  // namespace curvet::native
