#include "access/api_tokens.h"
#include "base/label.h"
#include "curvet/device_wire.h"
#include "curvet/v1/message.pb.h"
#include "devices/fleet.h"
#include "devices/messages/inbox.h"
#include "devices/module.h"
#include "rpc/duration.h"
#include "rpc/item_error.h"
#include "rpc/paging.h"
#include "rpc/timestamp.h"
#include "store/requests.h"
#include "store/stored_times.h"

namespace curvet {
namespace {

class MessageService {
 public:
  MessageService(Host& host, devices::Inbox& inbox, const DeviceSettings& settings)
      : store_(host.store()), inbox_(inbox), settings_(settings), limits_(host.limits()) {}

  void Register(Host& host) {
    const auto add = [&](const char* name, Policy policy, auto handler) {
      host.Rpc(std::string("MessageService/") + name, policy, this, handler);
    };
    add("ReadMessages", kWaitsForDisk,
        &MessageService::Read<v1::ReadMessagesRequest, v1::ReadMessagesResponse>);
    add("WatchMessages", kWaitsForDisk,
        &MessageService::Read<v1::WatchMessagesRequest, v1::WatchMessagesResponse>);
    host.Follow<v1::WatchMessagesRequest, v1::WatchMessagesResponse>(
        [](auto& request, const auto& response) {
          request.set_cursor(response.cursor());
          return !response.messages().empty();
        });
    add("TrimMessages", kSlow, &MessageService::Trim);
    add("SendMessage", kWaitsForDisk, &MessageService::Send);
    add("SendMessageStream", kWaitsForDisk, &MessageService::SendInStream);
    add("ListMailbox", kWaitsForDisk, &MessageService::ListMailbox);
    add("CancelMessage", kUrgent, &MessageService::Cancel);
  }

 private:
  using Transaction = store::Transaction;

  template <class Request, class Response>
  absl::StatusOr<Response> Read(const Caller&, const Request& request) {
    ASSIGN_OR_RETURN(const uint32_t size, Page::SizeOf(request, limits_.page_items));
    ASSIGN_OR_RETURN(const auto batch, inbox_.Read(request.device_id(), request.cursor(), size));
    Response response;
    for (const rows::InboxMessage& message : batch.messages) {
      v1::DeviceMessage* out = response.add_messages();
      out->set_id(message.id);
      out->set_device_id(message.device_id);
      out->set_payload(std::string(message.payload));
      out->set_is_report(message.is_report);
      SetTimestamp(out->mutable_receive_time(), message.receive_time);
      if (message.expire_time != store::kNever)
        SetTimestamp(out->mutable_expire_time(), message.expire_time);
    }
    response.set_cursor(batch.cursor);
    if constexpr (requires { response.more(); }) response.set_more(batch.more);
    return response;
  }

  absl::StatusOr<v1::TrimMessagesResponse> Trim(const Caller& caller,
                                                const v1::TrimMessagesRequest& request) {
    ASSIGN_OR_RETURN(const int64_t deleted, inbox_.Trim(caller, request.cursor()));
    v1::TrimMessagesResponse response;
    response.set_deleted(deleted);
    return response;
  }

  absl::StatusOr<absl::Duration> LifetimeOf(const v1::SendMessageRequest& request) const {
    const absl::Duration longest = absl::FromChrono(settings_.mailbox_lifetime);
    if (!request.has_lifetime()) return longest;
    ASSIGN_OR_RETURN(const absl::Duration asked, ReadDuration("lifetime", request.lifetime()));
    if (asked > longest) return InvalidField("lifetime", "is over limits.mailbox_lifetime");
    return asked;
  }

  absl::StatusOr<rows::MailboxMessage> Post(Transaction& tx, const Caller& caller,
                                            const v1::SendMessageRequest& request,
                                            absl::Duration lifetime) const {
    RETURN_IF_ERROR(RereadCaller(tx, caller).status());
    ASSIGN_OR_RETURN(rows::Device device, devices::Require(tx, "device_id", request.device_id()));
    if (device.revoke_time != store::kNever) return devices::CheckAllowed(tx, device);
    ASSIGN_OR_RETURN(const int64_t waiting, rows::CountMailbox(tx, device.id));
    if (waiting >= settings_.mailbox_messages) {
      return Error(absl::StatusCode::kFailedPrecondition, "MAILBOX_FULL",
                   "the device has limits.mailbox_messages waiting", "device_id");
    }
    // The clock keeps an ID from coming again after a restore, which the device would take for a
    // repeat.
    device.last_mailbox_id = std::max(device.last_mailbox_id + 1, absl::ToUnixMicros(tx.now()));
    // Whoever gives a lifetime would rather lose the message than have it come late.
    ASSIGN_OR_RETURN(const absl::Time start,
                     request.has_lifetime() ? tx.now() : store::LatestPossibleTime(tx));
    // A pending device that never logs in is forgotten, with its mailbox.
    const absl::Time expiry = std::min(start + lifetime, device.expire_time);
    rows::MailboxMessage message{device.id, device.last_mailbox_id,   MakerId(caller), tx.now(),
                                 expiry,    Secret(request.payload())};
    RETURN_IF_ERROR(rows::SaveDevices(tx, {&device, 1}));
    RETURN_IF_ERROR(rows::AddToMailbox(tx, message));
    return message;
  }

