#include "store/flows.h"

#include "base/errors.h"
#include "store/store.h"

namespace curvet::store {
namespace {

// Its expiry and its sealed state.
absl::StatusOr<std::pair<absl::Time, std::string>> FindFlow(Transaction& tx, std::string_view kind,
                                                            std::string_view id) {
  ASSIGN_OR_RETURN(auto flow, tx.sql.One("SELECT expire_time, sealed FROM flows "
                                         "WHERE id = $1 AND kind = $2 AND expire_time > $3",
                                         {Blob{id}, kind, tx.now()}, [](const Row& row) {
                                           return std::pair(row.Time(0), row.String(1));
                                         }));
  if (flow) return *std::move(flow);
  return Error(absl::StatusCode::kNotFound, "FLOW_NOT_FOUND",
               "the flow is unknown, expired or already finished; start again", "flow_id");
}

}  // namespace

absl::StatusOr<Secret> ReadFlow(Transaction& tx, std::string_view kind, std::string_view id) {
  ASSIGN_OR_RETURN(const auto flow, FindFlow(tx, kind, id));
  const auto& [expire_time, sealed] = flow;
  return tx.keyring.Unseal(sealed, {"flows", id, kind, expire_time, tx.epoch});
}

absl::StatusOr<std::string> StartFlow(Transaction& tx, std::string_view kind,
                                      std::string_view state, std::chrono::seconds lifetime) {
  std::string id = RandomBytes(kFlowIdSize);
  const absl::Time expire_time = tx.now() + absl::FromChrono(lifetime);
  RETURN_IF_ERROR(tx.Execute(
      Scope::Nothing(), "INSERT INTO flows (id, kind, expire_time, sealed) VALUES ($1, $2, $3, $4)",
      {Blob{id}, kind, expire_time,
       Blob{tx.keyring.Seal(state, {"flows", id, kind, expire_time, tx.epoch})}}));
  return id;
}

// In SQLite, two statements cost less than one with RETURNING.
absl::Status SpendFlow(Transaction& tx, std::string_view kind, std::string_view id) {
  RETURN_IF_ERROR(FindFlow(tx, kind, id).status());
  RETURN_IF_ERROR(tx.Execute(Scope::Nothing(), "DELETE FROM flows WHERE id = $1", {Blob{id}}));
  return tx.Keep();
}

absl::Status FinishFlow(Store& store, std::string_view kind, std::string_view id,
                        absl::FunctionRef<Scope(std::string_view)> scope_of,
                        absl::FunctionRef<absl::Status(Transaction&, std::string_view)> finish,
                        absl::FunctionRef<void(Transaction&, std::string_view)> reads) {
  Secret state;
  const auto find = [&](Transaction& tx) -> absl::StatusOr<Scope> {
    ASSIGN_OR_RETURN(state, ReadFlow(tx, kind, id));
    return scope_of(state);
  };
  return store.Write(find, [&](Transaction& tx) -> absl::Status {
    tx.sql.ReadAhead([&] { reads(tx, state); });
    RETURN_IF_ERROR(SpendFlow(tx, kind, id));
    return finish(tx, state);
  });
}

}  // namespace curvet::store
