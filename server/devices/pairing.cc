#include "devices/pairing.h"

#include <sodium.h>

#include "access/api_tokens.h"
#include "base/errors.h"
#include "curvet/cpace.h"
#include "curvet/device_wire.h"
#include "devices/fleet.h"
#include "devices/report_memory.h"
#include "identity/sessions.h"
#include "store/flows.h"

namespace curvet::devices {
namespace {

using rows::PairingSlot;
using store::Transaction;

// Encode({slot, its subject or "", the device's tag, ours, the device's key, server key version})
constexpr std::string_view kFlow = "device-pairing";
constexpr size_t kSlotDigits = 6, kCodeDigits = 8;
constexpr int kTriesForAFreeSlot = 32;
constexpr absl::Duration kRepeatWindow = absl::Seconds(60), kPendingLifetime = absl::Hours(24);

Secret RandomDigits(size_t count) {
  Secret digits;
  digits.reserve(32);  // on the heap, where it is wiped
  while (digits.size() < count) digits += static_cast<char>('0' + randombytes_uniform(10));
  return digits;
}

std::string_view TagBytes(const uint8_t (&tag)[CURVET_CPACE_TAG_SIZE]) {
  return {reinterpret_cast<const char*>(tag), sizeof tag};
}

absl::Status PairingFailed() {
  return Error(absl::StatusCode::kUnauthenticated, "PAIRING_FAILED",
               "the code, slot, suite or realm is wrong, or the code is expired or spent");
}

// A device that was paired but has never logged in may have missed its reply, and may pair again.
absl::Status CheckIdIsFree(const std::optional<rows::Device>& holder) {
  return holder && holder->expire_time == store::kNever ? DeviceExists("id") : absl::OkStatus();
}

// Gives the new keys what their device had, but for its old keys and all that those did.
absl::Status TakeOverIdentity(Transaction& tx, rows::Device& device,
                              std::optional<rows::Device> old, std::string_view subject) {
  if (!old || old->subject != subject) return PairingFailed();
  RETURN_IF_ERROR(CheckAllowed(tx, *old));
  RETURN_IF_ERROR(ReportMemory(tx, *old).SaveForDeletion());
  device.subject = subject;
  device.create_time = old->create_time;
  device.last_login_time = old->last_login_time;
  // A count would come again after a restore, and new messages would be taken for repeats.
  device.pairing = std::max(old->pairing + 1, absl::ToUnixSeconds(tx.now()));
  device.logins = old->logins + 1;  // which closes the channel
  if (old->expire_time == store::kNever) device.expire_time = store::kNever;
  return absl::OkStatus();
}

absl::Status CheckOffer(const Suite& suite, const PairingOffer& offer) {
  if (offer.slot.empty() || offer.slot.size() > CURVET_WIRE_MAX_SLOT_SIZE ||
      offer.slot.find_first_not_of("0123456789") != std::string_view::npos) {
    return InvalidField("slot", "must be 1 to 12 digits");
  }
  if (offer.session_id.size() != CURVET_WIRE_SESSION_ID_SIZE) {
    return InvalidField("session_id", "must be 16 bytes");
  }
  if (offer.share.size() != CURVET_CPACE_SHARE_SIZE)
    return InvalidField("share", "must be 32 bytes");
  return suite.CheckKey("public_key", offer.public_key);
}

// Sets `answer.share`, and returns whether the device's share was acceptable.
bool RunCpace(curvet_cpace_result& result, PairingAnswer& answer, const Suite& suite,
              const PairingOffer& offer, std::string_view realm, std::string_view code) {
  uint8_t channel[CURVET_WIRE_MAX_CONTEXT_SIZE];
  const curvet_cpace_inputs inputs = {
      .suite = suite.core,
      .role = CURVET_CPACE_RESPONDER,
      .password = In(code),
      .password_len = code.size(),
      .channel = channel,
      .channel_len = curvet_wire_pairing_context(channel, realm.data(), realm.size(),
                                                 offer.slot.data(), offer.slot.size()),
      .session_id = In(offer.session_id),
      .session_id_len = offer.session_id.size(),
      .data = In(answer.server_public_key),
      .data_len = answer.server_public_key.size(),
  };
  curvet_cpace cpace;
  answer.share.resize(CURVET_CPACE_SHARE_SIZE);
  return curvet_cpace_start(Out(answer.share), &cpace, &inputs,
                            In(RandomSecret(CURVET_CPACE_RANDOM_SIZE)), nullptr) == CURVET_OK &&
         curvet_cpace_finish(&result, &cpace, In(offer.share), In(offer.public_key),
                             offer.public_key.size(), nullptr) == CURVET_OK;
}

}  // namespace

absl::StatusOr<PairingSlot> Pairing::CreateCode(const Caller& caller, std::string_view suite_name,
                                                std::string_view device_id, bool again) const {
  ASSIGN_OR_RETURN(const Suite suite, Suite::Named(suite_name));
  RETURN_IF_ERROR(CheckRealm(store_));
  RETURN_IF_ERROR(CheckId("id", device_id));
  PairingSlot slot;
  slot.device_id = device_id;
  slot.subject = NewSubject();
  slot.suite = suite.name;
  slot.maker = MakerId(caller);
  slot.secret = RandomDigits(kCodeDigits);
  RETURN_IF_ERROR(store_.Write(store::Scope::Everything(), [&](Transaction& tx) -> absl::Status {
    RETURN_IF_ERROR(RereadCaller(tx, caller).status());
    if (again) {
      ASSIGN_OR_RETURN(const rows::Device device, Require(tx, "id", device_id));
      RETURN_IF_ERROR(CheckAllowed(tx, device));
      slot.replaces = device.subject;
      if (suite_name.empty()) slot.suite = device.suite;
    } else {
      ASSIGN_OR_RETURN(const auto holder, rows::FindDevice(tx, device_id));
      RETURN_IF_ERROR(CheckIdIsFree(holder));
    }
    RETURN_IF_ERROR(rows::DeleteUnusedPairingSlots(tx, device_id));
    slot.expire_time = tx.now() + absl::FromChrono(settings_.pairing_code_lifetime);
    for (int i = 0; i < kTriesForAFreeSlot; ++i) {
      slot.slot = RandomDigits(kSlotDigits);
      ASSIGN_OR_RETURN(const auto taken, rows::FindPairingSlot(tx, slot.slot));
      if (taken) continue;
      tx.Audit({std::string(caller.id()),
                again ? "device.create_replacement_code" : "device.create_code", slot.device_id,
                slot.slot});
      return rows::SavePairingSlot(tx, slot);
    }
    return Error(absl::StatusCode::kResourceExhausted, "TOO_MANY_PAIRING_CODES",
                 "too many pairing codes are open; wait for some to expire");
  }));
  return slot;
}

absl::StatusOr<PairingAnswer> Pairing::Start(const Suite& suite, const PairingOffer& offer) const {
  RETURN_IF_ERROR(CheckRealm(store_));
  RETURN_IF_ERROR(CheckOffer(suite, offer));
  std::optional<PairingSlot> slot;
  std::vector<ServerKey> keys;
  RETURN_IF_ERROR(store_.Read([&](Transaction& tx) -> absl::Status {
    ASSIGN_OR_RETURN(slot, rows::FindPairingSlot(tx, offer.slot));
    ASSIGN_OR_RETURN(keys, ReadServerKeys(tx, suite));
    return absl::OkStatus();
  }));
  // Any other slot gets the same work, on a code that nobody knows.
  const Secret decoy = RandomDigits(kCodeDigits);
  const bool open = slot && slot->finish_hash.empty() && slot->suite == suite.name;

  PairingAnswer answer{"", "", keys.back().public_key()};
  curvet_cpace_result result;
  if (!RunCpace(result, answer, suite, offer, store_.realm(), open ? slot->secret : decoy)) {
    return InvalidPoint("share");
  }
  const Secret flow =
      store::Encode({offer.slot, open ? slot->subject : "", TagBytes(result.peer_tag),
                     TagBytes(result.own_tag), offer.public_key, keys.back().version});
  curvet_wipe(&result, sizeof result);
  ASSIGN_OR_RETURN(answer.flow_id, store_.WriteValue(store::Scope::Nothing(), [&](Transaction& tx) {
    return store::StartFlow(tx, kFlow, flow, store_.config().flow_lifetime);
  }));
  return answer;
}

absl::StatusOr<std::string> Pairing::Finish(std::string_view flow_id, std::string_view tag) const {
  const std::string finish_hash = Blake2b(store::Encode({flow_id, tag}));
  absl::StatusOr<Secret> state;
  const auto find = [&](Transaction& tx) -> absl::StatusOr<store::Scope> {
    state = store::ReadFlow(tx, kFlow, flow_id);
    if (!state.ok()) return store::Scope::Nothing();
    store::FieldReader flow(*state);
    ASSIGN_OR_RETURN(const auto slot, rows::FindPairingSlot(tx, flow.Bytes()));
    const std::string_view subject = flow.Bytes();
    const bool is_its_slot = slot && slot->subject == subject;
    for (int tags = 0; tags < 2; tags++) flow.Bytes();
    // A flow for no slot takes as many locks.
    return store::Scope::Flow(flow_id) + store::Scope::DeviceKey(flow.Bytes()) +
           store::Scope::Device(is_its_slot ? slot->device_id : flow_id);
  };
  return store_.WriteValue(find, [&](Transaction& tx) -> absl::StatusOr<std::string> {
    ASSIGN_OR_RETURN(const auto repeated, rows::FindUsedPairingSlot(tx, finish_hash));
    if (repeated) return std::string(repeated->secret);
    RETURN_IF_ERROR(state.status());
    RETURN_IF_ERROR(store::SpendFlow(tx, kFlow, flow_id));
    return Judge(tx, *state, tag, finish_hash);
  });
}

absl::StatusOr<std::string> Pairing::Judge(Transaction& tx, std::string_view state,
                                           std::string_view tag,
                                           const std::string& finish_hash) const {
  store::FieldReader flow(state);
  ASSIGN_OR_RETURN(std::optional<PairingSlot> slot, rows::FindPairingSlot(tx, flow.Bytes()));
  if (!slot || slot->subject != flow.Bytes() || !slot->finish_hash.empty() ||
      slot->guesses >= settings_.pairing_guesses) {
    return PairingFailed();
  }
  ++slot->guesses;
  RETURN_IF_ERROR(rows::SavePairingSlot(tx, *slot));
  RETURN_IF_ERROR(tx.Keep());
  const std::string_view expected = flow.Bytes();
  if (tag.size() != expected.size() || !curvet_equal(tag.data(), expected.data(), tag.size())) {
    return PairingFailed();
  }

  const std::string_view reply = flow.Bytes();
  const std::string_view public_key = flow.Bytes();
  ASSIGN_OR_RETURN(const Suite suite, Suite::Named(slot->suite));
  RETURN_IF_ERROR(CheckKeyIsFree(tx, "public_key", public_key, slot->device_id));
  rows::Device device =
      NewDevice(tx, slot->device_id, slot->subject, public_key, suite, flow.Int());
  device.expire_time = tx.now() + kPendingLifetime;
  ASSIGN_OR_RETURN(const std::optional<rows::Device> old, rows::FindDevice(tx, device.id));
  if (old) device.last_mailbox_id = old->last_mailbox_id;  // The mailbox is the ID's.
  const bool again = !slot->replaces.empty();
  RETURN_IF_ERROR(again ? TakeOverIdentity(tx, device, old, slot->replaces) : CheckIdIsFree(old));
  RETURN_IF_ERROR(rows::SaveDevice(tx, device));
  tx.Audit({device.subject, again ? "device.pair_again" : "device.pair", device.id, slot->slot});

  slot->finish_hash = finish_hash;
  slot->secret = reply;
  slot->expire_time = tx.now() + kRepeatWindow;
  RETURN_IF_ERROR(rows::SavePairingSlot(tx, *slot));
  return std::string(reply);
}

}  // namespace curvet::devices
