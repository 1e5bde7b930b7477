// The frame of the CLI. A command group is one file with one Add function, declared here and
// called in main.cc.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "native.h"

namespace CLI {
class App;
}

namespace curvet::cli {

enum class Exit { kOk = 0, kDoesNotVerify = 1, kError = 2 };

struct Context {
  Client& client;
  bool json;  // Print one JSON object on stdout, in place of the text.
};

// A handle that keeps CLI11, which is slow to compile, in one file. Each `value` holds its default,
// and must live as long as the action: keep it in a shared_ptr that the action captures.
class Command {
 public:
  using Action = std::function<Exit(const Context&)>;

  // `chosen` receives the action of the command that the user names.
  Command(CLI::App& app, Action& chosen) : app_(&app), chosen_(&chosen) {}

  // A command whose own subcommands do the work.
  Command Group(const std::string& name, const std::string& help);
  Command Add(const std::string& name, const std::string& help);

  // `names` is "--key,-k" for an option, or "FILE" for an argument.
  Command& Required(const std::string& names, std::string& value, const std::string& help);
  Command& Optional(const std::string& names, std::string& value, const std::string& help);
  Command& Optional(const std::string& names, uint32_t& value, const std::string& help);
  // An optional one, where an unset shell variable must not pass for its absence.
  Command& NotEmpty(const std::string& names, std::string& value, const std::string& help);
  Command& Repeated(const std::string& names, std::vector<std::string>& values,
                    const std::string& help);
  Command& Choice(const std::string& names, std::string& value,
                  const std::vector<std::string>& choices, const std::string& help);
  Command& Flag(const std::string& names, bool& value, const std::string& help);

  // The action reports an error by throwing Failure, which main prints.
  void Run(Action action);

 private:
  CLI::App* app_;
  Action* chosen_;
};

void AddKeyCommands(Command& root);
void AddSigningCommands(Command& root);
void AddEncryptionCommands(Command& root);
void AddMacCommand(Command& root);
void AddSshAgentCommand(Command& root);
void AddBlsCommands(Command& root);
void AddDeriveCommand(Command& bls);
void AddJwtCommands(Command& root);
void AddCurveCommands(Command& root);
void AddOprfCommands(Command& root);
void AddPasswordCommands(Command& root);
void AddPinCommands(Command& root);
void AddHeldCommands(Command& root);
void AddAccessCommands(Command& root);
void AddWorkloadCommands(Command& root);
void AddAuditCommands(Command& root);
void AddSessionCommands(Command& root);
void AddUserCommands(Command& root);
void AddUserImportCommand(Command& user);
void AddUserSupportCommands(Command& user);
void AddApplicationCommands(Command& root);
void AddDeviceCommands(Command& root);
void AddFirmwareCommands(Command& root);
void AddDeviceMessageCommands(Command& device);
void AddBenchCommands(Command& root);

}  // namespace curvet::cli
