#include "keys/oprf/evaluations.h"

#include "base/errors.h"
#include "base/turn.h"
#include "keys/oprf/rows.h"

namespace curvet {
namespace {

constexpr size_t kFewItems = 16;

struct Evaluating {
  using Scheme = OprfScheme;
  static constexpr std::string_view kName = "an OPRF";
  static const Scheme* Of(const Algorithm& algorithm) { return algorithm.oprf_scheme(); }
};

}  // namespace

absl::Status Evaluations::Spend(store::Transaction& tx, std::string_view token_id,
                                int64_t count) const {
  ASSIGN_OR_RETURN(const auto stored, rows::FindOprfUsage(tx, token_id));
  rows::OprfUsage usage =
      stored.value_or(rows::OprfUsage{0, tx.now() + absl::FromChrono(settings_.oprf_period)});
  usage.evaluations += count;
  if (usage.evaluations <= settings_.oprf_evaluations) {
    return rows::SaveOprfUsage(tx, token_id, usage);
  }
  return WithRetryDelay(
      Error(absl::StatusCode::kResourceExhausted, "QUOTA_EXCEEDED",
            "the token has too few OPRF evaluations left (limit oprf_evaluations)"),
      absl::ToChronoSeconds(absl::Ceil(usage.expire_time - tx.now(), absl::Seconds(1))));
}

absl::StatusOr<Evaluation> Evaluations::Evaluate(const Caller& caller, const OprfQuery& query) {
  const auto& [name, version, items, blinded, info] = query;
  ASSIGN_OR_RETURN(const auto key, keys_.Use<Evaluating>(caller, {name, version}));
  const OprfScheme& scheme = key.scheme();
  // Waiting would not help a query that is larger than the whole quota.
  RETURN_IF_ERROR(CheckLimit(blinded ? "blinded_elements" : "inputs", items.size(),
                             "oprf_evaluations", settings_.oprf_evaluations));
  if (items.size() > kFewItems) RETURN_IF_ERROR(BeforeLongWork());
  RETURN_IF_ERROR(blinded ? scheme.CheckBlinded(items, info) : scheme.CheckInputs(items, info));
  RETURN_IF_ERROR(store_.Write(store::Scope::Token(caller.id()), [&](store::Transaction& tx) {
    return Spend(tx, caller.id(), std::ssize(query.items));
  }));

  ASSIGN_OR_RETURN(
      OprfResults results,
      key.Apply(blinded ? &OprfScheme::BlindEvaluate : &OprfScheme::Evaluate, items, info));
  return Evaluation{std::move(results), key.version->number(), key.algorithm().name()};
}

}  // namespace curvet
