#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <string_view>

#include "curvet/cpu.h"

namespace {

// Gives each skipped test's reason a line in a file, which ./run test sums up.
class SkipLog : public testing::EmptyTestEventListener {
 public:
  explicit SkipLog(const char* path) : file_(path, std::ios::app) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    const std::string_view reason = result.message();
    if (result.skipped()) file_ << reason.substr(0, reason.find('\n')) << '\n' << std::flush;
  }

 private:
  std::ofstream file_;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  if (const char* path = std::getenv("CURVET_SKIPS")) {
    testing::UnitTest::GetInstance()->listeners().Append(new SkipLog(path));
  }
  const char* cpu = std::getenv("CURVET_CPU");
  if (cpu != nullptr && std::string_view(cpu) == "portable") curvet_cpu_use(CURVET_CPU_PORTABLE);
  return RUN_ALL_TESTS();
}
