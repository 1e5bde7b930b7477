#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/hex_or_base64.h"
#include "base/log.h"
#include "crypto/algorithms/algorithm.h"
#include "crypto/algorithms/sha2.h"
#include "crypto/algorithms/signature_forms.h"
#include "curvet/v1/key_use.pb.h"
#include "keys/log/walk.h"
#include "keys/rows.h"
#include "keys/services.h"
#include "rpc/paging.h"
#include "rpc/timestamp.h"

namespace curvet {
namespace {

// The field of a line that has the hash, and the operation that it stands for.
constexpr std::pair<const char*, const char*> kOperations[] = {{"signature_sha256", "sign"},
                                                               {"encrypted_sha256", "encrypt"},
                                                               {"decrypted_sha256", "decrypt"},
                                                               {"mac_sha256", "mac"},
                                                               {"peer_public_key_sha256", "agree"}};

void SetLogTime(google::protobuf::Timestamp* timestamp, const std::string& text) {
  absl::Time time;
  const bool is_time = absl::ParseTime("%E4Y-%m-%dT%H:%M:%E3SZ", text, &time, nullptr);
  if (is_time && time >= absl::UnixEpoch() && time != absl::InfiniteFuture()) {
    SetTimestamp(timestamp, time);
  }
}

absl::StatusOr<std::string> BoundOf(const google::protobuf::Timestamp& time, const char* field) {
  constexpr int64_t kLastSecond = 253'402'300'799;
  if (time.seconds() < 0 || time.seconds() >= kLastSecond) {
    return InvalidField(field, "must be in the years 1970 to 9999");
  }
  // Up to the next millisecond, which is all that lines have.
  return LogTime(absl::FromUnixSeconds(time.seconds()) +
                 absl::Ceil(absl::Nanoseconds(time.nanos()), absl::Milliseconds(1)));
}

// `digest` plus or minus P-256's order, which has the same signatures, if that fits in 32 bytes.
// Whoever chooses the message can find such a digest in 2^32 tries. On our other curves nobody can.
std::optional<std::string> TwinOnP256(std::string digest) {
  const std::string order =
      *DecodeHex("ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551");
  const int sign = digest < order ? 1 : -1;
  int carry = 0;
  for (size_t i = order.size(); i-- > 0; carry >>= 8) {
    carry += static_cast<uint8_t>(digest[i]) + sign * static_cast<uint8_t>(order[i]);
    digest[i] = static_cast<char>(carry);
  }
  return carry == 0 ? std::optional(digest) : std::nullopt;
}

// What the lines of a token have, or those of all the tokens of a role.
absl::StatusOr<std::string> ActorText(const std::string& actor) {
  if (actor.starts_with("role-")) {
    return InvalidField("actor", "is a role's ID; give workload:ROLE, with the role's name");
  }
  // Only a workload's subject is free text.
  const size_t role_end =
      actor.starts_with("workload:") ? actor.find(':', actor.find(':') + 1) : std::string::npos;
  const std::string name = actor.substr(0, role_end);
  if (name == "workload:" || std::ranges::any_of(actor, absl::ascii_iscntrl) ||
      !std::ranges::all_of(name, absl::ascii_isgraph)) {
    return InvalidField("actor",
                        "is no token's ID: it lacks a role, or has a space, a line's end or "
                        "another stray character");
  }
  const std::string_view subject = std::string_view(actor).substr(name.size());
  if (!actor.starts_with("workload:") || !(subject.size() <= 1 || subject == ":*")) {
    return R"("actor":)" + JsonString(actor) + ",";
  }
  std::string start = R"("actor":)" + JsonString(name + ":");
  start.pop_back();  // the closing quote
  return start;
}

// Tests a line's text, so that only those that pass are parsed. A quote within a name is escaped,
// so no name can pass for a field.
class UseFilter {
 public:
  static absl::StatusOr<UseFilter> Of(const v1::ListKeyUsesRequest& request, const LogKeys& keys,
                                      const std::optional<rows::Key>& key) {
    UseFilter filter;
    filter.key_ = R"(,"key":)" + JsonString(request.key()) + ",";
    if (!request.actor().empty()) {
      ASSIGN_OR_RETURN(filter.actor_, ActorText(request.actor()));
    }
    ASSIGN_OR_RETURN(filter.start_, BoundOf(request.start_time(), "start_time"));
    if (request.has_end_time()) {
      ASSIGN_OR_RETURN(filter.end_, BoundOf(request.end_time(), "end_time"));
      if (filter.end_ <= filter.start_) return InvalidField("end_time", "must be after start_time");
    }
    RETURN_IF_ERROR(filter.AddMessages(request, keys));
    bool may_encrypt = true;
    // An earlier key of the same name may have had any algorithm.
    if (key && (filter.end_.empty() || filter.end_ > LogTime(key->create_time))) {
      ASSIGN_OR_RETURN(const Algorithm* algorithm, FindAlgorithm(key->algorithm));
      may_encrypt = algorithm->encryption_scheme() != nullptr;
      if (!filter.messages_.empty() && algorithm->signature_scheme() == nullptr) {
        return WrongPurpose(*algorithm,
                            "signing, and only what is signed is recorded by its digest");
      }
    }
    if (request.signature().empty()) return filter;
    ASSIGN_OR_RETURN(const auto forms,
                     FormsOfSignature(request.signature(), may_encrypt, "signature"));
    for (const std::string& form : forms) {
      filter.hashes_.insert(absl::BytesToHexString(Sha2Of({form}, CURVET_SHA256_SIZE)));
    }
    return filter;
  }

