#include "device/relay.h"

#include <sodium.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "curvet/cpace.h"
#include "curvet/device_wire.h"
#include "curvet/v1/device.pb.h"
#include "native.h"

namespace curvet::cli {
namespace {

using namespace std::chrono_literals;

constexpr size_t kRememberedReplies = 8;
// Less than a device's six attempts of two seconds, so that it hears BUSY and not silence.
constexpr auto kPatience = 8s;

Failure Malformed() { return Failure("the frame's body is malformed", "MALFORMED_FRAME"); }

class Body {
 public:
  explicit Body(const curvet_frame& frame)
      : rest_(reinterpret_cast<const char*>(frame.body), frame.body_len) {}

  std::string Take(size_t size) {
    if (size > rest_.size()) throw Malformed();
    std::string taken(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return taken;
  }
  uint8_t Byte() { return Take(1)[0]; }
  std::string Rest() { return Take(rest_.size()); }

  std::string Suite() {
    switch (Byte()) {
      case CURVET_SUITE_ID_CURVE9767:
        return "curve9767";
      case CURVET_SUITE_ID_X25519:
        return "x25519";
      default:
        throw Failure("the frame names an unknown suite", "UNSUPPORTED_SUITE");
    }
  }

 private:
  std::string_view rest_;
};

std::string EncodeFrame(const curvet_frame& frame) {
  std::string bytes;
  const auto append = [](void* to, const uint8_t* chunk, size_t size) {
    static_cast<std::string*>(to)->append(chunk, chunk + size);
  };
  curvet_frame_write(&frame, append, &bytes);
  return bytes;
}

std::string ReplyTo(const curvet_frame& request, uint8_t type, std::string_view body) {
  return EncodeFrame({CURVET_FRAME_VERSION, type, request.sequence,
                      reinterpret_cast<const uint8_t*>(body.data()), body.size()});
}

template <class Request, class Response>
std::string Continue(Client& client, const char* method, Body& body) {
  Request request;
  request.set_flow_id(body.Take(CURVET_WIRE_FLOW_ID_SIZE));
  request.set_message(body.Rest());
  const auto response = client.Call<Response>(method, request);
  return response.flow_id() + response.message();
}

std::string StartLogin(Client& client, Body& body) {
  v1::DeviceServiceStartLoginRequest request;
  request.set_suite(body.Suite());
  request.set_server_key_hint(body.Take(CURVET_WIRE_KEY_HINT_SIZE));
  request.set_message(body.Rest());
  const auto response =
      client.Call<v1::DeviceServiceStartLoginResponse>("DeviceService/StartLogin", request);
  return response.flow_id() + response.message();
}

std::string StartPairing(Client& client, Body& body) {
  v1::StartPairingRequest request;
  request.set_suite(body.Suite());
  request.set_slot(body.Take(body.Byte()));
  if (request.slot().find_first_not_of("0123456789") != std::string::npos) throw Malformed();
  request.set_session_id(body.Take(CURVET_WIRE_SESSION_ID_SIZE));
  request.set_share(body.Take(CURVET_CPACE_SHARE_SIZE));
  request.set_public_key(body.Rest());
  const auto response =
      client.Call<v1::StartPairingResponse>("DeviceService/StartPairing", request);
  return response.flow_id() + response.share() + response.server_public_key();
}

std::string FinishPairing(Client& client, Body& body) {
  v1::FinishPairingRequest request;
  request.set_flow_id(body.Take(CURVET_WIRE_FLOW_ID_SIZE));
  request.set_tag(body.Rest());
  return client.Call<v1::FinishPairingResponse>("DeviceService/FinishPairing", request).tag();
}

}  // namespace

std::string Relay::Receive(std::string_view bytes) {
  std::string replies;
  for (const char byte : bytes) {
    curvet_frame frame;
    // A line that echoes would otherwise have the bridge answer itself for ever.
    if (curvet_frame_read(&frame, &reader_, byte) && frame.type < CURVET_FRAME_REPLY) {
      replies += AnswerOnce(frame);
    }
  }
  return replies;
}

// A device repeats a request whose reply was lost, and the server would refuse a repeat.
std::string Relay::AnswerOnce(const curvet_frame& request) {
  std::string bytes = EncodeFrame(request);
  const auto known = std::ranges::find(recent_, bytes, &Answered::request);
  if (known != recent_.end()) return known->reply;
  if (recent_.size() == kRememberedReplies) recent_.pop_front();
  recent_.push_back({std::move(bytes), Answer(request)});
  return recent_.back().reply;
}

std::string Relay::Answer(const curvet_frame& request) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  for (uint32_t longest_ms = 100;; longest_ms = std::min(2 * longest_ms, 2000U)) {
    try {
      return ReplyTo(request, request.type | CURVET_FRAME_REPLY, Forward(request));
    } catch (const Failure& failure) {
      const bool transient =
          failure.transient || failure.reason == "UNAVAILABLE";  // or not started
      // Random pauses spread out a fleet that has come back all at once.
      const std::chrono::milliseconds pause(randombytes_uniform(longest_ms));
      if (transient && std::chrono::steady_clock::now() + pause < deadline) {
        std::this_thread::sleep_for(pause);
        continue;
      }
      services_.log(std::string(failure.what()) + " (" + failure.reason + ")");
      // The flow has expired, or its reply was lost with a connection. Starting again mends both.
      const bool busy = transient || failure.reason == "FLOW_NOT_FOUND";
      return ReplyTo(request, busy ? CURVET_FRAME_BUSY : CURVET_FRAME_REFUSED, failure.reason);
    }
  }
}

std::string Relay::Forward(const curvet_frame& request) {
  if (request.version != CURVET_FRAME_VERSION) {
    throw Failure("the frame is of another version", "UNSUPPORTED_VERSION");
  }
  Client& client = services_.client;
  Body body(request);
  switch (request.type) {
    case CURVET_FRAME_START_LOGIN:
      return StartLogin(client, body);
    case CURVET_FRAME_FINISH_LOGIN:
      return Continue<v1::DeviceServiceFinishLoginRequest, v1::DeviceServiceFinishLoginResponse>(
          client, "DeviceService/FinishLogin", body);
    case CURVET_FRAME_EXCHANGE:
      return Continue<v1::ExchangeRequest, v1::ExchangeResponse>(client, "DeviceService/Exchange",
                                                                 body);
    case CURVET_FRAME_START_PAIRING:
      return StartPairing(client, body);
    case CURVET_FRAME_FINISH_PAIRING:
      return FinishPairing(client, body);
    case CURVET_FRAME_REPORT:
      if (request.body_len < CURVET_REPORT_OVERHEAD) throw Malformed();
      services_.store_report(body.Rest());
      return "";
    default:
      throw Failure("the frame is of an unknown type", "UNSUPPORTED_FRAME");
  }
}

}  // namespace curvet::cli
