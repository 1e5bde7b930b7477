#include "store/audit_chain.h"

#include "base/errors.h"
#include "base/log.h"
#include "store/bulk.h"
#include "store/service_keys.h"

namespace curvet::store {
namespace {

constexpr std::string_view kAuditKeyPurpose = "audit";
constexpr int64_t kLinksAtATime = 1024;

// A proof is the number and the value of a link, the nonce, and the MAC.
constexpr size_t kNumberSize = 8;
constexpr size_t kNonceOffset = kNumberSize + Link::kSize;
constexpr size_t kMacOffset = kNonceOffset + kNumberSize;

std::string NumberToBytes(uint64_t number) {
  std::string bytes(kNumberSize, '\0');
  for (size_t i = kNumberSize; i-- > 0; number >>= 8) bytes[i] = static_cast<char>(number);
  return bytes;
}

int64_t NumberFromBytes(std::string_view bytes) { return FieldReader(Encode({bytes})).Int(); }

bool SameMac(std::string_view given, std::string_view expected) {
  return given.size() == expected.size() &&
         curvet_equal(given.data(), expected.data(), expected.size());
}

}  // namespace

AuditChain::AuditChain(std::string_view key)
    : next_nonce_(NumberFromBytes(RandomBytes(kNumberSize))) {
  curvet_hmac_sha256_init(&keyed_, In(key), key.size());
}

AuditChain::~AuditChain() { curvet_wipe(&keyed_, sizeof keyed_); }

absl::Status AuditChain::Begin(Connection& sql, Deployment& deployment) {
  Transaction tx(sql, deployment.keyring, deployment.epoch);
  ASSIGN_OR_RETURN(const ServiceKeys keys, ReadServiceKeys(tx, kAuditKeyPurpose));
  if (keys.empty()) {
    const Secret key = RandomSecret(CURVET_SHA256_SIZE);
    RETURN_IF_ERROR(InsertServiceKey(tx, kAuditKeyPurpose, 1, key));
    if (deployment.chained) {
      LogError("the audit chain's key is gone, so the entries until now will not verify");
    } else {
      RETURN_IF_ERROR(AuditChain(key).Adopt(sql));
    }
  }
  if (std::exchange(deployment.chained, true)) return absl::OkStatus();
  return SaveDeployment(sql, deployment);
}

absl::Status AuditChain::Adopt(Connection& sql) {
  ASSIGN_OR_RETURN(std::vector<AuditEntry> entries, ListAudit(sql, 0, kLinksAtATime));
  if (entries.empty()) return SaveHead(sql);
  const auto execute = [&](const char* statement, Params params) {
    return sql.Execute(statement, params);
  };
  reached_.sequence = entries[0].sequence - 1;
  RETURN_IF_ERROR(SaveEnd(kStart, reached_, execute));
  while (!entries.empty() && entries.back().sequence > reached_.sequence) {
    std::vector<Param> values;
    for (AuditEntry& entry : entries) {
      entry.proof = Prove(entry.change, entry.time, reached_);
      values.insert(values.end(), {entry.sequence, Blob{entry.proof}});
      reached_ = Next(reached_, entry);
    }
    RETURN_IF_ERROR(InParts(sql, "UPDATE audit SET proof = column2 FROM (VALUES ",
                            ") AS proofs WHERE sequence = column1 AND sequence BETWEEN $1 AND $2",
                            {entries[0].sequence, reached_.sequence}, values, 2, execute));
    ASSIGN_OR_RETURN(entries, ListAudit(sql, reached_.sequence, kLinksAtATime));
  }
  const Change adoption = {"curvetd", std::string(kAdoption), std::to_string(reached_.sequence),
                           "chained the entries up to this one, as they were"};
  RETURN_IF_ERROR(AppendAudit(sql, *this, {&adoption, 1}, sql.now()));
  RETURN_IF_ERROR(CatchUp(sql));
  return SaveHead(sql);
}

absl::StatusOr<std::shared_ptr<AuditChain>> AuditChain::Load(Connection& sql,
                                                             const Keyring& keyring) {
  Transaction tx(sql, keyring, 0);
  ASSIGN_OR_RETURN(const ServiceKeys keys, ReadServiceKeys(tx, kAuditKeyPurpose));
  if (keys.empty()) return absl::NotFoundError("the audit chain has no key");
  auto chain = std::make_shared<AuditChain>(keys.begin()->second);
  ASSIGN_OR_RETURN(const std::optional<Link> head, chain->ReadEnd(sql, kHead));
  ASSIGN_OR_RETURN(const int64_t last, LastAuditSequence(sql));
  // Without its head, the table may have lost its end. A link that fits nothing keeps that in
  // sight.
  chain->reached_ = head.value_or(Link{last, RandomBytes(Link::kSize)});
  RETURN_IF_ERROR(chain->CatchUp(sql));
  return chain;
}

// HMAC-SHA-256-128, as in RFC 4868.
std::string AuditChain::Mac(std::string_view encoded) const {
  curvet_hmac_sha256_state state = keyed_;
  curvet_hmac_sha256_update(&state, In(encoded), encoded.size());
  uint8_t mac[CURVET_SHA256_SIZE];
  curvet_hmac_sha256_final(mac, &state);
  return {mac, mac + Link::kSize};
}

Link AuditChain::reached() const {
  std::lock_guard lock(mutex_);
  return reached_;
}

std::pair<int64_t, absl::Time> AuditChain::last_read() const {
  std::lock_guard lock(mutex_);
  return last_read_;
}

// Writes take the lock too, so it is not held for the hashing. Two readers compute the same links.
void AuditChain::Follow(std::span<const AuditEntry> entries) {
  Link link = reached();
  for (const AuditEntry& entry : entries) {
    if (entry.sequence > link.sequence) link = Next(link, entry);
  }
  std::lock_guard lock(mutex_);
  if (link.sequence <= reached_.sequence) return;
  reached_ = std::move(link);
  last_read_ = {entries.back().sequence, entries.back().time};
}

absl::Status AuditChain::CatchUp(Connection& sql) {
  while (true) {
    const int64_t before = reached().sequence;
    ASSIGN_OR_RETURN(const auto entries, ListAudit(sql, before, kLinksAtATime));
    Follow(entries);
    if (std::ssize(entries) < kLinksAtATime || reached().sequence == before)
      return absl::OkStatus();
  }
}

Link AuditChain::Next(const Link& link, const AuditEntry& entry) const {
  return {entry.sequence, Mac(Encode({"link", link.value, entry.sequence, NonceOf(entry)}))};
}

std::string AuditChain::WithMac(std::string_view place, const Change& change,
                                absl::Time time) const {
  return std::string(place) + Mac(Encode({"entry", place, time, change.actor, change.action,
                                          change.subject, change.detail}));
}

std::string AuditChain::Prove(const Change& change, absl::Time time, const Link& follows) const {
  return WithMac(NumberToBytes(follows.sequence) + follows.value + NumberToBytes(next_nonce_++),
                 change, time);
}

std::string AuditChain::ProveAgain(const AuditEntry& entry) const {
  return WithMac(entry.proof.substr(0, kMacOffset), entry.change, entry.time);
}

std::optional<Link> AuditChain::Open(const AuditEntry& entry) const {
  if (!SameMac(entry.proof, ProveAgain(entry))) return std::nullopt;
  return Link{NumberFromBytes(entry.proof.substr(0, kNumberSize)),
              entry.proof.substr(kNumberSize, Link::kSize)};
}

std::string AuditChain::NonceOf(const AuditEntry& entry) {
  return entry.proof.substr(std::min(kNonceOffset, entry.proof.size()), kNumberSize);
}

absl::StatusOr<std::optional<Link>> AuditChain::ReadEnd(Connection& sql,
                                                        std::string_view name) const {
  std::optional<Link> end;
  RETURN_IF_ERROR(sql.Query(
      "SELECT sequence, link, mac FROM audit_ends WHERE name = $1", {name}, [&](const Row& row) {
        Link link{row.Int(0), row.String(1)};
        if (SameMac(row.String(2), Mac(Encode({name, link.sequence, link.value})))) end = link;
      }));
  return end;
}

absl::Status AuditChain::SaveEnd(
    std::string_view name, const Link& link,
    absl::FunctionRef<absl::Status(const char*, Params)> execute) const {
  return execute(
      "INSERT INTO audit_ends (name, sequence, link, mac) VALUES ($1, $2, $3, $4) ON CONFLICT "
      "(name) DO UPDATE SET sequence = $2, link = $3, mac = $4 WHERE audit_ends.sequence < $2",
      {name, link.sequence, Blob{link.value},
       Blob{Mac(Encode({name, link.sequence, link.value}))}});
}

// In commit order, so that no replica waits for the row while another works.
absl::Status AuditChain::SaveHead(Connection& sql) const {
  return SaveEnd(kHead, reached(), [&](const char* statement, Params params) {
    return sql.ExecuteInCommitOrder(statement, params);
  });
}

}  // namespace curvet::store
