// What only the store's inside can show. tests/e2e/device-*.test.mjs cover the rest.
#include <set>

#include "devices/counter_set.h"
#include "devices/fleet.h"
#include "devices/pairing.h"
#include "server/deployment.h"
#include "support/bytes.h"

namespace curvet::test {
namespace {

std::string KeyFromSeed(uint8_t seed) {
  curvet_key_pair pair;
  curvet_suite_keygen(&pair, &curvet_suite_curve9767, Bytes(32, seed).data(), nullptr);
  return {std::begin(pair.public_key), std::end(pair.public_key)};
}

class DevicesTest : public DeploymentTest {
 protected:
  void SetUp() override {
    OpenStore();
    ASSERT_EQ(Outcome(devices::CreateServerKeys(*store_)), "OK");
    ASSERT_EQ(Enroll("a", kKey), "OK");
  }

  std::string Enroll(std::string_view id, std::string_view key) {
    const devices::Enrollment item = {id, key};
    return Outcome(devices::Enroll(*store_, admin_, suite_, {&item, 1}));
  }

  // What a login with this key would be told.
  std::string Admit(std::string_view key) {
    return Outcome(store_->Read([&](store::Transaction& tx) -> absl::Status {
      ASSIGN_OR_RETURN(const auto device, store::FindDeviceByKey(tx, key));
      return device ? devices::CheckAllowed(tx, *device) : devices::DeviceUnknown();
    }));
  }

  const std::string kKey = KeyFromSeed(1), kOtherKey = KeyFromSeed(2);
  const devices::Suite suite_ = devices::Suite::All()[0];
};

TEST_F(DevicesTest, AnEditedDatabaseLetsNobodyIn) {
  EXPECT_EQ(Admit(kKey), "OK");
  ASSERT_EQ(Outcome(store_->Write([&](store::Transaction& tx) {
              return tx.sql.Execute("INSERT INTO device_public_keys VALUES ($1, 'a')",
                                    {store::Blob{kOtherKey}});
            })),
            "OK");
  EXPECT_EQ(Admit(kOtherKey), "DEVICE_UNKNOWN");
  ASSERT_EQ(Outcome(devices::Revoke(*store_, admin_, "a")), "OK");
  EXPECT_EQ(Admit(kKey), "DEVICE_REVOKED");
  Sql("UPDATE devices SET revoke_time = NULL");
  EXPECT_EQ(Admit(kKey), "STORED_DATA_CORRUPT");
}

TEST_F(DevicesTest, ARestoreHoldsDevicesAndDropsCodes) {
  const auto slot =
      devices::Pairing(*store_, config_.limits).CreateCode(admin_, suite_, "b").value();
  const auto is_open = [&] {
    return store_->ReadValue([&](auto& tx) { return store::FindPairingSlot(tx, slot.slot); })
        .value()
        .has_value();
  };
  EXPECT_TRUE(is_open());
  EXPECT_FALSE(AnyFileHolds(slot.secret));
  ASSERT_EQ(Outcome(store_->StartEpoch()), "OK");
  EXPECT_FALSE(is_open());
  EXPECT_EQ(Admit(kKey), "DEVICE_HELD");
}

TEST_F(DevicesTest, APairedDeviceThatNeverLogsInFreesItsIdAndKey) {
  store::Device device = devices::Get(*store_, "a").value();
  device.expire_time = absl::UnixEpoch();
  ASSERT_EQ(Outcome(store_->Write([&](auto& tx) { return store::SaveDevice(tx, device); })), "OK");
  EXPECT_EQ(Admit(kKey), "DEVICE_UNKNOWN");
  EXPECT_EQ(Enroll("b", kKey), "OK");
  ASSERT_EQ(Outcome(store_->Sweep()), "OK");
  EXPECT_EQ(Select("SELECT COUNT(*) FROM devices"), "1");
  EXPECT_EQ(Admit(kKey), "OK");
  EXPECT_EQ(Enroll("a", kOtherKey), "OK");
}

TEST(CounterSet, AgreesWithASetAtBothEndsOfItsRange) {
  Random random(1);
  std::set<uint64_t> model;
  std::string encoded;
  for (int i = 0; i < 3000; ++i) {
    const uint64_t counter = random.Below(200) - 100;
    devices::CounterSet set(encoded);
    ASSERT_EQ(set.Insert(counter), model.insert(counter).second);
    encoded = set.Encode();
  }
  EXPECT_EQ(encoded, std::string(store::Encode({0, 99, -100, -1})));
}

}  // namespace
}  // namespace curvet::test
