#include "curvet/noise.h"

#include <gtest/gtest.h>

#include "curvet/device_wire.h"
#include "support/vectors.h"

namespace curvet::test {
namespace {

// Both roles of one run. Each step returns its status, and leaves its output in `out`.
struct Handshake {
  Handshake(const curvet_suite* suite, const Bytes& prologue, const Bytes& initiator_seed,
            const Bytes& responder_seed) {
    curvet_suite_keygen(&initiator_key, suite, initiator_seed.data(), nullptr);
    curvet_suite_keygen(&responder_key, suite, responder_seed.data(), nullptr);
    curvet_noise_init(&initiator, suite, prologue.data(), prologue.size(), nullptr);
    responder = initiator;
  }

  static size_t Overhead(int index) { return index < 2 ? 48 : index == 2 ? 64 : 16; }
  curvet_noise* Writer(int index) { return index % 2 ? &responder : &initiator; }

  curvet_status Write(int index, const Bytes& payload) {
    out.assign(payload.size() + Overhead(index), 0);
    const uint8_t* in = payload.data();
    const size_t len = payload.size();
    switch (index) {
      case 0:
        return curvet_noise_write_first(out.data(), &initiator, responder_key.public_key, table,
                                        ephemerals[0].data(), in, len);
      case 1:
        return curvet_noise_write_second(out.data(), &responder, ephemerals[1].data(), in, len);
      case 2:
        return curvet_noise_write_third(out.data(), &initiator, &initiator_key, in, len);
      default:
        return curvet_noise_encrypt(out.data(), Writer(index), in, len);
    }
  }

  curvet_status Read(int index, Bytes message) {
    const size_t len = message.size();
    out.assign(len - std::min(len, Overhead(index)), 0);
    const uint8_t* in = message.data();
    switch (index) {
      case 0:
        return curvet_noise_read_first(out.data(), &responder, &responder_key, in, len);
      case 1:
        return curvet_noise_read_second(out.data(), &initiator, &initiator_key, in, len);
      case 2:
        return curvet_noise_read_third(learnt_key.data(), out.data(), &responder, in, len);
      default:
        return curvet_noise_decrypt(out.data(), Writer(index + 1), in, len);
    }
  }

  // Runs the messages before `index`, and returns that one, unread.
  Bytes Reach(int index) {
    for (int i = 0;; ++i) {
      EXPECT_EQ(Write(i, {}), CURVET_OK);
      if (i == index) return out;
      EXPECT_EQ(Read(i, out), CURVET_OK);
    }
  }

