#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "store/transaction.h"

namespace curvet::store {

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

template <typename T>
absl::StatusOr<std::optional<T>> First(absl::StatusOr<std::vector<T>> values) {
  RETURN_IF_ERROR(values.status());
  if (values->empty()) return std::nullopt;
  return std::move(values->front());
}

}  // namespace curvet::store
