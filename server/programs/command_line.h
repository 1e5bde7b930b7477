#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "programs/load_settings.h"

namespace curvet {

struct CommandLine;

namespace store {
struct Config;
}

// Something that a program can do besides serving.
struct Command {
  enum Takes { kNothing, kFile, kNewKey, kLeaked };

  const char* name;
  Takes takes;
  const char* help;
  const char* failure;  // what the log says if it fails
  absl::Status (*run)(const store::Config&, const CommandLine&);
};

struct CommandLine {
  std::string reply;                 // if set, print it and do no more, as for --help
  const Command* command = nullptr;  // null: serve
  std::string file;
  std::string to_command, to_hsm;  // with kNewKey, one of these or `file` is set
  bool leaked = false;
  Flags flags;
};

// `arguments` leaves out the program's name. A repeated flag replaces a value, and adds to a list.
// A failure still sets `line.command`, if there is one.
absl::Status ParseCommandLine(CommandLine& line, const std::string& program,
                              std::span<const Command> commands, const Settings& settings,
                              const std::vector<std::string>& arguments);

}  // namespace curvet
