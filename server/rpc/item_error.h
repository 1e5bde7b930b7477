#pragma once

#include <string>

#include "base/errors.h"
#include "curvet/v1/item_error.pb.h"
#include "rpc/refusal.h"

namespace curvet {

inline void SetItemError(v1::ItemError* error, const absl::Status& failure) {
  RefusedItems::Note(failure);
  const absl::Status status = ForCaller(failure);
  error->set_code(status.raw_code());
  error->set_reason(ReasonOf(status));
  error->set_message(std::string(status.message()));
  error->set_field(FieldOf(status));
}

}  // namespace curvet
