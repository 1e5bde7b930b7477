#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace curvet::devices {

// The counters of a device's accepted reports, as ranges. Past kMaxRanges the lowest gap is closed,
// so the set stays small and never forgets a counter, but a very late report is refused.
class CounterSet {
 public:
  static constexpr size_t kMaxRanges = 256;

  explicit CounterSet(std::string_view encoded = {});

  // Returns false if the counter is in the set already.
  bool Insert(uint64_t counter);

  // The first and last counter of each range, as the store's fields. Closes gaps first, which is
  // left until now so that the order within a batch does not matter.
  std::string Encode();

 private:
  std::map<uint64_t, uint64_t> ranges_;  // first to last, inclusive
};

}  // namespace curvet::devices
