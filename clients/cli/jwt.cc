// curvet jwt
#include "base/text.h"
#include "curvet/v1/signing.pb.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

struct JwtOptions {
  std::string file = "-";
  std::string key, key_id, type, alg;
  uint32_t key_version = 0;
};

Exit SignJwt(const Context& context, const JwtOptions& options) {
  const std::string claims = NormalizeText(ReadInput(options.file));
  if (!IsUtf8(claims)) throw Failure("the claims must be JSON in UTF-8 or UTF-16");
  v1::SignJwtRequest request;
  request.set_key(options.key);
  request.set_key_version(options.key_version);
  request.set_key_id(options.key_id);
  request.set_type(options.type);
  request.set_alg(options.alg);
  request.set_claims(std::string(Trim(claims)));
  auto response = context.client.Call<v1::SignJwtResponse>("SigningService/SignJwt", request);
  Print(context, response, response.jwt() + "\n");
  return Exit::kOk;
}

}  // namespace

void AddJwtCommands(Command& root) {
  auto options = std::make_shared<JwtOptions>();
  root.Add("jwt", "Sign claims as a JSON Web Token")
      .Optional("FILE", options->file, "The claims, as a JSON object")
      .Required("--key,-k", options->key, "The key's name")
      .Optional("--key-version", options->key_version, "0 is the current one")
      .Optional("--kid", options->key_id, "The header's kid; by default KEY:VERSION")
      .Optional("--typ", options->type, "The header's typ; by default JWT")
      .Optional("--alg", options->alg, "For rsa-2048 and the like; by default RS256")
      .Run([options](const Context& context) { return SignJwt(context, *options); });
}

}  // namespace curvet::cli
