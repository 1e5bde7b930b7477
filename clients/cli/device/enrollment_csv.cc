#include "device/enrollment_csv.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/text.h"
#include "curvet/suite.h"
#include "device/csv.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

constexpr size_t kProblemsShown = 20;

// In order of preference, in lower case and without anything but letters and digits.
constexpr std::string_view kIdNames[] = {"deviceid", "id",     "device",     "serialnumber",
                                         "serialno", "serial", "devicename", "name"};
constexpr std::string_view kKeyNames[] = {"publickey",       "publickeyhex", "publickeybase64",
                                          "devicepublickey", "pubkey",       "key"};
constexpr std::string_view kSuiteNames[] = {"suite", "curve", "algorithm", "keytype"};

struct DeviceTable {
  std::vector<CsvRow> rows;
  std::optional<CsvRow> header;
  size_t id_column = 0, key_column = 1;
};

std::string LettersAndDigits(std::string cell) {
  std::erase_if(cell, [](char c) { return !absl::ascii_isalnum(c); });
  return absl::AsciiStrToLower(cell);
}

std::string Quoted(const std::string& cell) { return '"' + absl::Utf8SafeCEscape(cell) + '"'; }

// The suite that a cell names, or else its letters and digits.
std::string SuiteIn(const std::string& cell) {
  const std::string word = LettersAndDigits(cell);
  return word == "curve25519" ? "x25519" : word;
}

// Throws if the best name heads two columns.
std::optional<size_t> FindColumn(const CsvRow& row, std::span<const std::string_view> names) {
  std::vector<std::string> headings;
  headings.reserve(row.cells.size());
  for (const std::string& cell : row.cells) headings.push_back(LettersAndDigits(cell));
  for (const std::string_view name : names) {
    if (std::ranges::count(headings, name) > 1) {
      throw Failure("line " + std::to_string(row.line) + " has two columns named " +
                    std::string(name) + "; rename one");
    }
    if (const auto at = std::ranges::find(headings, name); at != headings.end()) {
      return at - headings.begin();
    }
  }
  return std::nullopt;
}

std::optional<std::string> DecodeKey(const std::string& cell) {
  std::optional<std::string> key = DecodeText(cell);
  return key && key->size() == CURVET_SUITE_KEY_SIZE ? key : std::nullopt;
}

bool HasKey(const CsvRow& row) {
  return std::ranges::any_of(row.cells,
                             [](const std::string& cell) { return DecodeKey(cell).has_value(); });
}

// What a row that looks like a header lacks.
std::string DescribeHeadings(const CsvRow& row) {
  std::string headings;
  for (const std::string& cell : row.cells) {
    if (!cell.empty()) headings += (headings.empty() ? "" : ", ") + Quoted(cell);
  }
  const char* fix = R"(the IDs "id" and the public keys "public_key")";
  if (FindColumn(row, kKeyNames)) fix = R"(the IDs "id")";
  if (FindColumn(row, kIdNames)) fix = R"(the public keys "public_key")";
  return "line " + std::to_string(row.line) + " has " + headings + "; label " + fix;
}

// The separator is the one under which a header appears, or failing that a row of ID and key. Rows
// above a header are titles, unless they hold a key.
DeviceTable FindTable(std::string_view text, const std::string& name) {
  std::optional<DeviceTable> without_header;
  std::string hint;
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<CsvRow> rows = ParseCsv(text, separator);
    auto row = rows.begin();
    for (; row != rows.end() && !HasKey(*row); ++row) {
      const auto id = FindColumn(*row, kIdNames), key = FindColumn(*row, kKeyNames);
      if (id && key) return DeviceTable{{row + 1, rows.end()}, *row, *id, *key};
    }
    if (row == rows.end() || row->cells.size() < 2 || without_header || !hint.empty()) continue;
    // A row of short cells above the first key is a header, and not a device with a damaged key.
    const auto is_heading = [](const std::string& cell) {
      return cell.size() < CURVET_SUITE_KEY_SIZE;
    };
    if (row != rows.begin() && row[-1].cells.size() > 1 &&
        std::ranges::all_of(row[-1].cells, is_heading)) {
      hint = ": " + DescribeHeadings(row[-1]);
    } else {
      without_header = DeviceTable{rows, std::nullopt};
    }
  }
  if (without_header) return *without_header;
  throw Failure(name + " has no header with the columns id and public_key" + hint);
}