  absl::StatusOr<v1::SendMessageResponse> Send(const Caller& caller,
                                               const v1::SendMessageRequest& request) {
    if (request.payload().empty() || request.payload().size() > CURVET_WIRE_MAX_DATA_SIZE)
      return InvalidField("payload", "must be 1 to 512 bytes");
    RETURN_IF_ERROR(CheckLabel("request_id", request.request_id(), limits_.name_bytes));
    ASSIGN_OR_RETURN(const absl::Duration lifetime, LifetimeOf(request));
    const Secret content = store::Encode(
        {"message", request.device_id(), request.payload(), request.lifetime().seconds()});
    const store::Request once{caller.id(), request.request_id(), content,
                              store_.config().request_id_lifetime};
    store::Scope scope = store::Scope::Device(request.device_id());
    if (!once.id.empty()) scope = scope + store::Scope::Request(once.id);
    const auto send = [&](Transaction& tx) {
      return store::RunOnce(tx, once, [&]() -> absl::StatusOr<Secret> {
        ASSIGN_OR_RETURN(const auto message, Post(tx, caller, request, lifetime));
        return store::Encode({message.id, message.expire_time});
      });
    };
    ASSIGN_OR_RETURN(const Secret sent, store_.WriteValue(scope, send));
    store::FieldReader fields(sent);
    v1::SendMessageResponse response;
    response.set_id(fields.Int());
    SetTimestamp(response.mutable_expire_time(), absl::FromUnixMillis(fields.Int()));
    return response;
  }

  absl::StatusOr<v1::SendMessageStreamResponse> SendInStream(
      const Caller& caller, const v1::SendMessageStreamRequest& request) {
    absl::StatusOr<v1::SendMessageResponse> sent = Send(caller, request.request());
    v1::SendMessageStreamResponse response;
    if (sent.ok()) {
      *response.mutable_response() = *std::move(sent);
    } else {
      SetItemError(response.mutable_error(), sent.status());
    }
    return response;
  }

  absl::StatusOr<v1::ListMailboxResponse> ListMailbox(const Caller&,
                                                      const v1::ListMailboxRequest& request) {
    return store_.ReadValue([&](Transaction& tx) -> absl::StatusOr<v1::ListMailboxResponse> {
      RETURN_IF_ERROR(devices::Require(tx, "device_id", request.device_id()).status());
      ASSIGN_OR_RETURN(const auto messages,
                       rows::ListMailbox(tx, request.device_id(), DeviceSettings::kLargestMailbox));
      v1::ListMailboxResponse response;
      for (const rows::MailboxMessage& message : messages) {
        v1::MailboxMessage* out = response.add_messages();
        out->set_id(message.id);
        out->set_payload(std::string(message.payload));
        out->set_sender(message.sender);
        SetTimestamp(out->mutable_send_time(), message.send_time);
        SetTimestamp(out->mutable_expire_time(), message.expire_time);
      }
      return response;
    });
  }

  absl::StatusOr<v1::CancelMessageResponse> Cancel(const Caller& caller,
                                                   const v1::CancelMessageRequest& request) {
    const std::string& device_id = request.device_id();
    RETURN_IF_ERROR(
        store_.Write(store::Scope::Device(device_id), [&](Transaction& tx) -> absl::Status {
          RETURN_IF_ERROR(devices::Require(tx, "device_id", device_id).status());
          ASSIGN_OR_RETURN(const bool found, rows::DeleteFromMailbox(tx, device_id, request.id()));
          if (!found) {
            return Error(absl::StatusCode::kNotFound, "MESSAGE_NOT_FOUND",
                         "the mailbox has no such message; the device may have acknowledged it",
                         "id");
          }
          tx.Audit({std::string(caller.id()), "device.cancel_message", device_id,
                    std::to_string(request.id())});
          return absl::OkStatus();
        }));
    return v1::CancelMessageResponse();
  }

  store::Store& store_;
  devices::Inbox& inbox_;
  const DeviceSettings settings_;
  const Limits& limits_;
};

}  // namespace

void DevicesModule::ServeMessages(Host& host, devices::Inbox& inbox) {
  host.Make<MessageService>(host, inbox, settings_).Register(host);
}

}  // namespace curvet
