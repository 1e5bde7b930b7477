#include "devices/messages/inbox.h"

#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "devices/fleet.h"
#include "store/stored_times.h"

namespace curvet::devices {
namespace {

using store::Transaction;

struct Cursor {
  int64_t origin = 0, epoch = 0;
  int64_t sequence = 0;  // the last that it has passed
  std::string device_id;

  // With a checksum, so that a mistyped one cannot pass over messages.
  std::string Text() const {
    const Secret fields = store::Encode({origin, epoch, sequence, device_id});
    return Base64Url(fields + store::Encode({Blake2b(fields).substr(0, 4)}));
  }

  static absl::StatusOr<Cursor> Parse(std::string_view text) {
    const std::string bytes = FromBase64Url(text).value_or("");
    store::FieldReader fields(bytes);
    Cursor cursor{fields.Int(), fields.Int(), fields.Int(), std::string(fields.Bytes())};
    if (cursor.Text() == text) return cursor;
    return InvalidField("cursor", "is not from an earlier response");
  }

  // A backup that is restored may hold messages that this one has passed over unread.
  bool IsStale(const Transaction& tx, const rows::InboxEnd& end) const {
    return sequence != 0 && (origin != end.origin || epoch != tx.epoch || sequence > end.sequence);
  }
};

absl::Status StoreFull(std::string_view message) {
  return Error(absl::StatusCode::kFailedPrecondition, "STORE_FULL", message);
}

std::string IdOf(const rows::Device& device, const Upload& upload) {
  return absl::StrCat(device.subject, ".", device.pairing, upload.is_report ? ".r" : ".",
                      upload.counter);
}

}  // namespace

absl::StatusOr<bool> Inbox::Holds(Transaction& tx, const rows::Device& device,
                                  const Upload& upload) {
  ASSIGN_OR_RETURN(const auto earlier, rows::FindInInbox(tx, IdOf(device, upload)));
  if (!earlier || earlier->payload == upload.payload) return earlier.has_value();
  return Error(absl::StatusCode::kAlreadyExists, "MESSAGE_ID_REUSED",
               "the device has sent another message under this ID");
}

absl::Status Inbox::Add(Transaction& tx, const rows::Device& device, const Upload& upload) const {
  ASSIGN_OR_RETURN(const bool is_repeat, Holds(tx, device, upload));
  return is_repeat ? absl::OkStatus() : AddNew(tx, device, upload);
}

absl::Status Inbox::AddNew(Transaction& tx, const rows::Device& device,
                           const Upload& upload) const {
  ASSIGN_OR_RETURN(const absl::Time latest, store::LatestPossibleTime(tx));
  const rows::InboxMessage message{IdOf(device, upload),
                                   device.id,
                                   upload.is_report,
                                   tx.now(),
                                   latest + absl::FromChrono(settings_.message_retention),
                                   Secret(upload.payload)};
  ASSIGN_OR_RETURN(const rows::InboxEnd end, rows::ReadInboxEnd(tx));
  if (end.total >= full_at_total_) return StoreFull("the server holds limits.stored_messages");
  ASSIGN_OR_RETURN(const bool added, rows::AddToInbox(tx, message, settings_.device_messages));
  return added ? absl::OkStatus() : StoreFull("the device has limits.device_messages stored");
}

absl::StatusOr<Inbox::Batch> Inbox::Read(std::string_view device_id, std::string_view cursor_text,
                                         uint32_t most) const {
  if (!device_id.empty()) RETURN_IF_ERROR(CheckId("device_id", device_id));
  Cursor from;
  if (!cursor_text.empty()) {
    ASSIGN_OR_RETURN(from, Cursor::Parse(cursor_text));
    if (from.device_id != device_id) return InvalidField("cursor", "is for another device_id");
  }
  return store_.ReadValue([&](Transaction& tx) -> absl::StatusOr<Batch> {
    ASSIGN_OR_RETURN(const rows::InboxEnd end, rows::ReadInboxEnd(tx));
    const int64_t after = from.IsStale(tx, end) ? 0 : from.sequence;
    Batch batch;
    if (after < end.sequence) {
      ASSIGN_OR_RETURN(batch.messages, rows::ListInbox(tx, device_id, after, int64_t{most} + 1));
    }
    if (batch.messages.empty() && cursor_text.empty() && !device_id.empty())
      RETURN_IF_ERROR(Require(tx, "device_id", device_id).status());
    batch.more = batch.messages.size() > most;
    if (batch.more) batch.messages.pop_back();
    const int64_t passed = batch.more ? batch.messages.back().sequence : end.sequence;
    batch.cursor = Cursor{end.origin, tx.epoch, passed, std::string(device_id)}.Text();
    return batch;
  });
}

absl::StatusOr<int64_t> Inbox::Trim(const Caller& caller, std::string_view cursor_text) {
  constexpr int64_t kAtATime = 2000;
  ASSIGN_OR_RETURN(const Cursor cursor, Cursor::Parse(cursor_text));
  const auto trim = [&](Transaction& tx) -> absl::StatusOr<int64_t> {
    ASSIGN_OR_RETURN(const rows::InboxEnd end, rows::ReadInboxEnd(tx));
    if (cursor.IsStale(tx, end)) {
      return Error(absl::StatusCode::kFailedPrecondition, "CURSOR_STALE",
                   "the cursor is from before a restore, or from another deployment; read the "
                   "messages again",
                   "cursor");
    }
    ASSIGN_OR_RETURN(const int64_t deleted,
                     rows::TrimInbox(tx, cursor.device_id, cursor.sequence, kAtATime));
    if (deleted != 0) {
      tx.Audit({std::string(caller.id()), "device.trim_messages", cursor.device_id,
                std::to_string(deleted)});
    }
    return deleted;
  };
  int64_t all = 0;
  for (int64_t deleted = kAtATime; deleted == kAtATime; all += deleted) {
    ASSIGN_OR_RETURN(deleted, store_.WriteValue(store::Scope::OldMessages(), trim));
  }
  full_at_total_ += all;
  return all;
}

absl::Status Inbox::Measure() {
  return store_.Read([&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(const int64_t size, rows::CountInbox(tx));
    ASSIGN_OR_RETURN(const rows::InboxEnd end, rows::ReadInboxEnd(tx));
    size_ = size;
    full_at_total_ = end.total + settings_.stored_messages - size;
    return absl::OkStatus();
  });
}

}  // namespace curvet::devices
