// What the files of `curvet key` share.
#pragma once

#include <memory>
#include <string>

#include "curvet/v1/key.pb.h"
#include "io.h"
#include "native.h"
#include "times.h"

namespace curvet::cli {

inline std::string StateOf(const v1::Key& key) {
  if (key.has_destroy_time()) return "deleted, to be destroyed " + FormatTime(key.destroy_time());
  if (key.held()) return "held since a restore";
  return key.disabled() ? "disabled" : "enabled";
}

inline std::string Describe(const v1::Key& key) {
  std::string text = "name:        " + key.name() + "\nalgorithm:   " + key.algorithm() +
                     "\nversion:     " + std::to_string(key.version());
  if (key.version() == key.published_version()) {
    text += " (published, does not sign yet)";
  } else if (key.published_version() != 0) {
    text += "\npublished:   " + std::to_string(key.published_version());
  }
  if (key.has_next_rotation_time()) {
    text += "\nrotation:    every " +
            absl::FormatDuration(absl::Seconds(key.rotation_period().seconds())) + ", next " +
            FormatTime(key.next_rotation_time());
  }
  text += "\nstate:       " + StateOf(key) + (key.exportable() ? ", exportable" : "") +
          (key.jwks() ? ", serves a JWKS" : "") +
          (key.has_certificate_chain() ? ", has a certificate" : "") +
          "\ncreated:     " + FormatTime(key.create_time()) + "\n";
  return key.public_key().empty() ? text
                                  : text + "public key:  " + Encode(key.public_key(), "base64");
}

template <class Response, class Request>
Exit CallAndShow(const Context& context, const std::string& method, const Request& request) {
  auto response = context.client.Call<Response>("KeyService/" + method, request);
  Print(context, response, Describe(response.key()));
  return Exit::kOk;
}

// A command that takes a key's name and nothing else.
template <class Request, class Response>
void AddByName(Command command, const std::string& method) {
  auto name = std::make_shared<std::string>();
  command.Required("NAME", *name, "The key's name").Run([name, method](const Context& context) {
    Request request;
    request.set_name(*name);
    return CallAndShow<Response>(context, method, request);
  });
}

void AddKeyFileCommands(Command& key);
void AddVaultImportCommand(Command& key);
void AddKeyCertificateCommands(Command& key);
void AddKeyUsesCommand(Command& key);
void AddKeyLifeCycleCommands(Command& key);

}  // namespace curvet::cli
