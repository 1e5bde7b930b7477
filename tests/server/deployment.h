// A real store in a temporary directory, for the tests of server/.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <string>

#include "access/caller.h"
#include "base/errors.h"
#include "store/store.h"

namespace curvet::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// "OK", a failure's reason, or the text of a failure that has none.
template <typename Result>
std::string Outcome(const Result& result) {
  const absl::Status status = StatusOf(result);
  const std::string reason = ReasonOf(status);
  return reason.empty() ? status.ToString() : reason;
}

inline std::string ReadWhole(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void WriteWhole(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

inline Caller CallerWith(std::vector<std::string> key_prefixes) {
  return Caller(std::make_shared<Grant>(Grant{"tester", {"*"}, std::move(key_prefixes)}));
}

class DeploymentTest : public testing::Test {
 protected:
  DeploymentTest() {
    SetLogLevel(LogLevel::kWarning);
    std::string pattern = std::filesystem::temp_directory_path() / "curvet-XXXXXX";
    scratch_ = mkdtemp(pattern.data());
    dir_ = scratch_ / "data";
    config_.data_dir = dir_;
  }
  ~DeploymentTest() override {
    store_.reset();
    std::error_code ignored;
    std::filesystem::remove_all(scratch_, ignored);
  }

  void OpenStore() {
    store_.reset();
    store_ = store::Store::Open(config_).value();
  }

  // Changes the database as someone without the keyring could.
  void Sql(const std::string& script) {
    ASSERT_EQ(Outcome(store_->Write(
                  [&](store::Transaction& tx) { return tx.sql.RunScript(script.c_str()); })),
              "OK");
  }

  // The first column of the last row.
  std::string Select(const char* query) {
    std::string value;
    EXPECT_EQ(Outcome(store_->Read([&](store::Transaction& tx) {
                return tx.sql.Query(query, {},
                                    [&](const store::Row& row) { value = row.String(0); });
              })),
              "OK");
    return value;
  }

  std::map<std::string, std::string> Files() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(dir_)) {
      files[entry.path().filename()] = ReadWhole(entry);
    }
    return files;
  }

  bool AnyFileHolds(std::string_view bytes) const {
    return std::ranges::any_of(
        Files(), [&](const auto& file) { return file.second.find(bytes) != std::string::npos; });
  }

  std::filesystem::path scratch_;
  std::filesystem::path dir_;
  Config config_;
  std::unique_ptr<store::Store> store_;
  const Caller admin_ = CallerWith({""});
};

}  // namespace curvet::test
