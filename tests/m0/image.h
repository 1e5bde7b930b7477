// A linked program for the Cortex-M0+.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "support/bytes.h"

namespace curvet::m0 {

struct Image {
  // Reads an ELF file. Throws if it is not a 32-bit ARM executable.
  explicit Image(const std::string& path);

  // The address of a function (without the Thumb bit) or of an object. Throws if there is none.
  uint32_t Address(const std::string& symbol) const;

  test::Bytes flash;  // from address 0 to the last byte that a programmer would write
  std::map<std::string, uint32_t> symbols;
};

}  // namespace curvet::m0
