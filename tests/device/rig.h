// The device library on a port whose flash, link and generator a test controls.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "curvet/device.h"
#include "device/test_server.h"

namespace curvet::test {

class Rig {
 public:
  explicit Rig(const curvet_suite* device_suite = &curvet_suite_curve9767);

  // Each returns the name of the status, followed by the reason if there is one.
  std::string Boot();  // with the power back on, and RAM full of rubbish
  std::string AddSeed();
  std::string Pair(const char* code = "12345678");
  std::string Login();
  std::string Describe(curvet_device_status status) const;

  // Boots, seeds and pairs.
  void SetUp();

  const curvet_suite* suite;
  TestServer server;
  curvet_device_port port;
  curvet_device device{};
  curvet_device_session session{};

  std::vector<uint32_t> flash[3];  // by region
  // A step erases a region, or writes a word of a page or a run of the table. The step that takes
  // this to 0 is left half done, and nothing works afterwards.
  int64_t steps_until_cut = -1;
  int table_erases = 0;

  std::function<bool(std::span<uint8_t>)> generator;
  std::function<Bytes(TestServer::Reply)> deliver;  // gives the bytes that arrive for a reply
  std::function<int()> when_idle;                   // gives what `receive` does once they run out

 private:
  bool Step(std::span<uint32_t> words, const uint32_t* values);

  std::deque<uint8_t> arriving_;
  Random random_{7};
};

}  // namespace curvet::test
