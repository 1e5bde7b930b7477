#include "keys/log/replicas.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "keys/log/reader.h"
#include "store/service_keys.h"

namespace curvet {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KnownLog, replica, start_time, unchained_until)

namespace {

constexpr std::string_view kLogKeyPurpose = "signing-log";
// Sealed beside the key, with each log's ID as its version.
constexpr std::string_view kKnownLogsPurpose = "signing-log-replicas";

std::string NameOfReplica(const store::Config& config) {
  char host[HOST_NAME_MAX + 1] = {};
  gethostname(host, HOST_NAME_MAX);
  std::error_code error;
  return absl::CHexEscape(
      absl::StrCat(host, ":", std::filesystem::canonical(config.data_dir, error).string()));
}

absl::StatusOr<KnownLogs> KnownLogsIn(store::Transaction& tx) {
  ASSIGN_OR_RETURN(const store::ServiceKeys rows, store::ReadServiceKeys(tx, kKnownLogsPurpose));
  KnownLogs logs;
  for (const auto& [id, text] : rows) {
    logs[absl::StrFormat("%08x", id)] = nlohmann::json::parse(text).get<KnownLog>();
  }
  return logs;
}

// Nothing unless an earlier release began the file. Its clock may have been ahead.
std::optional<std::string> LatestTimeIn(const std::filesystem::path& path) {
  absl::StatusOr<LogReader> reader = LogReader::Open(path);
  if (!reader.ok()) return std::nullopt;
  std::string latest;
  if (store::SizeOfFile(path) == 0) return latest;
  while (const std::optional<std::string_view> line = reader->Next()) {
    if (latest.empty() && ChainLink::Of(*line)) return std::nullopt;
    if (TimeOfLine(*line) > latest && line->ends_with('}')) latest = TimeOfLine(*line);
  }
  return absl::CHexEscape(latest);
}

}  // namespace

absl::StatusOr<LogKeys> LoadLogKeys(store::Store& store) {
  ASSIGN_OR_RETURN(const store::ServiceKeys keys, store::LoadServiceKeys(store, kLogKeyPurpose, [] {
                     return RandomSecret(CURVET_SHA256_SIZE);
                   }));
  return LogKeys(keys.begin()->second);
}

absl::StatusOr<KnownLogs> ReadKnownLogs(store::Store& store) {
  return store.ReadValue(KnownLogsIn);
}

absl::Status IntroduceLog(store::Store& store, const std::string& id) {
  ASSIGN_OR_RETURN(const KnownLogs known, ReadKnownLogs(store));
  const auto own = known.find(id);
  if (own != known.end() && WasKeptHere(store.config(), own->second)) return absl::OkStatus();
  // Only a replica's first log takes over lines. Otherwise, whoever strips the chain from them
  // could have them taken over by deleting signing.chain.
  const bool is_first = own == known.end() && std::ranges::none_of(known, [&](const auto& log) {
                          return WasKeptHere(store.config(), log.second);
                        });
  const std::optional<std::string> latest =
      is_first ? LatestTimeIn(store::SigningLogPath(store.config())) : std::nullopt;
  return store.Write(store::Scope::Everything(), [&](store::Transaction& tx) -> absl::Status {
    const std::string now = LogTime(tx.now());
    KnownLog log =
        own != known.end() ? own->second : KnownLog{"", now, latest ? std::max(*latest, now) : ""};
    log.replica = NameOfReplica(store.config());
    const int64_t version = std::stoll(id, nullptr, 16);
    RETURN_IF_ERROR(store::DeleteServiceKey(tx, kKnownLogsPurpose, version));
    return store::InsertServiceKey(tx, kKnownLogsPurpose, version, nlohmann::json(log).dump());
  });
}

bool WasKeptHere(const store::Config& config, const KnownLog& log) {
  return config.database.empty() || log.replica == NameOfReplica(config);
}

}  // namespace curvet
