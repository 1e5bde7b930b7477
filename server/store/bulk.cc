#include "store/bulk.h"

#include <mutex>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/errors.h"

namespace curvet::store {

const char* Intern(std::string statement) {
  static std::mutex mutex;
  static std::set<std::string> statements;
  std::lock_guard lock(mutex);
  return statements.insert(std::move(statement)).first->c_str();
}

// Parts come in few sizes, since each size is a statement that the connection keeps.
absl::Status InParts(const Connection& sql, std::string_view before, std::string_view after,
                     Params fixed, Params values, size_t width,
                     absl::FunctionRef<absl::Status(const char* statement, Params)> run) {
  for (size_t size = sql.rows_per_statement() * width; !values.empty();
       values.remove_prefix(size)) {
    while (size > values.size()) size /= 4;
    std::string statement(before);
    std::vector<Param> params(fixed.begin(), fixed.end());
    for (size_t i = 0; i < size; i++) {
      params.push_back(values[i]);
      absl::StrAppend(&statement, i == 0 ? "($" : i % width == 0 ? "), ($" : ", $", params.size());
    }
    RETURN_IF_ERROR(run(Intern(statement.append(")").append(after)), params));
  }
  return absl::OkStatus();
}

}  // namespace curvet::store
