// curvet: the command-line client.
#include <sodium.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "base/text.h"
#include "command.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

std::string IfEmpty(const std::string& given) {
  return given.empty() ? "is empty; give a value, or leave it out" : "";
}

}  // namespace

Command Command::Add(const std::string& name, const std::string& help) {
  return {*app_->add_subcommand(name, help), *chosen_};
}

Command Command::Group(const std::string& name, const std::string& help) {
  Command group = Add(name, help);
  group.app_->require_subcommand(0, 1);
  return group;
}

Command& Command::Required(const std::string& names, std::string& value, const std::string& help) {
  app_->add_option(names, value, help)->required();
  return *this;
}

Command& Command::Optional(const std::string& names, std::string& value, const std::string& help) {
  app_->add_option(names, value, help)->capture_default_str();
  return *this;
}

Command& Command::NotEmpty(const std::string& names, std::string& value, const std::string& help) {
  app_->add_option(names, value, help)->check(IfEmpty);
  return *this;
}

Command& Command::Optional(const std::string& names, uint32_t& value, const std::string& help) {
  app_->add_option(names, value, help)->capture_default_str();
  return *this;
}

Command& Command::Repeated(const std::string& names, std::vector<std::string>& values,
                           const std::string& help) {
  app_->add_option(names, values, help)->allow_extra_args(!names.starts_with('-'));
  return *this;
}

Command& Command::Choice(const std::string& names, std::string& value,
                         const std::vector<std::string>& choices, const std::string& help) {
  app_->add_option(names, value, help)->check(CLI::IsMember(choices))->capture_default_str();
  return *this;
}

Command& Command::Flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help);
  return *this;
}

void Command::Run(Action action) {
  app_->callback([chosen = chosen_, action = std::move(action)] {
    if (!*chosen) *chosen = action;  // A subcommand's comes before its parent's.
  });
}

namespace {

void AddConnectionOptions(CLI::App& app, Client::Options& options) {
  auto add = [&](const char* flag, auto& value, const char* variable, const char* help) {
    return app.add_option(flag, value, help)->envname(variable)->group("Connection");
  };
  add("--server", options.server, "CURVET_SERVER",
      "The gRPC port, as HOST:PORT; by default the local server's");
  add("--data-dir", options.data_dir, "CURVET_DATA_DIR",
      "A local server's directory, for its address and admin token");
  add("--token-file", options.token_file, "CURVET_TOKEN_FILE",
      "An API token; or put the token in CURVET_TOKEN")
      ->check(IfEmpty);
  add("--role", options.role, "CURVET_ROLE", "Log in as this workload role, in place of a token")
      ->check(IfEmpty);
  add("--jwt-file", options.jwt_file, "CURVET_JWT_FILE", "The platform's JWT, for --role")
      ->check(IfEmpty);
  add("--ca-file", options.ca_file, "CURVET_CA_FILE", "Trust this CA, in place of the system's");
  add("--client-cert-file", options.cert_file, "CURVET_CLIENT_CERT_FILE",
      "A certificate, for mutual TLS");
  add("--client-key-file", options.key_file, "CURVET_CLIENT_KEY_FILE", "Its private key");
  add("--server-name", options.server_name, "CURVET_SERVER_NAME",
      "The name in the server's certificate, if not HOST");
  add("--timeout", options.timeout_seconds, "CURVET_TIMEOUT", "Seconds to wait for each call [30]");
}

// Names only the first stray argument: the next may be a secret, as after --token.
std::string ExplainStray(const CLI::App& app) {
  const std::string stray = app.remaining(/*recurse=*/true).front();
  const std::string word = stray.substr(0, stray.find('='));
  const CLI::App* command = &app;
  std::string path = app.get_name();
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    path += " " + command->get_name();
  }
  std::vector<std::string> known;
  for (const CLI::App* each : command->get_subcommands({})) known.push_back(each->get_name());
  for (const CLI::App* owner : {command, &app}) {
    for (const CLI::Option* option : owner->get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
  }
  const std::string closest = Closest(word, known);
  return word + " was not expected; " +
         (closest.empty() ? "see `" + path + " --help`" : "did you mean " + closest + "?");
}

Exit Main(int argc, char** argv, bool& json) {
  CLI::App app("Signs, verifies and logs in with a curvet server.", "curvet");
  app.fallthrough();  // Commands inherit this, so the options below may stand anywhere.
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "curvet " CURVET_VERSION);
  app.add_flag("--json", json, "Print one JSON object");
  Client::Options options;
  AddConnectionOptions(app, options);

  Command::Action action;
  Command root(app, action);
  AddKeyCommands(root);
  AddSigningCommands(root);
  AddEncryptionCommands(root);
  AddMacCommand(root);
  AddSshAgentCommand(root);
  AddBlsCommands(root);
  AddJwtCommands(root);
  AddCurveCommands(root);
  AddOprfCommands(root);
  AddPasswordCommands(root);
  AddPinCommands(root);
  AddAccessCommands(root);
  AddWorkloadCommands(root);
  AddAuditCommands(root);
  AddHeldCommands(root);
  AddSessionCommands(root);
  AddUserCommands(root);
  AddApplicationCommands(root);
  AddDeviceCommands(root);
  AddFirmwareCommands(root);
  AddBenchCommands(root);

  app.footer("Backups, restores and checks are commands of curvetd.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return Exit::kOk;
  } catch (const CLI::ExtrasError&) {
    throw Failure(ExplainStray(app), "BAD_USAGE");
  } catch (const CLI::ParseError& error) {
    throw Failure(std::string(error.what()) + "; see --help", "BAD_USAGE");
  }
  if (!action) {
    std::fputs(app.help().c_str(), stderr);
    throw Failure("name a command", "BAD_USAGE");
  }
  if (sodium_init() < 0) throw Failure("cannot start libsodium", "INTERNAL");
  Client client(options);
  return action({client, json});
}

Exit Report(const Failure& failure, bool json) {
  std::fprintf(stderr, "error: %s (%s)\n", Harmless(failure.what()).c_str(),
               failure.reason.c_str());
  if (json) std::puts(JsonError(failure).c_str());
  return failure.does_not_verify ? Exit::kDoesNotVerify : Exit::kError;
}

}  // namespace
}  // namespace curvet::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a bug should abort
  using namespace curvet::cli;
  bool json = false;
  try {
    return static_cast<int>(Main(argc, argv, json));
  } catch (const Failure& failure) {
    return static_cast<int>(Report(failure, json));
  } catch (const std::exception& error) {
    return static_cast<int>(Report(Failure(error.what(), "INTERNAL"), json));
  }
}
