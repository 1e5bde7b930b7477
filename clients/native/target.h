// Finding the server and the token, without gRPC. Errors throw Failure.
#pragma once

#include <cstdint>
#include <string>

namespace curvet::native {

struct Options {
  std::string server, data_dir, token_file;
  std::string ca_file, cert_file, key_file, server_name;
  uint32_t timeout_seconds = 30;
  std::string role = {}, jwt_file = {};
};

struct Target {
  std::string address;  // HOST:PORT of the gRPC port
  bool tls = false;
  bool is_loopback = false;
};

// Of HOST:PORT.
bool IsLoopback(const std::string& address);

Target FindServer(const Options& options);

// For a method with that permission.
std::string FindToken(const Options& options, const Target& target, const std::string& permission);

inline constexpr const char* kAccountTokenHint =
    "; log in with --account-token-file FILE, and give that file as --token-file";

// Empty without a path.
std::string PemOf(const std::string& path);

}  // namespace curvet::native
