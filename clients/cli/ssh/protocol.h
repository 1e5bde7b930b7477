// The messages of Miller's "SSH Agent Protocol", without their lengths.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace curvet::cli {

struct SshIdentity {
  std::string blob;  // the public key, as SSH encodes it
  std::string comment;
};

// Both throw Failure.
class SshKeys {
 public:
  virtual std::vector<SshIdentity> List() = 0;
  // An ECDSA signature is r and then s. `rsa_hash` is "sha256" or "sha512", and empty for other
  // keys.
  virtual std::string Sign(std::string_view blob, std::string_view message,
                           const std::string& rsa_hash) = 0;

 protected:
  ~SshKeys() = default;
};

inline constexpr std::string_view kSshFailure = "\x05";

// It lists and signs. To any other request, such as adding a key, it gives kSshFailure.
std::string AnswerSshRequest(std::string_view request, SshKeys& keys);

}  // namespace curvet::cli
