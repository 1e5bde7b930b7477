#include "absl/time/clock.h"
#include "access/rows.h"
#include "access/token_credential.h"
#include "server/deployment.h"
#include "store/audit.h"

namespace curvet::test {
namespace {

using store::Transaction;

class AccessTest : public DeploymentTest {
 protected:
  void SetUp() override { Restart(); }

  void Restart() {
    OpenStore();
    authenticator_.emplace(*store_);
  }

  // The token's secret is its ID.
  void AddToken(const std::string& id, const std::vector<std::string>& actions,
                absl::Time expire_time = store::kNever, absl::Time revoke_time = store::kNever) {
    ASSERT_TRUE(store_
                    ->Write(store::Scope::Everything(),
                            [&](Transaction& tx) {
                              return rows::InsertApiToken(tx, {id,
                                                               Blake2b(id),
                                                               "",
                                                               actions,
                                                               {"team/", "solo"},
                                                               tx.epoch,
                                                               tx.now(),
                                                               expire_time,
                                                               revoke_time});
                            })
                    .ok());
  }

  std::string Try(std::string_view token, std::string_view permission = "keys.sign") {
    return Outcome(authenticator_->Identify(token, permission));
  }

  std::optional<TokenCredential> authenticator_;
};

TEST_F(AccessTest, DeniesByDefault) {
  EXPECT_EQ(Try(""), "TOKEN_MISSING");
  EXPECT_EQ(Try("cvt_unknown"), "TOKEN_INVALID");
  AddToken("nothing", {});
  EXPECT_EQ(Try("nothing"), "ACTION_NOT_ALLOWED");

  const Caller anonymous;
  EXPECT_EQ(Outcome(anonymous.CheckPermission("keys.sign")), "ACTION_NOT_ALLOWED");
  EXPECT_EQ(Outcome(anonymous.CheckKeyAccess("")), "KEY_NOT_ALLOWED");
}

TEST_F(AccessTest, TheAdminTokenAllowsAllAndIsStoredHashed) {
  std::string token = ReadWhole(dir_ / "admin-token");
  token.pop_back();
  std::filesystem::remove(dir_ / "admin-token");
  EXPECT_FALSE(AnyFileHolds(token));
  Restart();
  EXPECT_TRUE(authenticator_->Identify(token, "any.action").value().CanAccessKey("any"));
}

TEST_F(AccessTest, ATokenIsScopedByActionAndKeyPrefix) {
  AddToken("scoped", {"keys.sign", "users.*"});
  EXPECT_EQ(Try("scoped", "users.unlock"), "OK");
  for (const char* permission : {"keys.create", "keys.signature", "keys", "usersx.unlock"}) {
    EXPECT_EQ(Try("scoped", permission), "ACTION_NOT_ALLOWED") << permission;
  }
  const Caller caller = authenticator_->Identify("scoped", "keys.sign").value();
  EXPECT_EQ(caller.id(), "scoped");
  EXPECT_TRUE(caller.CanAccessKey("team/a"));
  EXPECT_TRUE(caller.CanAccessKey("solo"));
  EXPECT_FALSE(caller.CanAccessKey("team"));
  EXPECT_FALSE(caller.CanAccessKey("other/team/a"));
}

TEST_F(AccessTest, ATokenExpiresOrIsRevoked) {
  AddToken("expired", {"*"}, absl::Now() - absl::Seconds(1));
  AddToken("current", {"*"}, absl::Now() + absl::Hours(1));
  AddToken("revoked", {"*"}, store::kNever, absl::Now());
  EXPECT_EQ(Try("expired"), "TOKEN_EXPIRED");
  EXPECT_EQ(Try("current"), "OK");
  EXPECT_EQ(Try("revoked"), "TOKEN_INVALID");
}

TEST_F(AccessTest, AnEditedTokenGrantsNothing) {
  AddToken("revived", {"*"}, store::kNever, absl::Now());
  AddToken("widened", {});
  Sql("UPDATE api_tokens SET revoke_time = NULL, "
      "actions = (SELECT actions FROM api_tokens WHERE id = 'admin')");
  EXPECT_EQ(Try("revived"), "STORED_DATA_CORRUPT");
  EXPECT_EQ(Try("widened"), "STORED_DATA_CORRUPT");
}

TEST_F(AccessTest, ATokenIsCachedUntilTheAuditTableShowsAChange) {
  AddToken("token", {"*"});
  EXPECT_EQ(Try("token"), "OK");
  // As another replica would: this store's listeners are not told.
  ASSERT_TRUE(store_
                  ->Write(store::Scope::Everything(),
                          [](Transaction& tx) -> absl::Status {
                            RETURN_IF_ERROR(
                                tx.sql.Execute("DELETE FROM api_tokens WHERE id = 'token'"));
                            return store::AppendAudit(tx.sql, tx.keyring,
                                                      {"admin", "api_token.revoke", "token", ""});
                          })
                  .ok());
  EXPECT_EQ(Try("token"), "OK");
  ASSERT_EQ(Outcome(store_->Refresh()), "OK");
  EXPECT_EQ(Try("token"), "TOKEN_INVALID");
}

TEST_F(AccessTest, AChangeThatNoCacheWouldHearOfIsNotMade) {
  AddToken("token", {"*"});
  const auto revoke = [&](const char* action, const char* subject) {
    return store_->Write(store::Scope::Everything(), [&](Transaction& tx) {
      rows::ApiToken token = rows::FindApiTokenById(tx, "token").value().value();
      token.revoke_time = tx.now();
      tx.Audit({"tester", action, subject, ""});
      return rows::UpdateApiToken(tx, token);
    });
  };
  EXPECT_TRUE(absl::IsInternal(revoke("token.revoke", "token")));
  EXPECT_TRUE(absl::IsInternal(revoke("api_token.revoke", "another")));
  EXPECT_EQ(Try("token"), "OK");
  EXPECT_EQ(Outcome(revoke("api_token.revoke", "token")), "OK");
  EXPECT_EQ(Try("token"), "TOKEN_INVALID");
}

TEST_F(AccessTest, CutOffFromTheDatabaseItRefusesAfterTheGraceTimeAndRecovers) {
  AddToken("token", {"*"});
  for (const int grace : {3600, 0}) {
    config_.database_grace = std::chrono::seconds(grace);
    Restart();
    EXPECT_EQ(Try("token"), "OK");
    Sql("ALTER TABLE audit RENAME TO elsewhere");
    EXPECT_FALSE(store_->Refresh().ok());
    EXPECT_EQ(Try("token"), grace > 0 ? "OK" : "DATABASE_UNAVAILABLE");
    Sql("ALTER TABLE elsewhere RENAME TO audit");
    EXPECT_EQ(Try("token"), "OK");
  }
}

TEST_F(AccessTest, ARestoreHoldsTokens) {
  AddToken("token", {"*"});
  StartEpoch();
  Restart();
  EXPECT_EQ(Try("token"), "TOKEN_HELD");
}

}  // namespace
}  // namespace curvet::test
