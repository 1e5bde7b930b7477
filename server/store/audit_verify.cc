#include "store/audit_verify.h"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "base/errors.h"
#include "store/store.h"

namespace curvet::store {
namespace {

// With only their numbers and proofs.
absl::StatusOr<std::vector<AuditEntry>> ListProofs(Connection& sql, int64_t after, int64_t last) {
  return sql.All(
      "SELECT sequence, proof FROM audit WHERE sequence > $1 AND sequence <= $2 ORDER BY sequence",
      {after, last},
      [](const Row& row) { return AuditEntry{row.Int(0), kNever, {}, row.String(1)}; });
}

// A *claim* is a link that a server has vouched for: in a genuine entry, or in its memory.
class PageVerifier {
 public:
  PageVerifier(Connection& sql, const AuditChain& chain, const AuditCheck& check)
      : sql_(sql), chain_(chain), check_(check) {}

  absl::StatusOr<AuditVerdict> Run(const Link& remembered, absl::Time now) {
    verdict_.time = now;
    RETURN_IF_ERROR(ReadPage());
    OpenEntries();
    Claim(remembered);
    std::ranges::stable_sort(claims_, {}, &Link::sequence);
    const int64_t from =
        claims_.empty() ? at_.sequence : std::min(at_.sequence, claims_[0].sequence);
    ASSIGN_OR_RETURN(const std::vector<AuditEntry> before, ListProofs(sql_, from, at_.sequence));
    RETURN_IF_ERROR(FindCopies(before, from));
    Walk(from == at_.sequence ? at_ : from == start_.sequence ? start_ : claims_[0], before);

    const int64_t last = verdict_.cursor.at.sequence;
    const int64_t known =
        std::max(remembered.sequence, check_.checkpoint.value_or(Link()).sequence);
    if (verdict_.done && known > last) Report(AuditProblem::kCutOff, last + 1, known);
    std::ranges::stable_sort(verdict_.problems, {}, &AuditProblem::first);
    for (const AuditProblem& problem : verdict_.problems) {
      verdict_.cursor.damaged = std::max(verdict_.cursor.damaged, problem.last);
    }
    return std::move(verdict_);
  }

 private:
  absl::Status ReadPage() {
    ASSIGN_OR_RETURN(const std::optional<Link> start, chain_.ReadEnd(sql_, AuditChain::kStart));
    start_ = start.value_or(Link());
    verdict_.pruned = start_.sequence;
    if (check_.cursor && check_.cursor->at.sequence >= start_.sequence) {
      verdict_.cursor = *check_.cursor;
    } else {
      verdict_.cursor = {start_, start_.sequence};
      ASSIGN_OR_RETURN(const auto first, ListAudit(sql_, std::numeric_limits<int64_t>::min(), 1));
      if (!first.empty() && first[0].sequence <= start_.sequence) {
        Report(AuditProblem::kEdited, first[0].sequence, first[0].sequence);
      }
      RETURN_IF_ERROR(CheckRetention());
    }
    at_ = verdict_.cursor.at;
    ASSIGN_OR_RETURN(page_, ListAudit(sql_, at_.sequence, check_.page_size));
    verdict_.done = std::ssize(page_) < check_.page_size;
    return absl::OkStatus();
  }

  // A genuine start may be that of another branch of the log, such as one that a restore left, and
  // lie beyond entries that are not old. Retention passes only a checkpoint that is old itself.
  absl::Status CheckRetention() {
    constexpr absl::Duration kLongestWrite = absl::Minutes(1);  // An entry is dated at its start.
    if (!check_.checkpoint || check_.checkpoint->sequence >= start_.sequence)
      return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::optional<Link> horizon, chain_.ReadEnd(sql_, AuditChain::kHorizon));
    if (!horizon ||
        check_.checkpoint_time > absl::FromUnixMillis(horizon->sequence) + kLongestWrite) {
      Report(AuditProblem::kMissing, check_.checkpoint->sequence, start_.sequence);
    }
    return absl::OkStatus();
  }

  // It may end the page early, so that the page has one far link at most.
  void OpenEntries() {
    int64_t previous = at_.sequence;
    for (size_t i = 0; i < page_.size(); i++) {
      const AuditEntry& entry = page_[i];
      const int64_t number = entry.sequence;
      if (number <= previous) {  // SQLite lets an edit store a number of another type.
        Report(AuditProblem::kEdited, number, number);
        verdict_.done = true;
        return page_.resize(i);
      }
      const std::optional<Link> follows = chain_.Open(entry);
      if (follows && follows->sequence < at_.sequence - check_.look_back) {
        if (far_.value_or(follows->sequence) != follows->sequence) {
          verdict_.done = false;
          return page_.resize(i);
        }
        far_ = follows->sequence;
      }
      if (number > previous + 1) Report(AuditProblem::kMissing, previous + 1, number - 1);
      previous = number;
      if (!follows) {
        Report(AuditProblem::kEdited, number, number);
        continue;
      }
      genuine_.push_back(i);
      follows->sequence < number ? Claim(*follows) : Report(AuditProblem::kMoved, number, number);
      if (entry.change.action == AuditChain::kAdoption) verdict_.adoption = entry;
    }
  }

