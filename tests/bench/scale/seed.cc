#include "bench/scale/seed.h"

#include <stdexcept>

#include "access/admin_token.h"
#include "base/errors.h"
#include "crypto/ed25519_key.h"
#include "curvet/opaque.h"
#include "identity/sessions.h"
#include "keys/rows.h"
#include "login/password/keys.h"
#include "login/password/rows.h"

namespace curvet::bench {
namespace {

using store::Transaction;

absl::StatusOr<rows::PasswordCredential> Register(Transaction& tx) {
  ASSIGN_OR_RETURN(const OpaqueSetups setups, OpaqueSetups::Read(tx));
  ASSIGN_OR_RETURN(const Secret setup, setups.Find(setups.current_version()));
  const std::string id = RandomBytes(32);
  Secret record(CURVET_OPAQUE_RECORD_SIZE, '\0');
  curvet_opaque_client client;
  uint8_t request[32], reply[64], stretched[64], export_key[64];
  if (curvet_opaque_client_start_registration(&client, request, kPassword, sizeof kPassword,
                                              In(RandomBytes(64))) ||
      curvet_opaque_server_register(reply, In(setup), request, In(id), id.size()) ||
      curvet_opaque_client_unblind(&client, stretched, reply, kPassword, sizeof kPassword) ||
      curvet_opaque_client_finish_registration(&client, Out(record), export_key, reply, stretched,
                                               nullptr, In(RandomBytes(32)))) {
    return absl::InternalError("cannot register");
  }
  return rows::PasswordCredential{1, id, setups.current_version(), {}, record, ""};
}

absl::Status AddKey(Transaction& tx, size_t index) {
  const rows::Key key{.name = KeyName(index),
                      .id = RandomBytes(16),
                      .algorithm = "ed25519",
                      .current_version = 1,
                      .latest_version = 1,
                      .epoch = tx.epoch,
                      .create_time = tx.now()};
  const std::string seed = KeySeed(index);
  RETURN_IF_ERROR(rows::SaveKey(tx, key));
  RETURN_IF_ERROR(rows::InsertKeyVersion(tx, key,
                                         {.version = 1,
                                          .public_key = Ed25519Key(seed).PublicKey(),
                                          .create_time = tx.now(),
                                          .private_key = Secret(seed)}));
  tx.Audit({"admin", "key.create", key.name, key.algorithm});
  return absl::OkStatus();
}

absl::Status AddLogin(Transaction& tx, const std::string& user_id,
                      const std::string& refresh_token) {
  const IdentitySettings identity;
  const PasswordSettings password;
  const rows::SessionRow session{NewSubject(),
                                 user_id,
                                 {"pwd"},
                                 "",
                                 Blake2b(refresh_token.substr(0, refresh_token.find('.'))),
                                 Blake2b(refresh_token),
                                 tx.now(),
                                 tx.now(),
                                 tx.now() + absl::FromChrono(identity.session_lifetime),
                                 RandomBytes(32),
                                 "",
                                 ""};
  RETURN_IF_ERROR(rows::SaveSession(tx, session));
  RETURN_IF_ERROR(rows::SaveKnownClient(tx, {RandomBytes(32), user_id, 1},
                                        tx.now() + absl::FromChrono(password.known_client_lifetime),
                                        password.known_clients_per_user));
  tx.Audit({user_id, "session.start", user_id, session.id});
  return absl::OkStatus();
}

absl::Status Fill(const store::Config& config, const Population& population) {
  ASSIGN_OR_RETURN(const auto store, OpenDeployment(config));
  RETURN_IF_ERROR(PasswordKeys::Load(*store, {}).status());
  return store->Write(store::Scope::Everything(), [&](Transaction& tx) -> absl::Status {
    // With 2 GB of cache, each page is written once.
    if (config.database.empty()) RETURN_IF_ERROR(tx.sql.RunScript("PRAGMA cache_size = -2000000"));
    for (size_t i = 0; i < population.keys; i++) RETURN_IF_ERROR(AddKey(tx, i));
    ASSIGN_OR_RETURN(const rows::PasswordCredential credential, Register(tx));
    for (size_t i = 0; i < population.users; i++) {
      const rows::User user{NewSubject(), UserName(i), true, tx.now()};
      RETURN_IF_ERROR(rows::SaveUser(tx, user));
      RETURN_IF_ERROR(rows::InsertPasswordCredentials(
          tx, std::vector<rows::NewCredential>{{user.id, credential}}));
      tx.Audit({"anonymous", "user.create", user.id, user.username});
      if (population.logged_in) RETURN_IF_ERROR(AddLogin(tx, user.id, RefreshToken(i)));
    }
    return absl::OkStatus();
  });
}

void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

}  // namespace

// Names do not arrive in their order, which would pack their index unusually well.
std::string UserName(size_t index) {
  return "u" + std::to_string(uint32_t(index * 2654435761)) + "@example.com";
}
std::string RefreshToken(size_t index) { return "cvr_" + std::to_string(index) + ".seeded"; }
std::string KeyName(size_t index) { return "key-" + std::to_string(uint32_t(index * 2654435761)); }
std::string KeySeed(size_t index) { return Blake2b(KeyName(index)); }

void Seed(const store::Config& config, const Population& population) {
  Require(Fill(config, population));
}

int64_t DatabaseBytes(const store::Config& config) {
  const char* query = config.database.empty()
                          ? "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
                          : "SELECT pg_database_size(current_database())";
  int64_t bytes = 0;
  Require(OpenDeployment(config).value()->Read([&](Transaction& tx) {
    return tx.sql.Query(query, {}, [&](const store::Row& row) { bytes = row.Int(0); });
  }));
  return bytes;
}

}  // namespace curvet::bench
