#include "keys/module.h"

#include "crypto/algorithms/rsa.h"
#include "keys/encryption/encryptions.h"
#include "keys/key_manager.h"
#include "keys/log/archives.h"
#include "keys/mac/macs.h"
#include "keys/oprf/evaluations.h"
#include "keys/services.h"
#include "keys/signing/signatures.h"

namespace curvet {
namespace {

absl::StatusOr<SigningLog*> InstallSigningLog(Host& host, const SigningLogSettings& settings) {
  using namespace std::chrono_literals;
  store::Store& store = host.store();
  ASSIGN_OR_RETURN(auto opened, SigningLog::Open(store, settings));
  SigningLog& log = host.Own(std::move(opened));
  host.Every(100ms, "", [&log] {
    log.Sync();  // which logs its own failures
    return absl::OkStatus();
  });
  host.Every(1s, "cannot compress the signing log", [&log] { return log.Compress(); });
  host.Every(1s, "cannot write signing.chain", [&log] { return log.RecordHead(); });
  if (const std::chrono::seconds retention = settings.retention; retention != kForEver) {
    host.Every(std::min<std::chrono::seconds>(1min, retention), "cannot prune the signing log",
               [&store, &log, retention]() -> absl::Status {
                 ASSIGN_OR_RETURN(const absl::Time time, store.TimeBefore(retention));
                 return log.DeleteBefore(time);
               });
  }
  host.ReadyWhile([&log] { return log.health(); });
  host.Gauge("curvet_signing_log_bytes", "The size of the signing log and its archives.",
             [&log] { return log_archives::TotalSize(log.path()); });
  host.Gauge("curvet_disk_floor_bytes", "The free space at which signing stops.",
             [&log] { return log.free_space_floor(); });
  return &log;
}

}  // namespace

absl::Status KeysModule::Install(Host& host) {
  using namespace std::chrono_literals;
  store::Store& store = host.store();
  if (settings_.rsa_threads == 2) UseTwoThreadsForRsa();

  ASSIGN_OR_RETURN(SigningLog * log, InstallSigningLog(host, settings_.log));
  ServeKeyUses(host, *log);

  auto& manager = host.Make<KeyManager>(store, host.limits(), settings_);
  ServeKeyManager(host, manager);
  host.Every(1s, "cannot rotate or destroy a key", [&manager] { return manager.RunSchedules(); });
  access_.AddHeld(v1::HELD_KIND_KEY, manager.Held());

  auto& keys = host.Make<Keys>(store, *log, host.limits(), settings_);
  auto& signatures = host.Make<Signatures>(keys, host.limits(), settings_);
  ServeSigning(host, signatures);
  ServeJwks(host, settings_);
  ServeBls(host, signatures);
  ServeAgreement(host, keys, settings_);
  ServeOprf(host, host.Make<Evaluations>(store, keys, settings_));
  auto& encryptions = host.Make<Encryptions>(store, keys, manager, host.limits(), settings_);
  ServeEncryption(host, encryptions);
  auto& macs = host.Make<Macs>(keys, host.limits(), settings_);
  ServeMacs(host, macs);
  parts_.emplace(KeyParts{manager, keys, signatures, encryptions, macs});
  return absl::OkStatus();
}

}  // namespace curvet
