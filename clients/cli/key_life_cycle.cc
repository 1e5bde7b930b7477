// curvet key: rotation, versions, their JWKS, and deletion
#include "absl/strings/numbers.h"
#include "key_commands.h"
#include "listing.h"

namespace curvet::cli {
namespace {

struct LifeCycleOptions {
  std::string name, period, request_id, jwks;
  bool publish_only = false;
};

Exit Rotate(const Context& context, const LifeCycleOptions& options) {
  v1::RotateKeyRequest request;
  request.set_name(options.name);
  request.set_request_id(options.request_id);
  request.set_publish_only(options.publish_only);
  return CallAndShow<v1::RotateKeyResponse>(context, "RotateKey", request);
}

Exit Schedule(const Context& context, const LifeCycleOptions& options) {
  v1::ScheduleRotationRequest request;
  request.set_name(options.name);
  if (options.period != "never")
    request.mutable_period()->set_seconds(SecondsIn("PERIOD", options.period));
  return CallAndShow<v1::ScheduleRotationResponse>(context, "ScheduleRotation", request);
}

Exit SetJwks(const Context& context, const LifeCycleOptions& options) {
  if (options.jwks.empty()) throw Failure("give on or off", "BAD_USAGE");
  v1::SetJwksRequest request;
  request.set_name(options.name);
  request.set_enabled(options.jwks == "on");
  return CallAndShow<v1::SetJwksResponse>(context, "SetJwks", request);
}

Exit ListVersions(const Context& context, const LifeCycleOptions& options) {
  v1::GetKeyRequest get;
  get.set_name(options.name);
  const v1::Key key = context.client.Call<v1::GetKeyResponse>("KeyService/GetKey", get).key();
  v1::ListKeyVersionsRequest list;
  list.set_name(options.name);
  auto all = AllPages<v1::ListKeyVersionsResponse>(context, "KeyService/ListKeyVersions", list);
  std::vector<std::vector<std::string>> rows;
  for (const v1::KeyVersion& version : all.versions()) {
    std::string state = version.disabled() ? "disabled" : "enabled";
    if (version.version() == key.current_version()) state = "current";
    if (version.version() > key.current_version()) state = "published";
    rows.push_back(
        {"v" + std::to_string(version.version()), state, FormatTime(version.create_time())});
  }
  Print(context, all, Table(rows));
  return Exit::kOk;
}

template <class Request, class Response>
void AddByVersion(Command command, const std::string& method) {
  auto name = std::make_shared<std::string>();
  auto version = std::make_shared<std::string>();
  command.Required("NAME", *name, "The key's name")
      .Required("VERSION", *version, "The version's number")
      .Run([=](const Context& context) {
        uint32_t number = 0;
        if (!absl::SimpleAtoi(version->substr(version->starts_with('v') ? 1 : 0), &number)) {
          throw Failure("VERSION must be a number", "BAD_USAGE");
        }
        Request request;
        request.set_name(*name);
        request.set_version(number);
        auto response = context.client.Call<Response>("KeyService/" + method, request);
        Print(context, response, response.version().disabled() ? "disabled\n" : "enabled\n");
        return Exit::kOk;
      });
}

}  // namespace

void AddKeyLifeCycleCommands(Command& key) {
  auto options = std::make_shared<LifeCycleOptions>();
  key.Add("rotate", "Make the next version sign from now on")
      .Required("NAME", options->name, "The key's name")
      .Flag("--publish-only", options->publish_only,
            "Let verifiers fetch it first; it signs after the next rotate")
      .Optional("--request-id", options->request_id, "Makes the command safe to repeat")
      .Run([options](const Context& context) { return Rotate(context, *options); });
  key.Add("schedule", "Rotate a key at regular times")
      .Required("NAME", options->name, "The key's name")
      .Required("PERIOD", options->period, "Such as 12h or 30d, or never")
      .Run([options](const Context& context) { return Schedule(context, *options); });
  key.Add("jwks", "Serve a key's public keys to anyone, at /jwks/NAME")
      .Required("NAME", options->name, "The key's name")
      .Choice("STATE", options->jwks, {"on", "off"}, "Whether to")
      .Run([options](const Context& context) { return SetJwks(context, *options); });
  key.Add("versions", "List a key's versions")
      .Required("NAME", options->name, "The key's name")
      .Run([options](const Context& context) { return ListVersions(context, *options); });
  AddByName<v1::DisableKeyRequest, v1::DisableKeyResponse>(
      key.Add("disable", "Stop a key from signing and verifying"), "DisableKey");
  AddByName<v1::EnableKeyRequest, v1::EnableKeyResponse>(key.Add("enable", "Undo disable"),
                                                         "EnableKey");
  AddByVersion<v1::DisableKeyVersionRequest, v1::DisableKeyVersionResponse>(
      key.Add("disable-version", "Stop an earlier version from signing and verifying"),
      "DisableKeyVersion");
  AddByVersion<v1::EnableKeyVersionRequest, v1::EnableKeyVersionResponse>(
      key.Add("enable-version", "Undo disable-version"), "EnableKeyVersion");
  AddByName<v1::DeleteKeyRequest, v1::DeleteKeyResponse>(
      key.Add("delete", "Stop a key now, and destroy it after 7 days"), "DeleteKey");
  AddByName<v1::UndeleteKeyRequest, v1::UndeleteKeyResponse>(key.Add("undelete", "Undo delete"),
                                                             "UndeleteKey");
}

}  // namespace curvet::cli
