// What devices have sent, until it expires or a backend trims it.
#pragma once

#include <atomic>

#include "devices/messages/rows.h"
#include "devices/rows.h"
#include "devices/settings.h"
#include "rpc/caller.h"
#include "store/store.h"

namespace curvet::devices {

struct Upload {
  uint64_t counter;  // the device's name for it
  bool is_report;
  std::string_view payload;
};

class Inbox {
 public:
  Inbox(store::Store& store, const DeviceSettings& settings) : store_(store), settings_(settings) {}

  // Fails with MESSAGE_ID_REUSED if it holds another message by that name.
  static absl::StatusOr<bool> Holds(store::Transaction& tx, const rows::Device& device,
                                    const Upload& upload);

  // A repeat succeeds, and is stored once. Fails as Holds does or with STORE_FULL, and then has
  // written nothing.
  absl::Status Add(store::Transaction& tx, const rows::Device& device, const Upload& upload) const;
  // The same, where Holds has said no in this transaction.
  absl::Status AddNew(store::Transaction& tx, const rows::Device& device,
                      const Upload& upload) const;

  struct Batch {
    std::vector<rows::InboxMessage> messages;
    std::string cursor;
    bool more = false;
  };
  absl::StatusOr<Batch> Read(std::string_view device_id, std::string_view cursor,
                             uint32_t most) const;

  // Returns how many it deleted.
  absl::StatusOr<int64_t> Trim(const Caller& caller, std::string_view cursor);

  // Finds out how much room there is. Call it before the first Add, and then every few seconds.
  absl::Status Measure();
  int64_t size() const { return size_; }

 private:
  store::Store& store_;
  const DeviceSettings settings_;
  // As last measured. Counting takes too long to do for each message.
  std::atomic<int64_t> size_ = 0;
  std::atomic<int64_t> full_at_total_ = 0;
};

}  // namespace curvet::devices