  curvet_key_pair initiator_key{}, responder_key{};
  curvet_noise initiator{}, responder{};
  Bytes ephemerals[2] = {Bytes(32, 3), Bytes(32, 4)};
  const void* table = nullptr;
  Bytes out, learnt_key = Bytes(32);
};

std::string HandshakeHash(const curvet_noise& noise) {
  Bytes hash(CURVET_NOISE_HASH_SIZE);
  return curvet_noise_handshake_hash(hash.data(), &noise) == CURVET_OK ? ToHex(hash) : "";
}

Handshake ExampleRun(const curvet_suite* suite, const std::string& realm = "example.org") {
  Bytes prologue(CURVET_WIRE_MAX_CONTEXT_SIZE);
  prologue.resize(curvet_wire_login_context(prologue.data(), realm.data(), realm.size()));
  return {suite, prologue, Bytes(32, 1), Bytes(32, 2)};
}

TEST(Noise, MatchesCacophony) {
  SKIP_WITHOUT_VECTORS();
  int runs = 0;
  for (const Vector& v : Vector::Load("noise/cacophony.json")["vectors"].Items()) {
    if (v["protocol_name"].Text() != "Noise_XK_25519_ChaChaPoly_SHA256") continue;
    Handshake run(&curvet_suite_x25519, v["init_prologue"].Hex(), v["init_static"].Hex(),
                  v["resp_static"].Hex());
    run.ephemerals[0] = v["init_ephemeral"].Hex();
    run.ephemerals[1] = v["resp_ephemeral"].Hex();
    int index = 0;
    for (const Vector& message : v["messages"].Items()) {
      ASSERT_EQ(run.Write(index, message["payload"].Hex()), CURVET_OK);
      EXPECT_EQ(run.out, message["ciphertext"].Hex()) << index;
      ASSERT_EQ(run.Read(index++, run.out), CURVET_OK);
      EXPECT_EQ(run.out, message["payload"].Hex());
    }
    EXPECT_EQ(HandshakeHash(run.initiator), v["handshake_hash"].Text());
    EXPECT_EQ(HandshakeHash(run.responder), v["handshake_hash"].Text());
    ++runs;
  }
  EXPECT_EQ(runs, 1);
}

TEST(Noise, MatchesTheCurve9767ModelWithAndWithoutATable) {
  for (const bool with_table : {false, true}) {
    Handshake run = ExampleRun(&curvet_suite_curve9767);
    std::vector<uint32_t> table;
    const curvet_suite_table* kind = curvet_suite_table_kind(&curvet_suite_curve9767);
    const auto append = [](void* context, const uint32_t* words, size_t count) {
      auto* to = static_cast<std::vector<uint32_t>*>(context);
      to->insert(to->end(), words, words + count);
    };
    ASSERT_EQ(kind->build_vartime(append, &table, run.responder_key.public_key, nullptr),
              CURVET_OK);
    ASSERT_EQ(table.size(), kind->words);
    if (with_table) run.table = table.data();
    EXPECT_EQ(ToHex(run.Reach(3)), "8a1103aac0bd5dbd026a02bf6da4c21f");
    EXPECT_EQ(HandshakeHash(run.initiator),
              "7c60552c769b13b9484dac3daf8235971f2bc3d1633dbc599ee9a9cbf6b2a0cc");
    EXPECT_EQ(ToHex(run.learnt_key), ToHex(run.initiator_key.public_key));
  }
}

class NoiseSuite : public testing::TestWithParam<const curvet_suite*> {};
INSTANTIATE_TEST_SUITE_P(, NoiseSuite,
                         testing::Values(&curvet_suite_curve9767, &curvet_suite_x25519));

TEST_P(NoiseSuite, AnyChangedOrMissingByteEndsTheRun) {
  for (int index = 0; index < 5; ++index) {
    Handshake before = ExampleRun(GetParam());
    const Bytes message = before.Reach(index);
    for (size_t at = 0; at < message.size(); ++at) {
      Handshake run = before;
      Bytes changed = message;
      changed[at] ^= 1 << at % 8;
      EXPECT_NE(run.Read(index, changed), CURVET_OK);
      EXPECT_EQ(run.Read(index, message), CURVET_BAD_STATE);
      run = before;
      EXPECT_EQ(run.Read(index, Bytes(message.begin(), message.begin() + at)), CURVET_BAD_ARGUMENT);
    }
  }
}

TEST_P(NoiseSuite, RefusesAnInvalidEphemeral) {
  for (int index = 0; index < 2; ++index) {
    Handshake run = ExampleRun(GetParam());
    Bytes message = run.Reach(index);
    std::fill_n(message.begin(), 32, GetParam() == &curvet_suite_x25519 ? 0 : 0xFF);
    EXPECT_EQ(run.Read(index, message), CURVET_BAD_POINT);
  }
}

TEST_P(NoiseSuite, RefusesAReplayAndAnotherRealm) {
  const Bytes first = ExampleRun(GetParam()).Reach(0), third = ExampleRun(GetParam()).Reach(2);
  EXPECT_EQ(ExampleRun(GetParam(), "example.com").Read(0, first), CURVET_BAD_TAG);
  Handshake later = ExampleRun(GetParam());
  later.ephemerals[1] = Bytes(32, 5);
  later.Reach(1);
  EXPECT_EQ(later.Read(2, third), CURVET_BAD_TAG);
  EXPECT_EQ(later.learnt_key, Bytes(32));
}

TEST_P(NoiseSuite, RefusesStepsOutOfOrder) {
  for (int index = 1; index < 4; ++index) {
    Handshake run = ExampleRun(GetParam());
    EXPECT_EQ(HandshakeHash(run.initiator), "");
    EXPECT_EQ(run.Write(index, {}), CURVET_BAD_STATE);
  }
}

TEST_P(NoiseSuite, TheResponderGoesOnFromItsSavedState) {
  Handshake run = ExampleRun(GetParam());
  Bytes saved(CURVET_NOISE_SAVED_SIZE);
  for (int index = 0; index < 7; ++index) {
    curvet_noise_save(saved.data(), &run.responder);
    curvet_wipe(&run.responder, sizeof run.responder);
    ASSERT_EQ(curvet_noise_load(&run.responder, GetParam(), saved.data()), CURVET_OK);
    ASSERT_EQ(run.Write(index, FromText("payload")), CURVET_OK);
    ASSERT_EQ(run.Read(index, run.out), CURVET_OK);
    EXPECT_EQ(run.out, FromText("payload"));
  }
  for (const size_t at : {0, 1, 2}) {
    Bytes unknown = saved;
    unknown[at] = 9;
    EXPECT_EQ(curvet_noise_load(&run.responder, GetParam(), unknown.data()), CURVET_BAD_ARGUMENT);
  }
}

// Flows that one version of the server stored are finished by the next.
TEST(Noise, TheSavedFormIsStable) {
  Handshake run = ExampleRun(&curvet_suite_curve9767);
  const Bytes third = run.Reach(2);
  const Bytes saved = FromHex(
      "010104"
      "6f261326d91ca27807ddbde9ccc03c1818c4d7e14781401c3d7ae0b3da3dd5de"
      "c3027ef676ccb3b0f592feea3da5f4d94c0f6a0cc7c004e948d496558bf678ce0100000000000000"
      "5ed238359ac0597d5b2b1c129887cddd95a7385ac3e180bb93940352c9b4d7860000000000000000"
      "84a9083d2e54b2c6555cbb4c28737f03dfd7051c16374361221fa04a02c53306");
  ASSERT_EQ(saved.size(), CURVET_NOISE_SAVED_SIZE);
  ASSERT_EQ(curvet_noise_load(&run.responder, &curvet_suite_curve9767, saved.data()), CURVET_OK);
  ASSERT_EQ(run.Read(2, third), CURVET_OK);
  EXPECT_EQ(HandshakeHash(run.responder), HandshakeHash(run.initiator));
}

TEST(Suite, ABlankKeyIsRefused) {
  Bytes key(32);
  for (const curvet_suite* suite : {&curvet_suite_curve9767, &curvet_suite_x25519}) {
    EXPECT_EQ(curvet_suite_check_key_vartime(suite, key.data()), CURVET_BAD_POINT);
  }
  key[31] = 0x40;  // the negative of Curve9767's generator
  EXPECT_EQ(curvet_suite_check_key_vartime(&curvet_suite_curve9767, key.data()), CURVET_BAD_POINT);
}

TEST(Suite, X25519KeysMustBeCanonicalAndOfLargeOrder) {
  const auto check = [](const std::string& hex) {
    return curvet_suite_check_key_vartime(&curvet_suite_x25519, FromHex(hex).data());
  };
  const std::string zeros(60, '0'), ones(60, 'f');
  EXPECT_EQ(check("09" + zeros + "00"), CURVET_OK);
  EXPECT_EQ(check("eb" + ones + "7f"), CURVET_OK);
  EXPECT_EQ(check("09" + zeros + "80"), CURVET_BAD_POINT);
  EXPECT_EQ(check("f6" + ones + "7f"), CURVET_BAD_POINT);  // 9 + p
  EXPECT_EQ(check("01" + zeros + "00"), CURVET_BAD_POINT);
}

TEST(Records, SkipUnknownTypesAndRefuseCutOnes) {
  const Bytes payload = FromHex(
      "7f0200aabb"
      "010100cc"
      "040000");
  size_t len;
  EXPECT_EQ(curvet_wire_find_record(&len, payload.data(), payload.size(), CURVET_RECORD_TOKEN),
            &payload[8]);
  EXPECT_EQ(len, 1);
  EXPECT_EQ(curvet_wire_find_record(&len, payload.data(), payload.size(), CURVET_RECORD_TIME),
            nullptr);
  EXPECT_EQ(curvet_wire_find_record(&len, payload.data(), 8, CURVET_RECORD_TOKEN), nullptr);
  for (size_t size = 0; size <= payload.size(); ++size) {
    EXPECT_EQ(curvet_wire_check_records(payload.data(), size),
              size == 0 || size == 5 || size == 9 || size == 12);
  }
}

}  // namespace
}  // namespace curvet::test
