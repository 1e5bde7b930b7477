#include <sys/resource.h>

#include <csignal>

#include "curvet/rsa.h"
#include "identity/sessions.h"
#include "keys/key_manager.h"
#include "keys/log/walk.h"
#include "keys/oprf/evaluations.h"
#include "keys/signing/signatures.h"
#include "login/password/keys.h"
#include "server/deployment.h"

extern "C" {
#include "identity/guesses.h"
#include "rsa/key.h"
}

namespace {
bool damage_rsa_keys = false;
}

// The linker sends the server's calls of curvet_rsa_sign_pkcs1 to SignWithFault.
decltype(curvet_rsa_sign_pkcs1) RealSign asm("__real_curvet_rsa_sign_pkcs1");
decltype(curvet_rsa_sign_pkcs1) SignWithFault asm("__wrap_curvet_rsa_sign_pkcs1");

curvet_status SignWithFault(uint8_t* signature, size_t size, const curvet_rsa_private_key* key,
                            curvet_rsa_hash hash, const uint8_t* digest, size_t digest_size,
                            const uint8_t* random, const curvet_rsa_threads* threads) {
  curvet_rsa_private_key copy = *key;
  if (damage_rsa_keys) reinterpret_cast<rsa_secrets*>(copy.opaque)->exponents[0].w[1] ^= 1;
  return RealSign(signature, size, &copy, hash, digest, digest_size, random, threads);
}

namespace curvet::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class KeysTest : public DeploymentTest {
 protected:
  void SetUp() override { Restart(); }
  void TearDown() override { log_.reset(); }

  void Restart() {
    OpenStore();
    log_ = SigningLog::Open(*store_).value();
    keys_.emplace(*store_, limits_, settings_);
    cache_.emplace(*store_, *log_, limits_, settings_);
    signatures_.emplace(*cache_, limits_, settings_);
  }

  void Create(std::string_view name, std::string_view algorithm = "ed25519") {
    ASSERT_EQ(Outcome(keys_->Create(admin_, name, algorithm, "")), "OK");
  }

  absl::StatusOr<Signature> Sign(const Caller& caller, std::string_view key) {
    const KeyUse use{key, 0, SignatureInput{"the message"}};
    ASSIGN_OR_RETURN(auto results, signatures_->Sign(caller, {&use, 1}));
    return results.front();
  }
  std::string TrySign(std::string_view key) { return Outcome(Sign(admin_, key)); }

  std::vector<std::string> List(const Caller& caller, std::string_view after, uint32_t count) {
    const std::vector<KeyInfo> keys = keys_->List(caller, after, count).value();
    std::vector<std::string> names(keys.size());
    std::ranges::transform(keys, names.begin(), &KeyInfo::name);
    return names;
  }

  absl::StatusOr<Verification> Verify(const Caller& caller, const SignatureClaim& claim) {
    return signatures_->Verify(caller, {&claim, 1}).front();
  }

  KeySettings settings_;
  std::unique_ptr<SigningLog> log_;
  std::optional<KeyManager> keys_;
  std::optional<Keys> cache_;
  std::optional<Signatures> signatures_;
};

TEST_F(KeysTest, AccessIsCheckedBeforeLookup) {
  Create("theirs");
  const Caller caller = CallerWith({"mine/"});
  for (const char* name : {"theirs", "absent"}) {
    for (const std::string& outcome :
         {Outcome(Sign(caller, name)), Outcome(keys_->Get(caller, name, 0)),
          Outcome(Verify(caller, {{name, 0, SignatureInput{}}, ""})),
          Outcome(keys_->Create(caller, name, "ed25519", "")),
          Outcome(keys_->Import(caller, name, "ed25519", std::string(32, 'k'), "")),
          Outcome(keys_->Rotate(caller, name, "")),
          Outcome(keys_->SetEnabled(caller, name, false))}) {
      EXPECT_EQ(outcome, "KEY_NOT_ALLOWED") << name;
    }
  }
  EXPECT_EQ(Outcome(Sign(caller, "mine/absent")), "KEY_NOT_FOUND");
}

