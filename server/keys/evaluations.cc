#include "keys/evaluations.h"

#include "base/errors.h"
#include "store/oprf_usage.h"

namespace curvet {

absl::Status Evaluations::Spend(store::Transaction& tx, std::string_view token_id,
                                int64_t count) const {
  ASSIGN_OR_RETURN(const auto stored, store::FindOprfUsage(tx, token_id));
  store::OprfUsage usage =
      stored.value_or(store::OprfUsage{0, tx.now() + absl::FromChrono(limits_.oprf_period)});
  usage.evaluations += count;
  if (usage.evaluations <= limits_.oprf_evaluations) {
    return store::SaveOprfUsage(tx, token_id, usage);
  }
  return WithRetryDelay(
      Error(absl::StatusCode::kResourceExhausted, "QUOTA_EXCEEDED",
            "the token has too few OPRF evaluations left (limit oprf_evaluations)"),
      absl::ToChronoSeconds(absl::Ceil(usage.expire_time - tx.now(), absl::Seconds(1))));
}

absl::StatusOr<Evaluation> Evaluations::Evaluate(const Caller& caller, const OprfQuery& query) {
  const auto& [name, version, items, blinded, info] = query;
  ASSIGN_OR_RETURN(const FoundKey found, keys_.Find(caller, name, version));
  const Algorithm& algorithm = *found.key->algorithm;
  const OprfScheme* scheme = algorithm.oprf_scheme();
  if (scheme == nullptr) return WrongPurpose(algorithm, "an OPRF");
  // Waiting would not help a query that is larger than the whole quota.
  RETURN_IF_ERROR(CheckLimit(blinded ? "blinded_elements" : "inputs", items.size(),
                             "oprf_evaluations", limits_.oprf_evaluations));
  RETURN_IF_ERROR(blinded ? scheme->CheckBlinded(items, info) : scheme->CheckInputs(items, info));
  RETURN_IF_ERROR(store_.Write(
      [&](store::Transaction& tx) { return Spend(tx, caller.id(), std::ssize(query.items)); }));

  const std::string_view private_key = found.version->private_key();
  ASSIGN_OR_RETURN(OprfResults results, blinded ? scheme->BlindEvaluate(private_key, items, info)
                                                : scheme->Evaluate(private_key, items, info));
  return Evaluation{std::move(results), found.version->number(), algorithm.name()};
}

}  // namespace curvet
