// curvet user import
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cstdio>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "base/hex_or_base64.h"
#include "base/text.h"
#include "curvet/v1/user.pb.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

constexpr int kUsersInACall = 500;

struct UserImportOptions {
  std::string file = "-";
  std::string setup_file;
  uint32_t memory_kib = 64 << 10, passes = 3, lanes = 4;
};

// An unknown field is an error: a misspelt userIdentifier would import users who cannot log in.
void Parse(google::protobuf::Message& message, const std::string& json, const std::string& where) {
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (status.ok()) return;
  // The parser names the field or the token on its first line, and then quotes the text.
  const std::string cause = std::string(status.message());
  throw Failure(where + " is not JSON with only the fields username, registrationRecord (base64) " +
                "and perhaps userIdentifier, so nothing was imported: " +
                absl::Utf8SafeCHexEscape(cause.substr(0, cause.find('\n'))));
}

// A JSON array, or one object on each line.
v1::ImportUsersRequest ReadUsers(const std::string& path) {
  const std::string text = NormalizeText(ReadInput(path));
  v1::ImportUsersRequest all;
  if (Trim(text).starts_with('[')) {
    Parse(all, R"({"users":)" + text + "}", "an item of the list");
  } else {
    const std::vector<std::string> lines = absl::StrSplit(text, '\n');
    for (size_t i = 0; i < lines.size(); i++) {
      if (!Trim(lines[i]).empty())
        Parse(*all.add_users(), lines[i], "line " + std::to_string(i + 1));
    }
  }
  if (all.users().empty()) throw Failure("there are no users in the input");
  return all;
}

std::string ReadSetup(const std::string& path) {
  if (std::optional<std::string> setup = DecodeBase64(ReadToken(path))) return *setup;
  throw Failure(path + " does not hold the string from createSetup()");
}

Exit Import(const Context& context, const UserImportOptions& options) {
  v1::ImportUsersRequest request;
  request.set_server_setup(ReadSetup(options.setup_file));
  request.mutable_ksf()->set_memory_kib(options.memory_kib);
  request.mutable_ksf()->set_passes(options.passes);
  request.mutable_ksf()->set_lanes(options.lanes);
  const v1::ImportUsersRequest all = ReadUsers(options.file);
  const int count = all.users_size();

  v1::ImportUsersResponse response;
  for (int first = 0; first < count; first += kUsersInACall) {
    request.mutable_users()->Assign(all.users().begin() + first,
                                    all.users().begin() + std::min(count, first + kUsersInACall));
    response.MergeFrom(
        context.client.Call<v1::ImportUsersResponse>("AdminService/ImportUsers", request));
  }
  if (response.results_size() != count) throw Failure("the reply lacks results", "BAD_RESPONSE");

  std::string text;
  int failures = 0;
  for (int i = 0; i < count; i++) {
    const auto& result = response.results(i);
    if (result.has_error()) {
      failures++;
      std::fprintf(stderr, "user %d was left out: %s (%s)\n", i + 1,
                   result.error().message().c_str(), result.error().reason().c_str());
    } else {
      text += result.id() + "  " + std::string(Trim(all.users(i).username())) + "\n";
    }
  }
  Print(context, response, text);
  return failures == 0 ? Exit::kOk : Exit::kError;
}

}  // namespace

void AddUserImportCommand(Command& user) {
  auto options = std::make_shared<UserImportOptions>();
  user.Add("import", "Add users of @serenity-kit/opaque, and print their IDs")
      .Optional("FILE", options->file,
                "JSON lines or a JSON array of {username, registrationRecord, userIdentifier?}")
      .Required("--server-setup-file", options->setup_file, "The string from createSetup()")
      .Optional("--ksf-memory-kib", options->memory_kib, "The Argon2id memory that clients used")
      .Optional("--ksf-passes", options->passes, "Its passes")
      .Optional("--ksf-lanes", options->lanes, "Its lanes")
      .Run([options](const Context& context) { return Import(context, *options); });
}

}  // namespace curvet::cli