// Such as 1.23457E+11, which is all that a spreadsheet keeps of a long serial number.
bool IsRoundedNumber(std::string_view id) {
  const size_t exponent = std::min(id.find("E+"), id.find("e+"));
  return exponent != std::string_view::npos && exponent != 0 &&
         id.find_first_not_of("0123456789.,") == exponent &&
         id.find_first_not_of("0123456789", exponent + 2) == std::string_view::npos;
}

class Reader {
 public:
  Reader(const DeviceTable& table, std::string_view suite)
      : table_(table),
        suite_name_(suite),
        suite_(suite == "x25519" ? &curvet_suite_x25519 : &curvet_suite_curve9767) {}

  // Returns what is wrong with the row, or "" once it has been added to `rows`.
  std::string Read(const CsvRow& row, std::vector<EnrollmentRow>& rows) {
    const auto cell = [&](size_t i) { return i < row.cells.size() ? row.cells[i] : ""; };
    if (row.unclosed_quote) return "a quotation mark is never closed";
    if (!table_.header && row.cells.size() > 2) {
      return "there are more than two columns; add a header that names id and public_key";
    }
    // A separator in an ID that stands before the key spoils the key. After it, nothing else would.
    if (table_.id_column > table_.key_column && row.cells.size() > table_.header->width) {
      return "there are more cells than headings; put an ID that holds a separator in quotes";
    }
    const std::string id = cell(table_.id_column);
    if (id.empty()) return "the ID is missing";
    if (!IsUtf8(id)) return "the ID is not UTF-8; save the file as \"CSV UTF-8\"";
    if (IsRoundedNumber(id)) {
      return "the spreadsheet has rounded the ID to " + id + "; format its column as text";
    }
    for (size_t i = 0; i < row.cells.size(); ++i) {
      if (!NamesAnotherSuite(row.cells[i], i)) continue;
      return "the row says " + Quoted(row.cells[i]) + ", but --suite is " + suite_name_;
    }
    if (cell(table_.key_column).empty()) return "the public key is missing";
    const std::optional<std::string> key = DecodeKey(cell(table_.key_column));
    if (!key) return "the public key is not 32 bytes in hex or base64";
    if (curvet_suite_check_key_vartime(suite_, reinterpret_cast<const uint8_t*>(key->data())) !=
        CURVET_OK) {
      return "the public key is not a point of the curve; is --suite right?";
    }
    if (const auto [first, is_new] = id_lines_.emplace(id, row.line); !is_new) {
      return "the ID is also on line " + std::to_string(first->second);
    }
    if (const auto [first, is_new] = key_lines_.emplace(*key, row.line); !is_new) {
      return "the public key is also on line " + std::to_string(first->second);
    }
    rows.push_back({row.line, id, *key});
    return "";
  }

 private:
  // Nearly any 32 bytes are an X25519 key, so the key itself would not show the mistake.
  bool NamesAnotherSuite(const std::string& cell, size_t column) const {
    const std::string said = SuiteIn(cell);
    if (said.empty() || said == suite_name_ || column == table_.id_column) return false;
    if (said == "x25519" || said == "curve9767") return true;
    return table_.header && column < table_.header->cells.size() &&
           std::ranges::count(kSuiteNames, LettersAndDigits(table_.header->cells[column])) != 0;
  }

  const DeviceTable& table_;
  const std::string suite_name_;
  const curvet_suite* suite_;
  std::map<std::string, size_t> id_lines_, key_lines_;
};

}  // namespace

std::vector<EnrollmentRow> ReadEnrollmentCsv(std::string_view bytes, const std::string& name,
                                             std::string_view suite) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw Failure(name + " is a spreadsheet; save it as CSV");
  }
  const DeviceTable table = FindTable(NormalizeText(bytes), name);
  Reader reader(table, suite);
  std::vector<EnrollmentRow> rows;
  std::string problems;
  size_t bad_rows = 0;
  for (const CsvRow& row : table.rows) {
    if (table.header && row.cells == table.header->cells) continue;  // files that were joined
    const std::string problem = reader.Read(row, rows);
    if (!problem.empty() && ++bad_rows <= kProblemsShown) {
      problems += "\n  line " + std::to_string(row.line) + ": " + problem;
    }
  }
  if (bad_rows != 0) {
    throw Failure("nothing was enrolled. " + name + " has " + std::to_string(bad_rows) +
                  " bad row(s):" + problems);
  }
  if (rows.empty()) throw Failure(name + " lists no device");
  return rows;
}

}  // namespace curvet::cli
