#include "ssh/protocol.h"

#include "base/ssh_wire.h"
#include "native.h"

namespace curvet::cli {
namespace {

constexpr char kRequestIdentities = 11, kIdentitiesAnswer = 12, kSignRequest = 13,
               kSignResponse = 14;
constexpr uint32_t kRsaSha256 = 2, kRsaSha512 = 4;

std::string SshSignature(SshKeys& keys, std::string_view blob, std::string_view message,
                         uint32_t flags) {
  const std::string_view type = ssh::Reader(blob).String();
  if (type == "ssh-rsa") {
    if ((flags & (kRsaSha256 | kRsaSha512)) == 0) {
      throw Failure("the client asks for RSA with SHA-1, which curvet does not make");
    }
    const std::string bits = (flags & kRsaSha256) != 0 ? "256" : "512";
    return ssh::String("rsa-sha2-" + bits) + ssh::String(keys.Sign(blob, message, "sha" + bits));
  }
  std::string signature = keys.Sign(blob, message, "");
  if (type.starts_with("ecdsa-")) {
    const size_t half = signature.size() / 2;
    signature = ssh::Integer(signature.substr(0, half)) + ssh::Integer(signature.substr(half));
  }
  return ssh::String(type) + ssh::String(signature);
}

}  // namespace

std::string AnswerSshRequest(std::string_view request, SshKeys& keys) {
  if (request.size() == 1 && request[0] == kRequestIdentities) {
    const std::vector<SshIdentity> identities = keys.List();
    std::string answer = kIdentitiesAnswer + ssh::Number(identities.size());
    for (const auto& [blob, comment] : identities)
      answer += ssh::String(blob) + ssh::String(comment);
    return answer;
  }
  if (!request.starts_with(kSignRequest)) return std::string(kSshFailure);
  ssh::Reader in(request.substr(1));
  const std::string_view blob = in.String(), message = in.String();
  const uint32_t flags = in.Number();
  if (!in.done()) return std::string(kSshFailure);
  return kSignResponse + ssh::String(SshSignature(keys, blob, message, flags));
}

}  // namespace curvet::cli
