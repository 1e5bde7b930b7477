// The state of a protocol between its first call and its last, kept where any replica can find it.
// `kind` names the protocol, so that one protocol's flow cannot finish another.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "store/transaction.h"

namespace curvet::store {

class Store;

inline constexpr size_t kFlowIdSize = 16;

// Seals `state`, and returns the flow's ID: kFlowIdSize random bytes.
absl::StatusOr<std::string> StartFlow(Transaction& tx, std::string_view kind,
                                      std::string_view state, std::chrono::seconds lifetime);

// The state of a flow. Fails with NOT_FOUND (FLOW_NOT_FOUND) if it is unknown, expired or spent.
absl::StatusOr<Secret> ReadFlow(Transaction& tx, std::string_view kind, std::string_view id);

// Deletes a flow whose state has been read, or fails likewise. It stays spent even if the work then
// fails.
absl::Status SpendFlow(Transaction& tx, std::string_view kind, std::string_view id);

// Spends the flow and calls `finish` with its state, within the scope that `scope_of` finds in the
// state. That may not be Nothing(), or two calls could both spend the flow. `reads` is for
// Connection::ReadAhead.
absl::Status FinishFlow(
    Store& store, std::string_view kind, std::string_view id,
    absl::FunctionRef<Scope(std::string_view)> scope_of,
    absl::FunctionRef<absl::Status(Transaction&, std::string_view)> finish,
    absl::FunctionRef<void(Transaction&, std::string_view)> reads = [](Transaction&,
                                                                       std::string_view) {});

}  // namespace curvet::store
