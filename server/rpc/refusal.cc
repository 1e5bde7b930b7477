#include "rpc/refusal.h"

#include "absl/strings/cord.h"

namespace curvet {
namespace {

constexpr char kTokenMark[] = "curvet/refused-token";
constexpr char kKeyMark[] = "curvet/refused-key";

thread_local RefusedItems* gathering = nullptr;

}  // namespace

absl::Status RefusedToToken(absl::Status status, std::string_view token_id) {
  if (!status.ok()) status.SetPayload(kTokenMark, absl::Cord(std::string(token_id)));
  return status;
}

absl::Status RefusedForKey(absl::Status status, std::string_view key) {
  if (!status.ok()) status.SetPayload(kKeyMark, absl::Cord(std::string(key)));
  return status;
}

std::string RefusedToken(const absl::Status& status) {
  return std::string(status.GetPayload(kTokenMark).value_or(absl::Cord()));
}

std::string RefusedKey(const absl::Status& status) {
  return std::string(status.GetPayload(kKeyMark).value_or(absl::Cord()));
}

RefusedItems::RefusedItems() { gathering = this; }

RefusedItems::~RefusedItems() { gathering = nullptr; }

void RefusedItems::Note(const absl::Status& failure) {
  if (gathering && absl::IsPermissionDenied(failure)) gathering->refusals.push_back(failure);
}

}  // namespace curvet
