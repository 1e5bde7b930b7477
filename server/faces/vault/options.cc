#include "faces/vault/options.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/byte_strings.h"
#include "base/errors.h"
#include "base/percent.h"
#include "base/text.h"

namespace curvet::vault {
namespace {

constexpr size_t kMostOptions = 32;

// A name goes into an error only if it looks like one.
std::string Shown(std::string_view name) {
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  return !name.empty() && name.size() <= 32 && std::ranges::all_of(name, fits) ? std::string(name)
                                                                               : "an option";
}

absl::Status Malformed(const std::string& problem) {
  return Error(absl::StatusCode::kInvalidArgument, "MALFORMED_REQUEST", problem);
}

}  // namespace

// Takes the events of nlohmann's parser, so that nothing is built that a request may not hold.
class Options::Parser {
 public:
  Parser(Options& top, const Limits& limits) : top_(top), limits_(limits) {}

  absl::Status status;

  bool null() { return place_ != kInBatch || Misplaced(); }
  bool boolean(bool value) { return Value(value ? "true" : "false"); }
  bool number_integer(int64_t value) { return Value(std::to_string(value)); }
  bool number_unsigned(uint64_t value) { return Value(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return Value(text); }
  bool string(std::string& value) { return Value(std::move(value)); }
  bool binary(nlohmann::json::binary_t& /*value*/) { return Misplaced(); }
  bool key(std::string& name) {
    name_ = std::move(name);
    return true;
  }

  bool start_object(size_t /*size*/) {
    if (place_ != kOutside && place_ != kInBatch) return Misplaced();
    if (place_ == kInBatch) {
      top_.batch_->emplace_back();
      status = CheckLimit("batch_input", top_.batch_->size(), "batch_items", limits_.batch_items);
    }
    place_++;
    return status.ok();
  }
  bool start_array(size_t /*size*/) {
    if (place_ != kInTop || name_ != "batch_input" || top_.batch_) return Misplaced();
    top_.batch_.emplace();
    place_++;
    return true;
  }
  bool end_object() { return place_-- > kOutside; }
  bool end_array() { return end_object(); }

  bool parse_error(size_t at, const std::string& /*token*/, const std::exception& /*error*/) {
    status = Malformed("the body is not valid JSON at byte " + std::to_string(at));
    return false;
  }

 private:
  enum { kOutside, kInTop, kInBatch, kInItem };

  bool Value(std::string text) {
    if (place_ != kInTop && place_ != kInItem) return Misplaced();
    status = (place_ == kInTop ? top_ : top_.batch_->back()).Add(name_, std::move(text));
    return status.ok();
  }

  bool Misplaced() {
    status = Malformed(place_ == kOutside ? "the body must be a JSON object"
                       : place_ == kInBatch || name_ == "batch_input"
                           ? "batch_input must be one list of objects"
                           : Shown(name_) + " may not be a list or an object");
    return false;
  }

  Options& top_;
  const Limits& limits_;
  int place_ = kOutside;
  std::string name_;
};

absl::StatusOr<Options> Options::Of(const HttpRequest& request, std::string_view body,
                                    const Limits& limits) {
  Options options;
  for (const absl::string_view part : absl::StrSplit(request.query, '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(part, absl::MaxSplits('=', 1));
    RETURN_IF_ERROR(options.Add(PercentDecoded(pair.first), PercentDecoded(pair.second)));
  }
  if (Trim(body).empty()) return options;
  // The parser would stop at a zero byte.
  if (body.find('\0') != std::string_view::npos) return Malformed("the body is not JSON in UTF-8");
  Parser parser(options, limits);
  if (!nlohmann::json::sax_parse(body, &parser)) return parser.status;
  return options;
}

absl::Status Options::Add(std::string name, std::string&& value) {
  if (values_.size() == kMostOptions) return Malformed("the request has more than 32 options");
  const auto [place, is_new] = values_.try_emplace(std::move(name), std::move(value));
  return is_new ? absl::OkStatus() : Malformed(Shown(place->first) + " is given twice");
}

absl::Status Options::Only(Names honoured) const {
  const auto lists = [&](std::string_view name) { return std::ranges::count(honoured, name) > 0; };
  for (const auto& [name, value] : values_) {
    if (value.empty() || value == "false" || value == "0" || name == "name") continue;
    if (name == "batch_input") return Malformed("batch_input must be one list of objects");
    if (!lists(name)) return NotHonoured(Shown(name));
  }
  return batch_ && !lists("batch_input") ? NotHonoured("batch_input") : absl::OkStatus();
}

std::string_view Options::Text(std::string_view name, std::string_view otherwise) const {
  const auto found = values_.find(name);
  return found == values_.end() || found->second.empty() ? otherwise : found->second;
}

absl::StatusOr<uint32_t> Options::Number(std::string_view name, uint32_t otherwise) const {
  const std::string text(Text(name));
  uint32_t number = otherwise;
  if (text.empty() || absl::SimpleAtoi(text, &number)) return number;
  return InvalidField(name, "must be a whole number, and not negative");
}

absl::StatusOr<std::optional<bool>> Options::Flag(std::string_view name) const {
  const std::string text(Text(name));
  if (text.empty()) return std::optional<bool>();
  if (bool flag = false; absl::SimpleAtob(text, &flag)) return std::optional(flag);
  return InvalidField(name, "must be true or false");
}

absl::StatusOr<std::string> Options::Bytes(std::string_view name) const {
  std::optional<std::string> bytes = FromBase64(Text(name));
  if (!bytes) return InvalidField(name, "must be base64, with its padding");
  return *std::move(bytes);
}

absl::Status NotHonoured(std::string_view what, std::string_view hint) {
  std::string message = std::string("curvet does not support ").append(what).append(" here");
  if (!hint.empty()) message.append("; ").append(hint);
  return Error(absl::StatusCode::kInvalidArgument, "NOT_SUPPORTED", message);
}

std::vector<std::string> SegmentsOf(const std::string& path) {
  std::vector<std::string> segments = absl::StrSplit(path, '/');
  for (std::string& segment : segments) segment = PercentDecoded(segment);
  return segments;
}

}  // namespace curvet::vault