TEST_F(KeysTest, ListsEachOfTheCallersKeysOnceAndInOrder) {
  for (const char* name : {"a", "b/", "b/1", "b/1 x", "b/2", "c", "d/\xC3\xA9", "e"}) Create(name);
  const Caller caller = CallerWith({"d/", "b/1", "b/"});
  EXPECT_THAT(List(caller, "", 9), ElementsAre("b/", "b/1", "b/1 x", "b/2", "d/\xC3\xA9"));
  EXPECT_THAT(List(caller, "", 2), ElementsAre("b/", "b/1"));
  EXPECT_THAT(List(caller, "b/1", 2), ElementsAre("b/1 x", "b/2"));
  EXPECT_THAT(List(caller, "b/2", 2), ElementsAre("d/\xC3\xA9"));
  EXPECT_THAT(List(Caller(), "", 9), ElementsAre());
}

TEST_F(KeysTest, TheServicesOwnKeysAreOutOfReach) {
  const auto sessions = Sessions::Open(*store_, {});
  ASSERT_TRUE(sessions.ok() &&
              PasswordKeys::Load(*store_, Guesses::LoadNameKey(*store_).value()).ok());
  ASSERT_EQ(Select("SELECT COUNT(*) FROM service_keys"), "8");
  EXPECT_THAT(List(admin_, "", 9), ElementsAre());
  for (const char* name : {"audit", "jwt", "opaque", "opaque-decoy", "username", "signing-log"})
    EXPECT_EQ(TrySign(name), "KEY_NOT_FOUND");
}

TEST_F(KeysTest, NoFileHoldsAPrivateKeyAMessageOrASignature) {
  const std::string seed = RandomBytes(32);
  ASSERT_TRUE(keys_->Import(admin_, "key", "ed25519", seed, "request").ok());
  const std::string signature = Sign(admin_, "key").value().bytes;
  for (const std::string& secret : {seed, signature, std::string("the message")}) {
    EXPECT_FALSE(AnyFileHolds(secret));
  }
}

TEST_F(KeysTest, EditedSwappedAndMissingRowsAreRefused) {
  const char* const edits[] = {
      "UPDATE keys SET algorithm = 'curve9767-schnorr' WHERE name = 'key'",
      "UPDATE keys SET exportable = 1 WHERE name = 'key'",
      "UPDATE keys SET current_version = 1 WHERE name = 'key'",
      ("UPDATE keys SET name = 'x' WHERE name = 'key';"
       "UPDATE keys SET name = 'key' WHERE name = 'other'"),
      "UPDATE key_versions SET public_key = tag",
      ("UPDATE key_versions SET sealed = "
       "(SELECT sealed FROM key_versions WHERE version = 1 LIMIT 1)"),
      "DELETE FROM key_versions WHERE version = 2",
  };
  for (const char* edit : edits) {
    Create("key");
    Create("other");
    ASSERT_TRUE(keys_->Rotate(admin_, "key", "").ok());
    Sql(edit);
    EXPECT_EQ(TrySign("key"), "STORED_DATA_CORRUPT") << edit;
    Sql("DELETE FROM keys");
  }
}

TEST_F(KeysTest, ACachedKeyReadsNoDatabaseAndTheCacheIsBounded) {
  settings_.cached_keys = 2;
  Restart();
  for (const char* name : {"a", "b", "c"}) {
    Create(name);
    EXPECT_EQ(TrySign(name), "OK");
  }
  Sql("ALTER TABLE keys RENAME TO elsewhere");
  EXPECT_EQ(TrySign("b"), "OK");
  EXPECT_EQ(TrySign("c"), "OK");
  EXPECT_EQ(TrySign("a"), "DATABASE_UNAVAILABLE");
}

