#include "devices/counter_set.h"

#include "store/fields.h"

namespace curvet::devices {

CounterSet::CounterSet(std::string_view encoded) {
  for (store::FieldReader reader(encoded); !reader.done();) {
    const uint64_t first = reader.Int();
    ranges_[first] = reader.Int();
  }
}

bool CounterSet::Insert(uint64_t counter) {
  const auto above = ranges_.upper_bound(counter);
  const auto below = above == ranges_.begin() ? ranges_.end() : std::prev(above);
  if (below != ranges_.end() && counter <= below->second) return false;

  uint64_t last = counter;
  if (above != ranges_.end() && above->first - 1 == counter) {
    last = above->second;
    ranges_.erase(above);
  }
  const bool extends = below != ranges_.end() && below->second + 1 == counter;
  ranges_[extends ? below->first : counter] = last;
  return true;
}

std::string CounterSet::Encode() {
  while (ranges_.size() > kMaxRanges) {
    const auto second = std::next(ranges_.begin());
    ranges_.begin()->second = second->second;
    ranges_.erase(second);
  }
  std::string encoded;
  for (const auto& [first, last] : ranges_) {
    encoded += store::Encode({static_cast<int64_t>(first), static_cast<int64_t>(last)});
  }
  return encoded;
}

}  // namespace curvet::devices
