// What each feature's rows.cc is written with.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "store/bulk.h"
#include "store/fields.h"
#include "store/transaction.h"

namespace curvet::rows {

using store::Blob;
using store::CorruptRow;
using store::Encode;
using store::FieldReader;
using store::kNever;
using store::Param;
using store::Params;
using store::Row;
using store::Scope;
using store::Transaction;

// Something that a restore holds back, because it may have been revoked after the backup.
struct Held {
  std::string id;
  std::string description;
  bool suspect = false;  // held by a reset of the admin token
};

// The end of a query for those that have not expired. It takes the epoch, the ID to go on after, a
// limit and the time.
#define HELD_AND_LIVE \
  "epoch <> $1 AND id > $2 AND (expire_time IS NULL OR expire_time > $4) ORDER BY id LIMIT $3"

inline Held ParseHeld(const Row& row) { return {row.String(0), row.String(1)}; }

// Parses each row, and checks the tag in `tag_column` against `fields` of the result.
template <typename Parse, typename Describe, typename T = std::invoke_result_t<Parse, const Row&>>
absl::StatusOr<std::vector<T>> SelectTagged(Transaction& tx, const char* sql, Params params,
                                            int tag_column, Parse parse, Describe fields) {
  absl::Status tags;
  ASSIGN_OR_RETURN(std::vector<T> values, tx.sql.All(sql, params, [&](const Row& row) {
    T value = parse(row);
    tags.Update(tx.keyring.CheckTag(row.String(tag_column), fields(value)));
    return value;
  }));
  RETURN_IF_ERROR(tags);
  return values;
}

// Runs `select` on `query`, which ends in "IN", with each part of `keys`, and joins the results.
template <typename Select,
          typename Result = std::invoke_result_t<Select, Transaction&, const char*, Params>>
Result SelectIn(Transaction& tx, const std::string& query, Params fixed, Params keys,
                Select select) {
  typename Result::value_type all;
  RETURN_IF_ERROR(store::InParts(tx.sql, query + " (", ")", fixed, keys, 1,
                                 [&](const char* sql, Params params) -> absl::Status {
                                   ASSIGN_OR_RETURN(auto part, select(tx, sql, params));
                                   std::ranges::move(part, std::back_inserter(all));
                                   return absl::OkStatus();
                                 }));
  return all;
}

template <typename T>
absl::StatusOr<std::optional<T>> First(absl::StatusOr<std::vector<T>> values) {
  RETURN_IF_ERROR(values.status());
  if (values->empty()) return std::nullopt;
  return std::move(values->front());
}

}  // namespace curvet::rows