TEST_F(KeysTest, ChangesTakeEffectAtOnceAndAreAudited) {
  EXPECT_EQ(TrySign("key"), "KEY_NOT_FOUND");
  Create("key");
  EXPECT_EQ(Sign(admin_, "key").value().key_version, 1);
  ASSERT_TRUE(keys_->Rotate(admin_, "key", "").ok());
  EXPECT_EQ(Sign(admin_, "key").value().key_version, 2);
  for (const bool enabled : {false, false, true}) {
    ASSERT_TRUE(keys_->SetEnabled(admin_, "key", enabled).ok());
    EXPECT_EQ(TrySign("key"), enabled ? "OK" : "KEY_DISABLED");
  }
  EXPECT_EQ(Outcome(keys_->Create(admin_, "key", "ed25519", "")), "KEY_EXISTS");
  EXPECT_EQ(Select("SELECT action FROM audit "
                   "WHERE actor = 'tester' AND subject = 'key' ORDER BY sequence"),
            "key.create key.rotate key.disable key.enable");
}

TEST_F(KeysTest, ARestoreHoldsKeysUntilTheyAreEnabled) {
  Create("key");
  StartEpoch();
  Restart();
  EXPECT_EQ(TrySign("key"), "KEY_HELD");
  EXPECT_EQ(Outcome(keys_->Rotate(admin_, "key", "")), "KEY_HELD");
  ASSERT_TRUE(keys_->SetEnabled(admin_, "key", true).ok());
  EXPECT_EQ(TrySign("key"), "OK");
}

TEST_F(KeysTest, EachTokenHasItsOwnOprfQuotaOverTheKeysThatItReaches) {
  Create("prf-a", "ristretto255-oprf");
  Create("prf-b", "ristretto255-poprf");
  settings_.oprf_evaluations = 1;
  Evaluations evaluations(*store_, *cache_, settings_);
  const std::string_view input = "an input";
  const auto evaluate = [&](const Caller& caller, std::string_view key) {
    return Outcome(evaluations.Evaluate(
        caller, {.key = key, .items = {&input, 1}, .blinded = false, .info = ""}));
  };
  EXPECT_EQ(evaluate(admin_, "prf-a"), "OK");
  EXPECT_EQ(evaluate(admin_, "prf-b"), "QUOTA_EXCEEDED");

  const Caller other(std::make_shared<Grant>(Grant{"other", {"*"}, {"prf-b"}}));
  EXPECT_EQ(evaluate(other, "prf-a"), "KEY_NOT_ALLOWED");
  EXPECT_EQ(evaluate(other, "absent"), "KEY_NOT_ALLOWED");
  EXPECT_EQ(evaluate(other, "prf-b"), "OK");
}

TEST_F(KeysTest, VerdictsAreTheSameOnceAKeyHasATable) {
  Create("key", "curve9767-schnorr");
  const std::string old = Sign(admin_, "key").value().bytes;
  ASSERT_TRUE(keys_->Rotate(admin_, "key", "").ok());
  const auto verify = [&](uint32_t version, std::string_view message, std::string_view signature) {
    return Verify(admin_, {{"key", version, SignatureInput{message}}, signature}).value();
  };
  for (int round = 0; round < 20; round++) {
    EXPECT_EQ(verify(0, "the message", old).key_version, 1);
    EXPECT_EQ(verify(2, "the message", old).verdict, Verdict::kMismatch);
    EXPECT_EQ(verify(0, "another", old).verdict, Verdict::kMismatch);
    EXPECT_EQ(verify(0, "the message", old + "x").verdict, Verdict::kMalformedSignature);
  }
}

TEST_F(KeysTest, NoSignatureLeavesWithoutItsLogLine) {
  Create("key");
  ASSERT_EQ(TrySign("key"), "OK");
  const std::string line = Files()["signing.log"];
  EXPECT_THAT(line, HasSubstr(R"("actor":"tester","key":"key","key_version":1,)"));

  // A disk with room for ten more bytes.
  rlimit unlimited{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &unlimited), 0);
  const rlimit full{line.size() + 10, unlimited.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &full), 0);
  const std::string outcome = TrySign("key");
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &unlimited), 0);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(outcome, "AUDIT_UNAVAILABLE");
  EXPECT_EQ(Outcome(log_->health()), "AUDIT_UNAVAILABLE");

  log_->Sync();
  EXPECT_EQ(TrySign("key"), "OK");
  EXPECT_THAT(Files()["signing.log"].substr(line.size() + 10), testing::StartsWith("\n{\"time\""));
}