  bool Passes(std::string_view line) const {
    const std::string_view time = TimeOfLine(line);
    return line.find(key_) != std::string_view::npos &&
           line.find(actor_) != std::string_view::npos && time >= start_ &&
           (end_.empty() || time < end_) && Has(line, R"("message_hmac":")", messages_) &&
           Has(line, R"(_sha256":")", hashes_);
  }

  const std::string& start() const { return start_; }

 private:
  using Values = std::set<std::string, std::less<>>;

  static bool Has(std::string_view line, std::string_view field, const Values& values) {
    if (values.empty()) return true;
    const size_t at = line.rfind(field);
    return at != std::string_view::npos &&
           values.contains(line.substr(at + field.size(), values.begin()->size()));
  }

  absl::Status AddMessages(const v1::ListKeyUsesRequest& request, const LogKeys& keys) {
    constexpr int kMostDigests = 16;
    constexpr size_t kShortestDigest = 20;
    const auto add = [&](std::string_view digest, bool of_claims) {
      const auto mac = keys.MessageMac(request.key(), digest, of_claims);
      messages_.emplace(mac.data(), mac.size());
    };
    if (request.message_digests_size() > kMostDigests) {
      return InvalidField("message_digests", "may have at most 16 items");
    }
    for (const std::string& digest : request.message_digests()) {
      if (digest.size() < kShortestDigest || digest.size() > CURVET_SHA512_SIZE) {
        return InvalidField("message_digests", "must each have 20 to 64 bytes");
      }
      // As ECDSA reads it, and so as PKCS #11 sends it: cut or padded to the curve's size.
      const auto fitted = [&](size_t size) {
        return std::string(size - std::min(size, digest.size()), '\0') + digest.substr(0, size);
      };
      add(fitted(CURVET_SHA256_SIZE), false);
      add(fitted(CURVET_SHA384_SIZE), false);
      if (const auto twin = TwinOnP256(fitted(CURVET_SHA256_SIZE))) add(*twin, false);
    }
    if (request.claims_sha256().empty()) return absl::OkStatus();
    RETURN_IF_ERROR(CheckSize("claims_sha256", request.claims_sha256(), CURVET_SHA256_SIZE));
    add(request.claims_sha256(), true);
    return absl::OkStatus();
  }

  std::string key_, actor_, start_, end_;
  Values messages_, hashes_;
};

// A line that is not authentic may hold anything.
v1::LoggedUse UseIn(std::string_view line, const ChainLink* link) {
  const auto flat = [](int depth, auto, auto&) { return depth <= 1; };
  const nlohmann::json fields = nlohmann::json::parse(line, flat, /*allow_exceptions=*/false);
  const auto text = [&](const char* name) {
    constexpr size_t kLongestField = 2048;
    const auto field = fields.find(name);
    const std::string value = field != fields.end() && field->is_string() ? *field : "";
    return value.size() <= kLongestField ? value : "";
  };
  v1::LoggedUse use;
  SetLogTime(use.mutable_time(), text("time"));
  use.set_actor(text("actor"));
  use.set_address(text("address"));
  const auto version = fields.find("key_version");
  if (version != fields.end() && version->is_number_unsigned()) use.set_key_version(*version);
  for (const auto& [field, operation] : kOperations) {
    if (!fields.contains(field)) continue;
    use.set_operation(operation);
    use.set_sha256(text(field));
  }
  if (link != nullptr) {
    use.set_log(std::string(link->log));
    use.set_entry(link->entry);
  }
  return use;
}

template <class Response>
void AddSummaries(Response& response, KnownLogs known, const WalkState& state) {
  for (const auto& [id, chain] : state.chains) known.try_emplace(id);  // A restore can forget one.
  for (const auto& [id, log] : known) {
    v1::SigningLogSummary* summary = response.add_logs();
    summary->set_log(id);
    summary->set_replica(log.replica);
    SetLogTime(summary->mutable_start_time(), log.start_time);
    summary->set_seen(id == state.log);
    if (state.chains.contains(id)) summary->set_entries(state.chains.at(id).entries);
  }
}

std::string UnreadFile(const std::string& name) {
  return name + " was not read: it has no whole line, or is neither plain text nor gzip";
}

std::string DeletedEntries(const ChainRecord& record) {
  return absl::StrCat("retention has deleted log ", record.log, " up to entry ",
                      record.deleted_through, ", of ", record.deleted_time);
}

class KeyUseService {
 public:
  KeyUseService(store::Store& store, SigningLog& log, const Limits& limits)
      : store_(store), log_(log), limits_(limits) {}