  void Claim(const Link& link) {
    if (link.sequence < std::max(start_.sequence, at_.sequence - check_.look_back)) return;
    if (claims_.empty() || claims_.back() != link) claims_.push_back(link);
  }

  // A copy follows the same link as its original, which stands soon after that link.
  absl::Status FindCopies(const std::vector<AuditEntry>& before, int64_t from) {
    std::unordered_set<std::string> nonces;
    for (const AuditEntry& entry : before) nonces.insert(AuditChain::NonceOf(entry));
    if (far_) {
      ASSIGN_OR_RETURN(const auto entries,
                       ListProofs(sql_, *far_, std::min(from, *far_ + check_.look_back)));
      for (const AuditEntry& entry : entries) nonces.insert(AuditChain::NonceOf(entry));
    }
    for (const size_t i : genuine_) {
      if (nonces.insert(AuditChain::NonceOf(page_[i])).second) continue;
      Report(AuditProblem::kCopied, page_[i].sequence, page_[i].sequence);
    }
    return absl::OkStatus();
  }

  // After a claim that does not fit, it goes on from that claim, so that later problems show too.
  void Walk(Link link, const std::vector<AuditEntry>& before) {
    const int64_t vouched_before = verdict_.cursor.vouched;
    int64_t since = std::min(link.sequence, vouched_before);
    auto claim = claims_.begin();
    const auto settle = [&](int64_t last) {
      for (; claim != claims_.end() && claim->sequence <= last; ++claim) {
        if (*claim != link) Mismatch(since, claim->sequence);
        link = *claim;
        since = claim->sequence;
      }
    };
    const auto step = [&](const AuditEntry& entry) {
      settle(entry.sequence - 1);
      link = chain_.Next(link, entry);
    };
    const auto compare_checkpoint = [&] {
      const std::optional<Link>& kept = check_.checkpoint;
      if (!kept || kept->sequence != link.sequence || *kept == link) return;
      Report(AuditProblem::kNotCheckpoint, link.sequence, link.sequence);
    };

    std::ranges::for_each(before, step);
    if (link != at_) Mismatch(vouched_before, at_.sequence);
    if (at_ == start_) compare_checkpoint();
    for (const AuditEntry& entry : page_) {
      step(entry);
      compare_checkpoint();
    }
    settle(link.sequence);
    verdict_.entries = std::ssize(page_);
    verdict_.cursor.at = page_.empty() ? at_ : link;
    verdict_.cursor.vouched = std::max(vouched_before, since);
  }

  // Something is wrong after the entry `since`. That is no news if it has been named already.
  void Mismatch(int64_t since, int64_t last) {
    since = std::min(since, last - 1);
    const auto explains = [&](const AuditProblem& problem) {
      return problem.last > since && problem.first <= last;
    };
    const bool named_before = verdict_.cursor.damaged > std::max<int64_t>(since, 0);
    if (named_before || std::ranges::any_of(verdict_.problems, explains)) return;
    Report(AuditProblem::kReordered, since + 1, last);
  }

  void Report(AuditProblem::Kind kind, int64_t first, int64_t last) {
    std::vector<AuditProblem>& problems = verdict_.problems;
    if (!problems.empty() && problems.back().kind == kind && first > problems.back().last &&
        first - 1 == problems.back().last) {
      problems.back().last = last;
    } else {
      problems.push_back({kind, first, last});
    }
  }

  Connection& sql_;
  const AuditChain& chain_;
  const AuditCheck& check_;
  Link start_;
  Link at_;  // before the page
  std::vector<AuditEntry> page_;
  std::vector<size_t> genuine_;  // places in `page_`
  std::vector<Link> claims_;
  std::optional<int64_t> far_;  // a link that is followed from beyond `look_back`
  AuditVerdict verdict_;
};

}  // namespace

absl::StatusOr<AuditVerdict> VerifyAudit(Store& store, const AuditCheck& check) {
  RETURN_IF_ERROR(store.Refresh());
  // Before the snapshot, which then holds all that this has seen.
  const Link remembered = store.audit_chain().reached();
  return store.ReadValue([&](Transaction& tx) {
    return PageVerifier(tx.sql, store.audit_chain(), check).Run(remembered, tx.now());
  });
}

}  // namespace curvet::store