// Wherever in a batch the disk fills, and however often, the chain goes on from the last whole
// line.
TEST_F(KeysTest, AFullDiskLeavesTheChainValid) {
  Create("key");
  ASSERT_EQ(TrySign("key"), "OK");
  const size_t line = Files()["signing.log"].size();
  const std::vector<KeyUse> batch(3, {"key", 0, SignatureInput{"the message"}});
  rlimit unlimited{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &unlimited), 0);
  for (const size_t room : {line - 1, size_t{0}, size_t{1}, size_t{9}, line, line + 1, 2 * line}) {
    for (int round = 0; round < 2; round++) {
      const rlimit full{Files()["signing.log"].size() + room, unlimited.rlim_max};
      const auto handler = std::signal(SIGXFSZ, SIG_IGN);
      ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &full), 0);
      const std::string outcome = Outcome(signatures_->Sign(admin_, batch));
      ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &unlimited), 0);
      std::signal(SIGXFSZ, handler);
      ASSERT_EQ(outcome, "AUDIT_UNAVAILABLE");
      log_->Sync();
    }
    ASSERT_EQ(TrySign("key"), "OK");
  }
  LogWalk walk = LogWalk::Open(*log_, {}, "").value();
  ASSERT_EQ(walk.ReadPage([](std::string_view, const ChainLink*) { return true; }).value(), "");
  EXPECT_THAT(walk.state().problems, ElementsAre());
  EXPECT_EQ(walk.state().chains.at(log_->id()).entries, log_->SyncedHead()->entry);
}

TEST_F(KeysTest, RetentionDoesNotTakeAFilesDateAlone) {
  Create("key");
  ASSERT_EQ(TrySign("key"), "OK");
  const std::filesystem::path archive = dir_ / "signing-20010101T000000.000Z.log.gz";
  std::filesystem::rename(dir_ / "signing.log", archive);
  std::filesystem::last_write_time(
      archive, std::filesystem::last_write_time(archive) - std::chrono::hours(48));
  ASSERT_EQ(Outcome(log_->DeleteBefore(absl::Now() - absl::Hours(24))), "OK");
  EXPECT_TRUE(std::filesystem::exists(archive));
  ASSERT_EQ(Outcome(log_->DeleteBefore(absl::Now() + absl::Hours(24))), "OK");
  EXPECT_FALSE(std::filesystem::exists(archive));
  EXPECT_EQ(log_->record().deleted_through, 1);
}

TEST_F(KeysTest, AFaultyRsaSignatureRaisesTheAlarmAndIsNotReleased) {
  Create("key", "rsa-pkcs1-2048-sha256");
  testing::internal::CaptureStderr();
  damage_rsa_keys = true;
  const absl::Status status = Sign(admin_, "key").status();
  damage_rsa_keys = false;
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::ContainsRegex(R"("level":"error".*"alarm":"signing_fault")"));
  EXPECT_EQ(status.code(), absl::StatusCode::kInternal);
  EXPECT_EQ(Outcome(status), "SIGNING_FAULT");
  EXPECT_EQ(Files()["signing.log"], "");
  EXPECT_EQ(TrySign("key"), "OK");
}

TEST_F(KeysTest, TheSigningLogCanBeMovedAway) {
  Create("key");
  ASSERT_EQ(TrySign("key"), "OK");
  std::filesystem::rename(dir_ / "signing.log", dir_ / "signing.log.1");
  log_->Sync();
  ASSERT_EQ(TrySign("key"), "OK");
  EXPECT_EQ(std::ranges::count(Files()["signing.log"], '\n'), 1);
  EXPECT_EQ(std::ranges::count(Files()["signing.log.1"], '\n'), 1);
}

}  // namespace
}  // namespace curvet::test
