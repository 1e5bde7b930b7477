// Text that people write: settings, usernames, addresses, and lists of devices.
#include "base/text.h"

#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "base/ip_address.h"
#include "base/log.h"
#include "curvet/suite.h"
#include "device/csv.h"
#include "device/enrollment_csv.h"
#include "fuzz/fuzz.h"
#include "identity/username.h"
#include "login/password/settings.h"
#include "native.h"
#include "programs/command_line.h"
#include "store/config.h"
#include "transport/settings.h"

namespace curvet::fuzz {
namespace {

enum Source { kFile, kFlags, kVariables, kSources };

struct Config {
  store::Config store;
  TransportSettings transport;
  PasswordSettings password;
};

absl::StatusOr<Config> LoadConfig(const std::vector<std::string>& arguments,
                                  const Environment& environment) {
  Config config;
  Settings settings = config.store.Bind() + config.transport.Bind() + config.password.Bind();
  const Command commands[] = {{"backup", Command::kFile, "", "", nullptr}};
  CommandLine line;
  RETURN_IF_ERROR(ParseCommandLine(line, "curvetd", commands, settings, arguments));
  RETURN_IF_ERROR(LoadSettings(settings, line.flags, environment));
  RETURN_IF_ERROR(config.transport.Finish());
  return config;
}

absl::StatusOr<Config> Load(size_t source, std::string_view text) {
  if (source == kFile) return LoadConfig({"--config", FileWith(text)}, {});
  std::vector<std::string> lines = absl::StrSplit(std::string(text), '\n');
  Environment environment;
  if (source == kVariables) {
    for (const std::string& line : std::exchange(lines, {})) {
      environment.insert(
          std::pair<std::string, std::string>(absl::StrSplit(line, absl::MaxSplits('=', 1))));
    }
  }
  // The last flag wins, so that no input can name a file to read.
  lines.emplace_back("--config=");
  return LoadConfig(lines, environment);
}

bool RunSettings(std::string_view input) {
  SetLogLevel(LogLevel::kError);
  const size_t source = TakeChoice(input, kSources);
  const absl::StatusOr<Config> config = Load(source, input);
  if (!config.ok()) {
    REQUIRE(absl::IsInvalidArgument(config.status()));
    return false;
  }
  const TransportSettings& limits = config->transport;
  REQUIRE(limits.request_bytes > 0 && limits.request_bytes <= limits.buffered_bytes);
  REQUIRE(limits.buffered_bytes <= INT32_MAX && config->store.flow_lifetime.count() > 0);
  REQUIRE(config->password.ksf.passes >= 2 && config->password.ksf.passes <= 10);
  for (const IpRange& range : limits.trusted_proxies)
    REQUIRE(range.bits > 0 && range.Contains(range.first));
  for (const std::string& origin : limits.cors_origins) REQUIRE(!origin.ends_with("/*"));
  return true;
}

Seeds SettingsSeeds() {
  return {
      Seed({kFile},
           "signup = 'open'\ncors_origins = [\"https://A.example:443/\"]\n[ksf]\npasses = 3\n"
           "[limits]\nrequest_bytes = \"16KiB\"\nflow_lifetime = \"2m\"\n"),
      Seed({kFile}, "tls = { cert_file = 'a', key_file = 'b' } # Both or neither.\n"),
      Seed({kFlags}, "--trusted-proxies\n192.0.2.1,2001:db8::1\n--limits-buffered-bytes=1GiB"),
      Seed({kVariables},
           "CURVET_LIMITS_FLOW_LIFETIME=7d\nCURVET_KSF_PASSES=10\nCURVET_REALM=a\nCURVET_RELM=a"),
  };
}

const Target kSettings("settings", 400, SettingsSeeds, RunSettings);

// Each normal form is its own normal form.
bool RunNames(std::string_view input) {
  REQUIRE(NormalizeText(input).find('\r') == std::string::npos);
  REQUIRE(IsUtf8(JsonString(input)));
  const std::optional<IpAddress> address = IpAddress::Parse(input);
  REQUIRE(!address || IpAddress::Parse(address->WithPort(80)) == address);
  const absl::StatusOr<std::string> name = NormaliseUsername(input, {});
  REQUIRE(name.ok() ? NormaliseUsername(*name, {}) == name
                    : absl::IsInvalidArgument(name.status()));
  return name.ok() || IsUtf8(NormalizeText(input));
}

const Target kNames(
    "names", 10'000,
    [] {
      return Seeds{" Stra\u00DFe\u200B", "A\u0301\u0345\u0323 \u1F88\u0130\uAC01",
                   "[2001:db8::1]:80", "192.0.2.1:80", "\xFF\xFE\x3D\xD8\x01\xDE"};
    },
    RunNames);

// Cells survive being quoted, and only distinct IDs with valid keys are enrolled.
bool RunCsv(std::string_view input) {
  for (const cli::CsvRow& row : cli::ParseCsv(input, ',')) {
    std::string line;
    for (const std::string& cell : row.cells)
      line += "\"<" + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + ">\",";
    const std::vector<cli::CsvRow> again = cli::ParseCsv(line, ',');
    REQUIRE(again.size() == 1 && again[0].cells.size() == row.cells.size());
    for (size_t i = 0; i < row.cells.size(); i++)
      REQUIRE(again[0].cells[i] == "<" + row.cells[i] + ">");
  }
  try {
    std::set<std::string> ids;
    for (const cli::EnrollmentRow& row : cli::ReadEnrollmentCsv(input, "file", "x25519")) {
      REQUIRE(!row.id.empty() && IsUtf8(row.id) && ids.insert(row.id).second);
      REQUIRE(row.public_key.size() == CURVET_SUITE_KEY_SIZE);
      REQUIRE_OK(curvet_suite_check_key_vartime(&curvet_suite_x25519, In(row.public_key)));
    }
    return true;
  } catch (const cli::Failure&) {
    return false;
  }
}

Seeds CsvSeeds() {
  const std::string hex = absl::BytesToHexString("\x09" + Zeros(31)),
                    base64 = absl::Base64Escape("\x04" + Zeros(31));
  return {"=\"007\"," + hex + "\n", "\uFEFFTitle\r\nPublic key;Serial No\r\n" + hex +
                                        ";\"a;\"\"b\"\r\n" + base64 + "; 1E5\r\n"};
}

const Target kCsv("csv", 1500, CsvSeeds, RunCsv);

}  // namespace
}  // namespace curvet::fuzz
