#include "device/rig.h"

#include <gtest/gtest.h>

#include <cstring>

namespace curvet::test {

Rig::Rig(const curvet_suite* device_suite) : suite(device_suite), server(device_suite), port{} {
  flash[0] = flash[1] = std::vector<uint32_t>(CURVET_DEVICE_PAGE_SIZE / 4);
  flash[CURVET_FLASH_TABLE].resize(curvet_suite_table_kind(&curvet_suite_curve9767)->words + 1);
  generator = [](std::span<uint8_t>) { return false; };
  deliver = [](const TestServer::Reply& reply) {
    return EncodeFrame(reply.type, reply.sequence, reply.body);
  };
  when_idle = [] { return -1; };

  port.context = this;
  port.table = flash[CURVET_FLASH_TABLE].data();
  port.table_size = 4 * flash[CURVET_FLASH_TABLE].size();
  port.send = [](void* context, const uint8_t* bytes, size_t len) {
    Rig& rig = *static_cast<Rig*>(context);
    if (rig.steps_until_cut == 0) return;
    for (const TestServer::Reply& reply : rig.server.Receive({bytes, len})) {
      for (const uint8_t byte : rig.deliver(reply)) rig.arriving_.push_back(byte);
    }
  };
  port.receive = [](void* context) {
    Rig& rig = *static_cast<Rig*>(context);
    if (rig.arriving_.empty()) return rig.when_idle();
    const int byte = rig.arriving_.front();
    rig.arriving_.pop_front();
    return byte;
  };
  port.entropy = [](void* context, uint8_t* out, size_t len) {
    return static_cast<Rig*>(context)->generator({out, len});
  };
  port.flash_erase = [](void* context, curvet_flash_region region) {
    Rig& rig = *static_cast<Rig*>(context);
    rig.table_erases += region == CURVET_FLASH_TABLE;
    return rig.Step(rig.flash[region], nullptr);
  };
  port.flash_write = [](void* context, curvet_flash_region region, size_t offset,
                        const uint32_t* words, size_t count) {
    Rig& rig = *static_cast<Rig*>(context);
    EXPECT_LE(offset + count, rig.flash[region].size());
    const size_t run = region == CURVET_FLASH_TABLE ? count : 1;
    for (size_t i = 0; i < count; i += run) {
      if (!rig.Step({&rig.flash[region][offset + i], run}, words + i)) return false;
    }
    return true;
  };
  port.flash_read = [](void* context, curvet_flash_region region, uint32_t* words, size_t count) {
    std::copy_n(static_cast<Rig*>(context)->flash[region].begin(), count, words);
    return true;
  };
}

// As in NOR flash, an erase sets bits and a write can only clear them. A cut leaves none, some or
// all of the bits changed.
bool Rig::Step(std::span<uint32_t> words, const uint32_t* values) {
  if (steps_until_cut == 0) return false;
  const bool cut = --steps_until_cut == 0;
  const uint64_t progress = cut ? random_.Below(3) : 2;
  for (size_t i = 0; i < words.size(); ++i) {
    const uint32_t done = progress == 0 ? 0 : progress == 1 ? random_.Next() : UINT32_MAX;
    words[i] = values ? words[i] & (values[i] | ~done) : words[i] | done;
  }
  return !cut;
}

std::string Rig::Describe(curvet_device_status status) const {
  const std::string name = curvet_device_status_name(status);
  const bool has_reason = status == CURVET_DEVICE_REFUSED || status == CURVET_DEVICE_BUSY;
  return has_reason ? name + " " + curvet_device_reason(&device) : name;
}

std::string Rig::Boot() {
  if (steps_until_cut == 0) steps_until_cut = -1;
  std::memset(&device, 0xA5, sizeof device);
  return Describe(curvet_device_start(&device, &port, suite));
}

std::string Rig::AddSeed() {
  return Describe(curvet_device_add_seed(&device, Random(2).Take(32).data()));
}

std::string Rig::Pair(const char* code) {
  return Describe(curvet_device_pair(&device, TestServer::kRealm, "0042", code));
}

std::string Rig::Login() { return Describe(curvet_device_login(&session, &device)); }

void Rig::SetUp() {
  EXPECT_EQ(Boot(), "OK");
  EXPECT_EQ(AddSeed(), "OK");
  EXPECT_EQ(Pair(), "OK");
}

}  // namespace curvet::test
