#include "programs/command_line.h"

#include <CLI/CLI.hpp>

#include "absl/strings/str_join.h"
#include "base/text.h"

namespace curvet {
namespace {

void AddFlag(CLI::App& app, const Setting& setting) {
  constexpr const char* kPlaceholders[] = {"TEXT", "PATH", "N", "DURATION", "A,B"};
  app.add_option(setting.Flag())
      ->description(setting.help + (setting.initial.empty() ? "" : " [" + setting.initial + "]"))
      ->type_name(kPlaceholders[static_cast<int>(setting.kind)])
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

// It never quotes a flag's value, or a URL: either may hold a password.
absl::Status Unexpected(const std::string& argument, const Settings& settings) {
  const std::string word = argument.substr(0, argument.find('='));
  if (word.find("://") != std::string::npos) return Unknown("a URL has no flag", "--database");
  if (!word.starts_with('-')) return Unknown(word + " is not a command or a flag", "");
  std::vector<std::string> known;
  for (const Setting& setting : settings) known.push_back(setting.Flag());
  const std::string limit = "--limits" + word.substr(1);
  return Unknown("unknown flag " + word,
                 std::ranges::count(known, limit) > 0 ? limit : Closest(word, known));
}

// CLI11 takes its arguments from the back, and would give `--flag=` the next one as its value.
std::vector<std::string> ForCli11(const std::vector<std::string>& arguments) {
  std::vector<std::string> reversed;
  for (auto argument = arguments.rbegin(); argument != arguments.rend(); ++argument) {
    if (argument->starts_with("--") && argument->find('=') == argument->size() - 1)
      reversed.emplace_back();
    reversed.push_back(*argument);
  }
  return reversed;
}

}  // namespace

absl::Status ParseCommandLine(CommandLine& line, const std::string& program,
                              std::span<const Command> commands, const Settings& settings,
                              const std::vector<std::string>& arguments) {
  CLI::App app("A curvet server. With no command, it serves.", program);
  app.footer(
      "Flags override variables, which override the TOML file:\n"
      "--tls-cert-file is CURVET_TLS_CERT_FILE, and cert_file under [tls].\n--help and --version "
      "print and exit.");
  app.get_formatter()->column_width(6);
  app.allow_extras()->fallthrough()->require_subcommand(0, 1);
  app.set_help_flag();  // It would take -http-listen for -h.
  const Settings all =
      Settings{{"config", Setting::Kind::kPath, "The TOML file", "", nullptr}} + settings;
  for (const Setting& setting : all) AddFlag(app, setting);
  for (const Command& command : commands) {
    CLI::App* added = app.add_subcommand(command.name, command.help);

    added->preparse_callback([&](size_t) { line.command = &command; });
    if (command.takes == Command::kFile || command.takes == Command::kNewKey)
      added->add_option("FILE", line.file);
    if (command.takes == Command::kNewKey) {
      added->add_option("--to-command", line.to_command);
      added->add_option("--to-hsm", line.to_hsm);
    }
    if (command.takes == Command::kLeaked) added->add_flag("--leaked", line.leaked);
  }

  for (const std::string& argument : arguments) {
    if (argument == "--version") line.reply = program + " " CURVET_VERSION "\n";
    if (argument == "--help" || argument == "-h") line.reply = app.help();
  }
  if (!line.reply.empty()) return absl::OkStatus();
  for (const std::string& argument : arguments) {
    // CLI11 would drop these two, and let the third turn the flag off.
    if (argument == "--" || argument == "++") return Unexpected(argument, all);
    if (argument.starts_with("--leaked="))
      return absl::InvalidArgumentError("--leaked takes no value");
  }

  try {
    app.parse(ForCli11(arguments));
  } catch (const CLI::ArgumentMismatch& mismatch) {
    const std::string text = mismatch.what();  // which starts with the flag
    return absl::InvalidArgumentError(text.substr(0, text.find(':')) + " needs a value");
  } catch (const CLI::ParseError&) {
    return Unknown("the arguments do not parse", "");
  }

  const auto is_next_flag = [&](const std::string& value) {
    return value.starts_with("--") && std::ranges::count(arguments, value) > 0;
  };
  for (const Setting& setting : all) {
    const std::vector<std::string>& values = app.get_option(setting.Flag())->results();
    if (values.empty()) continue;
    if (std::ranges::any_of(values, is_next_flag)) {
      return absl::InvalidArgumentError(setting.Flag() + " needs a value");
    }
    line.flags[setting.Flag()] =
        setting.kind == Setting::Kind::kList ? absl::StrJoin(values, ",") : values.back();
  }
  if (const std::vector<std::string> extras = app.remaining(true); !extras.empty())
    return Unexpected(extras.front(), all);
  const Command::Takes takes = line.command != nullptr ? line.command->takes : Command::kNothing;
  const int given = !line.file.empty() + !line.to_command.empty() + !line.to_hsm.empty();
  if (given != 1 || line.file.starts_with('-')) {
    if (takes == Command::kFile) return Unknown("this command needs a FILE", "");
    if (takes == Command::kNewKey) {
      return Unknown("this command needs one of FILE, --to-command and --to-hsm", "");
    }
  }
  return absl::OkStatus();
}

}  // namespace curvet