  void Register(Host& host) {
    host.Rpc("KeyUseService/ListKeyUses", kBatch, this, &KeyUseService::ListKeyUses);
    host.Rpc("KeyUseService/VerifySigningLog", kBatch, this, &KeyUseService::VerifySigningLog);
  }

 private:
  absl::StatusOr<v1::ListKeyUsesResponse> ListKeyUses(const Caller& caller,
                                                      const v1::ListKeyUsesRequest& request) {
    if (request.key().empty()) return InvalidField("key", "is required");
    RETURN_IF_ERROR(CheckLimit("key", request.key().size(), "name_bytes", limits_.name_bytes));
    RETURN_IF_ERROR(caller.CheckKeyAccess(request.key()));
    ASSIGN_OR_RETURN(const uint32_t page_size, Page::SizeOf(request, limits_.page_items));
    ASSIGN_OR_RETURN(
        const std::optional<rows::Key> key,
        store_.ReadValue([&](store::Transaction& tx) { return rows::FindKey(tx, request.key()); }));
    ASSIGN_OR_RETURN(const UseFilter filter, UseFilter::Of(request, log_.keys(), key));
    ASSIGN_OR_RETURN(const KnownLogs known, ReadKnownLogs(store_));
    ASSIGN_OR_RETURN(LogWalk walk, LogWalk::Open(log_, known, request.page_token()));

    v1::ListKeyUsesResponse response;
    const auto collect = [&](std::string_view line, const ChainLink* link) {
      if (filter.Passes(line)) *response.add_uses() = UseIn(line, link);
      return std::cmp_less(response.uses_size(), page_size);
    };
    ASSIGN_OR_RETURN(*response.mutable_next_page_token(), walk.ReadPage(collect));
    if (!response.next_page_token().empty()) return response;

    AddSummaries(response, known, walk.state());
    AddBlindSpots(response, walk, filter.start());
    if (const auto& digests = request.message_digests();
        !digests.empty() && std::ranges::none_of(digests, [](auto& each) {
          return each.size() == CURVET_SHA256_SIZE;
        })) {
      response.add_blind_spots("a message that was sent whole is found only by its SHA-256");
    }
    if (const auto own = known.find(log_.id());
        own != known.end() && !WasKeptHere(store_.config(), own->second)) {
      response.add_blind_spots(own->second.replica + " has started with a copy of this log");
    }
    response.set_key_exists(key.has_value());
    const std::string chained_since = ChainedSince(known, key);
    if (filter.start() <= chained_since) {
      response.add_blind_spots("an earlier release kept the log until " + chained_since +
                               ": its lines cannot be found by message, and any may be gone");
    }
    response.set_complete(response.blind_spots().empty() &&
                          std::ranges::all_of(response.logs(), &v1::SigningLogSummary::seen));
    return response;
  }

  void AddBlindSpots(v1::ListKeyUsesResponse& response, const LogWalk& walk,
                     const std::string& since) const {
    const WalkState& state = walk.state();
    if (!state.problems.empty()) {
      response.add_blind_spots("the log fails its check: " + state.problems.front());
    }
    if (std::string missing = walk.MissingStart(state.log); !missing.empty()) {
      response.add_blind_spots(std::move(missing));
    }
    if (const ChainRecord record = log_.record(); since <= record.deleted_time) {
      response.add_blind_spots(DeletedEntries(record));
    }
    if (!state.uncompared.empty()) {
      response.add_blind_spots(
          state.uncompared +
          " repeats entries of another file, and may differ from them; remove it if it is a copy");
    }
    for (const std::string& name : state.unread) response.add_blind_spots(UnreadFile(name));
  }

  // Until when the key may have been used without a chain; "" if it never was. A deployment that
  // was restored to a new directory has no earlier lines to show for that, only the key's age.
  static std::string ChainedSince(const KnownLogs& known, const std::optional<rows::Key>& key) {
    std::string since, first_start;
    for (const auto& [id, log] : known) {
      since = std::max(since, log.unchained_until);
      if (first_start.empty() || log.start_time < first_start) first_start = log.start_time;
    }
    return key && LogTime(key->create_time) < first_start ? std::max(since, first_start) : since;
  }

