// The public keys of those that opt in, for anyone who checks what SignJwt made.
#include <ranges>

#include "absl/strings/str_join.h"
#include "base/percent.h"
#include "base/text.h"
#include "crypto/algorithms/key_files.h"
#include "keys/key_checks.h"
#include "keys/services.h"
#include "store/cache.h"

namespace curvet {
namespace {

constexpr std::string_view kJwksPrefix = "/jwks/";
constexpr size_t kCachedSets = 1000;

// The same for a key that is absent and one that has not opted in, and after the same work.
absl::Status NoJwks() {
  return Error(absl::StatusCode::kNotFound, "JWKS_NOT_FOUND",
               "no key of that name serves a JWKS; see `curvet key jwks`");
}

class KeySets {
 public:
  KeySets(store::Store& store, const KeySettings& settings)
      : store_(store), max_versions_(settings.verify_versions) {
    store.OnChange(rows::kKeyTopic,
                   [this](const store::Store::Notice& notice) { sets_.Forget(notice.subject); });
  }

  absl::StatusOr<HttpResponse> Get(const HttpRequest& request) {
    const std::string name = PercentDecoded(request.path.substr(kJwksPrefix.size()));
    if (!IsUtf8(name) || name.find('\0') != std::string::npos) return NoJwks();
    RETURN_IF_ERROR(store_.CachedNow().status());
    const auto load = [&] {
      return store_.ReadValue([&](store::Transaction& tx) { return Load(tx, name); });
    };
    ASSIGN_OR_RETURN(const auto set, sets_.Get(name, load));
    return HttpResponse{200, "application/json", *set, {{"cache-control", "max-age=60"}}};
  }

 private:
  // A key that may not be used has an empty set, so that verifiers drop it.
  absl::StatusOr<std::shared_ptr<const std::string>> Load(store::Transaction& tx,
                                                          const std::string& name) const {
    ASSIGN_OR_RETURN(const std::optional<rows::Key> key, rows::FindKey(tx, name));
    if (!key || !key->serves_jwks) return NoJwks();
    ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(key->algorithm));
    std::vector<rows::KeyVersion> versions;
    if (CheckUsable(*key, tx.epoch, "name").ok()) {
      ASSIGN_OR_RETURN(versions, rows::ReadKeyVersions(tx, *key, 0, key->latest_version));
    }
    std::vector<std::string> jwks;
    for (const rows::KeyVersion& version : std::views::reverse(versions)) {
      if (!version.enabled) continue;
      ASSIGN_OR_RETURN(jwks.emplace_back(),
                       WritePublicKey(*algorithm, version.public_key, PublicKeyFormat::kJwk,
                                      name + ":" + std::to_string(version.version)));
      if (jwks.size() >= max_versions_ && version.version <= key->current_version) break;
    }
    return std::make_shared<const std::string>("{\"keys\":[" + absl::StrJoin(jwks, ",") + "]}");
  }

  store::Store& store_;
  const uint32_t max_versions_;
  store::Cache<std::string> sets_{kCachedSets};
};

}  // namespace

void ServeJwks(Host& host, const KeySettings& settings) {
  auto& sets = host.Make<KeySets>(host.store(), settings);
  host.Route("GET", std::string(kJwksPrefix) + "*", kAnonymousPermission, kDocument,
             [&sets](const Caller&, const HttpRequest& request, std::string_view) {
               return sets.Get(request);
             });
}

}  // namespace curvet
