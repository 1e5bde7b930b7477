#include "base/settings.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/errors.h"
#include "base/quantity.h"
#include "base/text.h"

namespace curvet {

std::string Setting::Flag() const {
  return "--" + absl::StrReplaceAll(key, {{".", "-"}, {"_", "-"}});
}

std::string Setting::Variable() const {
  return "CURVET_" + absl::AsciiStrToUpper(absl::StrReplaceAll(key, {{".", "_"}}));
}

Settings operator+(Settings first, const Settings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

namespace setting {

using Kind = Setting::Kind;

Setting Text(const char* key, std::string& value, const char* help) {
  return {key, Kind::kText, help, value, [&value](std::string_view text) {
            value = text;
            return absl::OkStatus();
          }};
}

Setting Path(const char* key, std::string& value, const char* help) {
  Setting path = Text(key, value, help);
  path.kind = Kind::kPath;
  return path;
}

Setting Number(const char* key, uint32_t& value, const char* help, uint32_t least, uint32_t most) {
  Units units = {{"", 1}};
  if (std::string_view(key).ends_with("_bytes")) {
    units.insert({{"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}});
  }
  return {key, Kind::kNumber, help, std::to_string(value), [=, &value](std::string_view text) {
            uint64_t number = ParseQuantity(text, units);
            if (number < least || number > most) {
              return absl::InvalidArgumentError(
                  "must be a whole number from " + std::to_string(least) + " to " +
                  std::to_string(most) +
                  (units.size() > 1 ? ", or a size in KiB, MiB or GiB that is under 2GiB" : ""));
            }
            value = number;
            return absl::OkStatus();
          }};
}

Setting Duration(const char* key, std::chrono::seconds& value, const char* help) {
  const auto set = [&value](std::string_view text) {
    uint64_t seconds = ParseSeconds(text);
    if (seconds == 0 || seconds > kLargest) {
      return absl::InvalidArgumentError("must be a duration such as 30s, 15m, 12h or 7d");
    }
    value = std::chrono::seconds(seconds);
    return absl::OkStatus();
  };
  return {key, Kind::kDuration, help, std::to_string(value.count()) + "s", set, false, &value};
}

Setting DurationOr(const char* key, std::chrono::seconds& value, const char* help, const char* word,
                   std::chrono::seconds special) {
  Setting setting = Duration(key, value, help);
  if (value == special) setting.initial = word;
  setting.set = [=, &value, set = setting.set](std::string_view text) {
    if (text == word || (text == "0s" && special.count() == 0)) {
      value = special;
    } else if (const absl::Status status = set(text); !status.ok()) {
      return absl::InvalidArgumentError(std::string(status.message()) + ", or " + word);
    }
    return absl::OkStatus();
  };
  return setting;
}

Setting Retention(const char* key, std::chrono::seconds& value, const char* help) {
  Setting setting = DurationOr(key, value, help, "never", kForEver);
  setting.set = [set = setting.set](std::string_view text) {
    const bool has_unit = text.ends_with('d') || text.ends_with('h') || text.ends_with('s');
    if ((has_unit || text == "never") && set(text).ok()) return absl::OkStatus();
    return absl::InvalidArgumentError("must be days or hours, such as 90d or 12h, or never");
  };
  return setting;
}

Setting List(const char* key, std::vector<std::string>& value, const char* help,
             absl::Status (*clean)(std::string& item)) {
  return {key, Kind::kList, help, "", [=, &value](std::string_view text) {
            value = SplitList(text);
            for (std::string& item : value) RETURN_IF_ERROR(clean(item));
            return absl::OkStatus();
          }};
}

}  // namespace setting
}  // namespace curvet
