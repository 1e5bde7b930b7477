#include "programs/program.h"

#include <unistd.h>

#include <cstdio>
#include <system_error>

#include "base/errors.h"
#include "base/log.h"
#include "base/process.h"
#include "curvet/cpu.h"
#include "programs/command_line.h"
#include "programs/maintenance.h"
#include "programs/near_misses.h"
#include "programs/serve.h"
#include "store/epoch.h"
#include "store/maintenance/move.h"
#include "store/master_key.h"

namespace curvet {
namespace {

using store::Config;

template <absl::Status (*kRun)(const Config&)>
absl::Status Plain(const Config& config, const CommandLine& /*line*/) {
  return kRun(config);
}

template <absl::Status (*kRun)(const Config&, const std::string&)>
absl::Status OnFile(const Config& config, const CommandLine& line) {
  return kRun(config, line.file);
}

absl::Status ResetAdminToken(const Config& config, const CommandLine& line) {
  return maintenance::ResetAdminToken(config, line.leaked);
}

absl::Status RotateMasterKey(const Config& config, const CommandLine& line) {
  std::error_code error;
  if (const absl::Status path = CheckIsPath(line.file);
      !path.ok() && !std::filesystem::exists(line.file, error)) {
    return absl::InvalidArgumentError("FILE " + std::string(path.message()));
  }
  Config next = config;
  next.master_key_file = line.file;
  next.master_key_command = line.to_command;
  next.master_key_hsm = line.to_hsm;
  RETURN_IF_ERROR(store::CheckMasterKeySettings(next));
  return maintenance::RotateMasterKey(config, next);
}

// `--master-key-command "$UNSET"` must not end in a new key file.
absl::Status CheckSourceNotEmpty(const Config& config, const Settings& settings) {
  if (!(config.master_key_file + config.master_key_command + config.master_key_hsm).empty()) {
    return absl::OkStatus();
  }
  for (const Setting& setting : settings) {
    if (setting.given && (setting.key == "master_key_command" || setting.key == "master_key_hsm")) {
      return absl::InvalidArgumentError(setting.key +
                                        " is empty; to use a file, give master_key_file");
    }
  }
  return absl::OkStatus();
}

constexpr Command kCommands[] = {
    {"backup", Command::kFile, "Copy the database to FILE, even while it serves", "cannot back up",
     OnFile<maintenance::BackUp>},
    {"restore", Command::kFile, "Fill an empty database from the backup FILE", "cannot restore",
     OnFile<maintenance::Restore>},
    {"start-epoch", Command::kNothing,
     "Run this after restoring the database from a snapshot or with pg_restore",
     "cannot start an epoch", Plain<maintenance::StartNewEpoch>},
    {"check", Command::kNothing, "Unseal and authenticate every row", "the check failed",
     Plain<maintenance::Check>},
    {"reset-admin-token", Command::kLeaked,
     "Replace the admin token, and hold tokens that make or revoke them.\nWith --leaked, hold "
     "every token, and end every ticket and pairing code",
     "cannot reset the admin token", ResetAdminToken},
    {"rotate-master-key", Command::kNewKey,
     "Change to the key in FILE, which is made if it is absent.\nOr give --to-command COMMAND or "
     "--to-hsm URI, to take the key off the disk",
     "cannot rotate the master key", RotateMasterKey},
    {"finish-rotation", Command::kNothing,
     "Shut out the old key, once every replica has the new one", "cannot finish the rotation",
     Plain<maintenance::FinishRotation>},
    {"move-to-postgresql", Command::kNothing, "Copy the SQLite database to an empty --database",
     "cannot move", Plain<store::MoveToPostgres>},
};

// The settings that every program has.
struct Kernel {
  Config store;
  TransportSettings transport;
  unsigned cpu_features = ~0U;  // that the core may use
  LogLevel log_level = LogLevel::kInfo;

  Settings Bind() {
    const Settings process = {
        setting::Choice<unsigned>("cpu", cpu_features, "The core's back end",
                                  {{"auto", ~0U},
                                   {"no-ifma", ~unsigned{CURVET_CPU_IFMA}},
                                   {"portable", CURVET_CPU_PORTABLE}}),
        setting::Choice<LogLevel>("log_level", log_level, "The least that is logged",
                                  {{"debug", LogLevel::kDebug},
                                   {"info", LogLevel::kInfo},
                                   {"warning", LogLevel::kWarning},
                                   {"error", LogLevel::kError}})};
    return store.Bind() + process + transport.Bind();
  }
};

Environment ReadEnvironment() {
  Environment environment;
  for (char** entry = environ; *entry; entry++) {
    std::string text = *entry;
    size_t equals = text.find('=');
    environment[text.substr(0, equals)] = text.substr(equals + 1);
  }
  return environment;
}

}  // namespace

int Program::Main(const std::vector<std::string>& arguments) {
  Kernel kernel;
  Settings settings = kernel.Bind();
  for (const auto& module : modules_) settings = settings + module->BindSettings();

  CommandLine line;
  absl::Status status = ParseCommandLine(line, name_, kCommands, settings, arguments);
  if (!line.reply.empty()) {
    std::fputs(line.reply.c_str(), stdout);
    return 0;
  }
  const Command* command = line.command;
  const char* failure = command != nullptr ? command->failure : "cannot start";

  if (status.ok()) status = LoadSettings(settings, line.flags, ReadEnvironment());
  if (kernel.store.data_dir.empty())
    status.Update(absl::InvalidArgumentError("data_dir may not be empty"));
  status.Update(store::CheckMasterKeySettings(kernel.store));
  status.Update(CheckSourceNotEmpty(kernel.store, settings));
  status.Update(kernel.transport.Finish());
  for (const auto& module : modules_) status.Update(module->CheckSettings());
  if (!status.ok()) {
    LogError(failure, {{"error", std::string(status.message())}});
    return 2;
  }
  for (const Setting& setting : settings) {
    if (setting.duration != nullptr) kernel.store.durations[setting.key] = *setting.duration;
  }

  const uint64_t descriptors = SetProcessLimits();
  SetLogLevel(kernel.log_level);
  LockMemory();
  curvet_cpu_use(curvet_cpu_features() & kernel.cpu_features);
  if (command == nullptr) kernel.transport.FitConnections(descriptors);
  try {
    status = command != nullptr ? command->run(kernel.store, line)
                                : Serve(kernel.transport, kernel.store, modules_);
  } catch (const std::system_error& error) {
    status = absl::ResourceExhaustedError(std::string("cannot start a thread: ") + error.what());
  }
  if (status.ok()) return 0;
  LogError(status == store::Outdated() ? "stopped" : failure,
           {{"error", std::string(status.message())}});
  return store::IsPinRefusal(status) ? 2 : 1;
}

}  // namespace curvet
