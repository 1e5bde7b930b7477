// The m0 runner of ./run bench.
#include <exception>
#include <iostream>

#include "m0/figures.h"

int main(int argc, char** argv) try {
  for (const auto& figure : curvet::m0::MeasureFigures(argc > 1 ? argv[1] : "", 256)) {
    std::cout << R"({"name": ")" << figure.name << R"(", "unit": ")" << figure.unit
              << R"(", "ours": )" << figure.ours << R"(, "peer": ")" << figure.peer
              << R"(", "theirs": )" << figure.theirs << "}\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
