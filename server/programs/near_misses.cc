#include "programs/near_misses.h"

#include <algorithm>
#include <regex>

#include "base/label.h"
#include "base/text.h"

namespace curvet {

std::string IntendedVariable(const std::string& name, std::string_view value,
                             const std::vector<std::string>& known) {
  constexpr std::string_view kPrefix = "CURVET_";
  if (!name.starts_with(kPrefix)) return "";
  if (IsQuoted(value)) value.remove_prefix(1);
  if (value.starts_with("postgresql://") || value.starts_with("postgres://")) {
    return "CURVET_DATABASE";
  }
  // Those of the clients, and those that Kubernetes and Docker set for a service named curvet….
  const std::string ending = name.substr(kPrefix.size(), 100);
  const std::regex others(R"(\w{0,3}|SERVER(_NAME)?|TOKEN(_FILE)?|TIMEOUT|CA_FILE|CLIENT_\w+|)"
                          R"((\w+_)?(SERVICE_(HOST|PORT\w*)|PORT_\d+_\w+))");
  if (std::regex_match(ending, others) || value.starts_with("tcp://")) return "";

  if (value.starts_with("pkcs11:") ||
      std::regex_match(ending, std::regex(R"(MASTER\w*(HSM|PKCS)\w*|HSM\w*)"))) {
    return "CURVET_MASTER_KEY_HSM";
  }
  if (std::regex_match(ending, std::regex(R"((MASTER|KEY)\w*(CMD|COM)\w*)")))
    return "CURVET_MASTER_KEY_COMMAND";
  if (ending == "MASTER_KEY_TIMEOUT") return "CURVET_LIMITS_MASTER_KEY_TIMEOUT";
  if (ending.starts_with("MASTER") || ending == "KEY_FILE") return "CURVET_MASTER_KEY_FILE";

  if (std::string limit = "CURVET_LIMITS_" + ending; std::ranges::count(known, limit) > 0)
    return limit;

  std::vector<std::string> endings = known;
  for (std::string& variable : endings) variable.erase(0, kPrefix.size());
  if (const std::string closest = Closest(ending, endings); !closest.empty()) {
    return std::string(kPrefix) + closest;
  }
  // Such as CURVET_DATABASE_URL, CURVET_MASTER_KEY and CURVET_MASTER_KEY_PATH.
  const auto begins_it = [&](const std::string& variable) {
    return name.starts_with(variable.substr(0, variable.rfind("_FILE")));
  };
  const auto found = std::ranges::find_if(known, begins_it);
  return found == known.end() ? "" : *found;
}

absl::Status CheckIsPath(const std::string& text) {
  const auto refuse = [](const char* cause) {
    return absl::InvalidArgumentError(std::string("must be a path, but ") + cause);
  };
  const auto starts = [&](const char* pattern) {
    return std::regex_search(text.substr(0, 200), std::regex(pattern));
  };
  if (IsQuoted(text)) return refuse("is in quotes; remove them");
  if (starts("^pkcs11:")) return refuse("is a URI; see --master-key-hsm and --to-hsm");
  if (starts("^[A-Za-z][A-Za-z0-9+-]+:")) return refuse("is a URI; only files are read");
  if (starts("^~|\\$[{(A-Za-z_]")) return refuse("has a ~ or $ that no shell has expanded");
  if (starts("^((0x)?[0-9A-Fa-f]{32,}|[\\w+/-]{43}=|cvt_[\\w-]{43})$")) {
    return refuse("is the secret itself; put that in a file");
  }
  return absl::OkStatus();
}

}  // namespace curvet
