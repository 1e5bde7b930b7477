#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace curvet::cli {

struct CsvRow {
  size_t line = 1;  // where it starts
  std::vector<std::string> cells;
  size_t width = 0;  // with the empty cells at its end
  bool unclosed_quote = false;
};

// RFC 4180, on text with LF line ends. Cells are trimmed, and ="007", by which a spreadsheet is
// made to keep zeros, becomes 007. Empty rows, and empty cells at the end of a row, are left out.
std::vector<CsvRow> ParseCsv(std::string_view text, char separator);

}  // namespace curvet::cli
