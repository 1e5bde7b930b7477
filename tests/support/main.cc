#include <gmock/gmock.h>

#include <cstdlib>
#include <string_view>

#include "curvet/cpu.h"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  const char* cpu = std::getenv("CURVET_CPU");
  if (cpu != nullptr && std::string_view(cpu) == "portable") curvet_cpu_use(CURVET_CPU_PORTABLE);
  return RUN_ALL_TESTS();
}
