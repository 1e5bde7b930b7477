// What the handlers of listings share.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_strings.h"
#include "base/errors.h"

namespace curvet {

inline absl::Status BadPageToken() {
  return InvalidField("page_token", "is not from an earlier page");
}

struct Page {
  uint32_t size;
  std::string after;  // the position of the last item of the page before, or empty

  template <typename Request>
  static absl::StatusOr<uint32_t> SizeOf(const Request& request, uint32_t limit) {
    RETURN_IF_ERROR(CheckLimit("page_size", request.page_size(), "page_items", limit));
    return request.page_size() == 0 ? limit : request.page_size();
  }

  // `request` has the fields `page_size` and `page_token`.
  template <typename Request>
  static absl::StatusOr<Page> Of(const Request& request, uint32_t limit) {
    ASSIGN_OR_RETURN(const uint32_t wanted, SizeOf(request, limit));
    const std::optional<std::string> after = FromBase64Url(request.page_token());
    if (!after) return BadPageToken();
    return Page{wanted, *after};
  }

  // Takes up to size + 1 items, where the last only shows that another page follows. Drops that
  // one, and gives the `next_page_token`.
  template <typename Item, typename Position>
  std::string Cut(std::vector<Item>& items, Position position) const {
    if (items.size() <= size) return "";
    items.pop_back();
    return Base64Url(std::invoke(position, items.back()));
  }
};

}  // namespace curvet