  absl::StatusOr<v1::VerifySigningLogResponse> VerifySigningLog(
      const Caller&, const v1::VerifySigningLogRequest& request) {
    RETURN_IF_ERROR(
        CheckLimit("checkpoints", request.checkpoints_size(), "batch_items", limits_.batch_items));
    Checkpoints kept;
    for (const v1::SigningLogCheckpoint& each : request.checkpoints()) {
      if (each.log().size() != kLogIdDigits || each.mac().size() != kLogMacDigits ||
          !kept.emplace(each.log(), each).second) {
        return InvalidField("checkpoints", "must be as an earlier report gave them");
      }
    }
    ASSIGN_OR_RETURN(const KnownLogs known, ReadKnownLogs(store_));
    ASSIGN_OR_RETURN(LogWalk walk, LogWalk::Open(log_, known, request.page_token()));

    const auto compare = [&](std::string_view, const ChainLink* link) {
      const auto found = link != nullptr ? kept.find(link->log) : kept.end();
      if (found != kept.end() && found->second.entry() == link->entry &&
          found->second.mac() != link->mac) {
        walk.AddProblem(absl::StrCat("entry ", link->entry,
                                     " is not the checkpoint's: the end of log ", found->first,
                                     " was cut off, and written again"));
      }
      return true;
    };
    v1::VerifySigningLogResponse response;
    ASSIGN_OR_RETURN(*response.mutable_next_page_token(), walk.ReadPage(compare));
    if (!response.next_page_token().empty()) return response;
    FindCutEnds(walk, known, kept);
    *response.mutable_report() = ReportOn(walk, known, std::move(kept), request.archives_moved());
    return response;
  }

  using Checkpoints = std::map<std::string, v1::SigningLogCheckpoint, std::less<>>;

  // A log that the database does not know is nobody else's.
  bool ShouldBeHere(const KnownLogs& known, const std::string& log) const {
    return log == log_.id() || !known.contains(log) || WasKeptHere(store_.config(), known.at(log));
  }

  static bool WasRead(const WalkState& state, const std::string& log) {
    return log == state.log || state.chains.contains(log);
  }

  void FindCutEnds(LogWalk& walk, const KnownLogs& known, const Checkpoints& kept) const {
    const WalkState& state = walk.state();
    for (const auto& [log, checkpoint] : kept) {
      if (!WasRead(state, log)) continue;
      const uint64_t end = log == state.log ? state.end : state.chains.at(log).highest;
      if (end >= checkpoint.entry() || !ShouldBeHere(known, log)) continue;
      walk.AddProblem(absl::StrCat("log ", log, " was cut off: it has ", end,
                                   " entries, and the checkpoint has ", checkpoint.entry()));
    }
  }

  v1::SigningLogReport ReportOn(LogWalk& walk, KnownLogs known, Checkpoints kept,
                                bool archives_moved) const {
    const WalkState& state = walk.state();
    v1::SigningLogReport report;
    for (const auto& [log, chain] : state.chains) {
      const std::string missing = walk.MissingStart(log);
      if (missing.empty()) continue;
      if (archives_moved || !ShouldBeHere(known, log)) {
        report.add_notes(missing);
      } else {
        walk.AddProblem(missing + ", and retention did not delete them");
      }
    }
    if (const ChainRecord record = log_.record(); record.deleted_through != 0) {
      report.add_notes(DeletedEntries(record));
    }
    if (state.unchained_lines != 0) {
      report.add_notes(absl::StrCat("lines of an earlier release, which cannot be checked: ",
                                    state.unchained_lines));
    }
    if (state.torn_lines != 0) {
      report.add_notes(absl::StrCat("lines torn by a crash or a full disk: ", state.torn_lines));
    }
    for (const std::string& name : state.unread) report.add_notes(UnreadFile(name));
    for (const std::string& problem : state.problems) report.add_problems(problem);
    report.set_valid(state.problems.empty());
    if (report.valid()) {
      v1::SigningLogCheckpoint& own = kept[state.log];
      own.set_log(state.log);
      own.set_entry(state.end);
      own.set_mac(state.end_mac);
    }
    for (const auto& [log, checkpoint] : kept) {
      *report.add_checkpoints() = checkpoint;
      if (WasRead(state, log) || !ShouldBeHere(known, log)) continue;
      report.set_valid(false);
      report.add_notes(absl::StrCat("the checkpoint has entry ", checkpoint.entry(), " of log ",
                                    log, ", whose files are not here"));
      known.try_emplace(log);
    }
    AddSummaries(report, std::move(known), state);
    return report;
  }

  store::Store& store_;
  SigningLog& log_;
  const Limits limits_;
};

}  // namespace

void ServeKeyUses(Host& host, SigningLog& log) {
  host.Make<KeyUseService>(host.store(), log, host.limits()).Register(host);
}

}  // namespace curvet
