// The functions of PKCS #11 2.40 that list keys and sign. The API token stands in for a PIN.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <mutex>
#include <set>
#include <utility>

#include "clients/pkcs11/server.h"
#include "clients/pkcs11/signing.h"

namespace curvet::pkcs11 {
namespace {

using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;

constexpr CK_VERSION kVersion = {CURVET_MAJOR, CURVET_MINOR};
constexpr const char* kLabels[kSlots] = {"curvet", "curvet-ed25519"};

struct Session {
  CK_SLOT_ID slot;
  CK_FLAGS flags;
  std::optional<std::vector<CK_OBJECT_HANDLE>> found{};
  std::optional<Signing> signing{};
};

// A child of a fork may go on with it, or initialise again.
struct State {
  pid_t process = getpid();
  std::map<CK_SESSION_HANDLE, Session> sessions;
  CK_SESSION_HANDLE last_session = 0;
  bool logged_in[kSlots] = {};
  // A handle is a place, from 1, and stays good. A search sees only the objects of the last
  // listing.
  std::vector<Object> objects;
  std::map<std::pair<Slot, decltype(Object::attributes)>, CK_OBJECT_HANDLE> handles;
  std::set<CK_OBJECT_HANDLE> listed;
  Clock::time_point listed_until;
};

// It is never held while the server is called.
std::mutex mutex;
State* state = nullptr;

State& TheState() {
  Require(state != nullptr, CKR_CRYPTOKI_NOT_INITIALIZED);
  return *state;
}

Session& SessionOf(CK_SESSION_HANDLE handle) {
  const auto found = TheState().sessions.find(handle);
  Require(found != state->sessions.end(), CKR_SESSION_HANDLE_INVALID);
  return found->second;
}

const Object& ObjectIn(const Session& session, CK_OBJECT_HANDLE handle, CK_RV otherwise) {
  Require(handle - 1 < state->objects.size() && state->objects[handle - 1].slot == session.slot,
          otherwise);
  return state->objects[handle - 1];
}

void CheckSlot(CK_SLOT_ID slot) {
  TheState();
  Require(slot < kSlots, CKR_SLOT_ID_INVALID);
}

template <typename T>
T& Given(T* pointer) {
  Require(pointer != nullptr, CKR_ARGUMENTS_BAD);
  return *pointer;
}

template <typename T>
std::span<T> Given(T* pointer, CK_ULONG size) {
  Require(pointer != nullptr || size == 0, CKR_ARGUMENTS_BAD);
  return {pointer, size};
}

std::string_view BytesAt(const void* pointer, CK_ULONG size) {
  return {Given(static_cast<const char*>(pointer), size).data(), size};
}

template <size_t Size>
void SetText(unsigned char (&field)[Size], std::string_view text) {
  std::ranges::fill(field, ' ');
  std::ranges::copy(text.substr(0, Size), field);
}

// The standard's way to give something of unknown size: false if only the size was asked for.
bool HasRoom(const void* out, CK_ULONG* room, size_t size) {
  const CK_ULONG given = std::exchange(Given(room), size);
  Require(out == nullptr || given >= size, CKR_BUFFER_TOO_SMALL);
  return out != nullptr;
}

void Initialize(Lock&, void* arguments) {
  Require(
      arguments == nullptr || static_cast<CK_C_INITIALIZE_ARGS*>(arguments)->pReserved == nullptr,
      CKR_ARGUMENTS_BAD);
  Require(state == nullptr || state->process != getpid(), CKR_CRYPTOKI_ALREADY_INITIALIZED);
  const auto unlock = [] { mutex.unlock(); };
  static const int error = pthread_atfork([] { mutex.lock(); }, unlock, unlock);
  Require(error == 0, CKR_HOST_MEMORY);
  delete std::exchange(state, new State);
}

void Finalize(Lock&, void* reserved) {
  TheState();
  Require(reserved == nullptr, CKR_ARGUMENTS_BAD);
  delete std::exchange(state, nullptr);
  CloseConnections();
}

void GetInfo(Lock&, CK_INFO* out) {
  TheState();
  CK_INFO& info = Given(out) = {};
  info.cryptokiVersion = {2, 40};
  info.libraryVersion = kVersion;
  SetText(info.manufacturerID, "curvet");
  SetText(info.libraryDescription, "Keys in a curvet server");
}

void GetSlotList(Lock&, CK_BBOOL /*with_token*/, CK_SLOT_ID* slots, CK_ULONG* size) {
  TheState();
  if (HasRoom(slots, size, kSlots)) std::ranges::copy(std::array{kMainSlot, kEd25519Slot}, slots);
}

void GetSlotInfo(Lock&, CK_SLOT_ID slot, CK_SLOT_INFO* out) {
  CheckSlot(slot);
  CK_SLOT_INFO& info = Given(out) = {};
  info.flags = CKF_TOKEN_PRESENT;
  info.firmwareVersion = kVersion;
  SetText(info.slotDescription, kLabels[slot]);
  SetText(info.manufacturerID, "curvet");
}

void GetTokenInfo(Lock&, CK_SLOT_ID slot, CK_TOKEN_INFO* out) {
  CheckSlot(slot);
  CK_TOKEN_INFO& info = Given(out) = {};
  info.flags = CKF_TOKEN_INITIALIZED | CKF_USER_PIN_INITIALIZED;
  info.ulMaxPinLen = 255;
  info.ulSessionCount = info.ulRwSessionCount = info.ulTotalPublicMemory = info.ulFreePublicMemory =
      info.ulTotalPrivateMemory = info.ulFreePrivateMemory = CK_UNAVAILABLE_INFORMATION;
  info.firmwareVersion = kVersion;
  SetText(info.label, kLabels[slot]);
  SetText(info.manufacturerID, "curvet");
  SetText(info.model, "curvet");
  SetText(info.serialNumber, std::to_string(slot));
  SetText(info.utcTime, "");
}

bool IsIn(CK_SLOT_ID slot, const Mechanism& mechanism) {
  return (mechanism.key_type == CKK_EC_EDWARDS) == (slot == kEd25519Slot);
}

void GetMechanismList(Lock&, CK_SLOT_ID slot, CK_MECHANISM_TYPE* out, CK_ULONG* size) {
  CheckSlot(slot);
  std::vector<CK_MECHANISM_TYPE> types;
  for (const Mechanism& mechanism : Mechanisms()) {
    if (IsIn(slot, mechanism)) types.push_back(mechanism.type);
  }
  if (HasRoom(out, size, types.size())) std::ranges::copy(types, out);
}

void GetMechanismInfo(Lock&, CK_SLOT_ID slot, CK_MECHANISM_TYPE type, CK_MECHANISM_INFO* info) {
  CheckSlot(slot);
  const auto found = std::ranges::find(Mechanisms(), type, &Mechanism::type);
  Require(found != Mechanisms().end() && IsIn(slot, *found), CKR_MECHANISM_INVALID);
  constexpr CK_FLAGS kOnCurves = CKF_SIGN | CKF_EC_F_P | CKF_EC_NAMEDCURVE | CKF_EC_UNCOMPRESS;
  Given(info) = found->key_type == CKK_RSA  ? CK_MECHANISM_INFO{2048, 4096, CKF_SIGN}
                : found->key_type == CKK_EC ? CK_MECHANISM_INFO{256, 384, kOnCurves}
                                            : CK_MECHANISM_INFO{255, 256, CKF_SIGN};
}

void OpenSession(Lock&, CK_SLOT_ID slot, CK_FLAGS flags, void* /*application*/,
                 CK_NOTIFY /*notify*/, CK_SESSION_HANDLE* handle) {
  CheckSlot(slot);
  Require((flags & CKF_SERIAL_SESSION) != 0, CKR_SESSION_PARALLEL_NOT_SUPPORTED);
  Given(handle) = ++state->last_session;
  state->sessions.emplace(*handle, Session{slot, flags});
}

void CloseSession(Lock&, CK_SESSION_HANDLE handle) {
  SessionOf(handle);
  state->sessions.erase(handle);
}

void CloseAllSessions(Lock&, CK_SLOT_ID slot) {
  CheckSlot(slot);
  std::erase_if(state->sessions, [&](const auto& entry) { return entry.second.slot == slot; });
  state->logged_in[slot] = false;
}

void GetSessionInfo(Lock&, CK_SESSION_HANDLE handle, CK_SESSION_INFO* info) {
  const Session& session = SessionOf(handle);
  constexpr CK_STATE kStates[2][2] = {{CKS_RO_PUBLIC_SESSION, CKS_RO_USER_FUNCTIONS},
                                      {CKS_RW_PUBLIC_SESSION, CKS_RW_USER_FUNCTIONS}};
  const bool writes = (session.flags & CKF_RW_SESSION) != 0;
  Given(info) = {session.slot, kStates[writes][state->logged_in[session.slot]], session.flags, 0};
}

// Some programs log in even to a token that does not ask for it.
void Login(Lock&, CK_SESSION_HANDLE handle, CK_USER_TYPE user, CK_UTF8CHAR* /*pin*/,
           CK_ULONG /*size*/) {
  const CK_SLOT_ID slot = SessionOf(handle).slot;
  Require(user != CKU_SO, CKR_USER_TYPE_INVALID);
  state->logged_in[slot] = true;
}

void Logout(Lock&, CK_SESSION_HANDLE handle) {
  const CK_SLOT_ID slot = SessionOf(handle).slot;
  state->logged_in[slot] = false;
}

std::vector<Object> FetchObjects() {
  std::vector<Object> objects;
  nlohmann::json request = {{"pageSize", 100}, {"withCertificates", true}};
  do {
    const nlohmann::json page = CallServer("KeyService/ListKeys", request);
    for (const nlohmann::json& key : page.at("keys")) {
      if (key.at("held") == true) Complain(key.value("name", "") + " is held since a restore");
      if (key.at("disabled") == true || key.contains("destroyTime")) continue;
      std::ranges::move(ObjectsOf(key.at("name"), key.at("version"), key.at("algorithm"),
                                  BytesIn(key.at("publicKey")), key.value("certificateChain", "")),
                        std::back_inserter(objects));
    }
    request["pageToken"] = page.at("nextPageToken");
  } while (request["pageToken"] != "");
  return objects;
}

// A program searches many times in a row, so a listing lasts a second.
void ListObjects(Lock& lock) {
  if (Clock::now() < TheState().listed_until) return;
  lock.unlock();
  std::vector<Object> objects = FetchObjects();
  lock.lock();
  TheState().listed.clear();
  for (Object& object : objects) {
    const auto [entry, is_new] =
        state->handles.try_emplace({object.slot, object.attributes}, state->objects.size() + 1);
    if (is_new) state->objects.push_back(std::move(object));
    state->listed.insert(entry->second);
  }
  state->listed_until = Clock::now() + std::chrono::seconds(1);
}

void FindObjectsInit(Lock& lock, CK_SESSION_HANDLE handle, CK_ATTRIBUTE* wanted, CK_ULONG size) {
  Require(!SessionOf(handle).found, CKR_OPERATION_ACTIVE);
  ListObjects(lock);
  Session& session = SessionOf(handle);
  std::vector<CK_OBJECT_HANDLE> found;
  for (const CK_OBJECT_HANDLE each : state->listed) {
    const Object& object = state->objects[each - 1];
    const auto has = [&](const CK_ATTRIBUTE& attribute) {
      const auto own = object.attributes.find(attribute.type);
      return own != object.attributes.end() &&
             own->second == BytesAt(attribute.pValue, attribute.ulValueLen);
    };
    if (object.slot == session.slot && std::ranges::all_of(Given(wanted, size), has))
      found.push_back(each);
  }
  session.found.emplace(found.rbegin(), found.rend());
}

void FindObjects(Lock&, CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE* out, CK_ULONG room,
                 CK_ULONG* size) {
  auto& found = SessionOf(handle).found;
  Require(found.has_value(), CKR_OPERATION_NOT_INITIALIZED);
  Given(size) = std::min<CK_ULONG>(room, found->size());
  for (CK_OBJECT_HANDLE& place : Given(out, *size)) {
    place = found->back();
    found->pop_back();
  }
}

void FindObjectsFinal(Lock&, CK_SESSION_HANDLE handle) {
  Require(std::exchange(SessionOf(handle).found, {}).has_value(), CKR_OPERATION_NOT_INITIALIZED);
}

// It gives all that it can, even if it then fails.
void GetAttributeValue(Lock&, CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which,
                       CK_ATTRIBUTE* wanted, CK_ULONG size) {
  const Object& object = ObjectIn(SessionOf(handle), which, CKR_OBJECT_HANDLE_INVALID);
  CK_RV result = CKR_OK;
  for (CK_ATTRIBUTE& attribute : Given(wanted, size)) {
    const CK_ULONG room = std::exchange(attribute.ulValueLen, CK_UNAVAILABLE_INFORMATION);
    const auto own = object.attributes.find(attribute.type);
    if (own == object.attributes.end()) {
      const bool is_secret =
          attribute.type == CKA_VALUE ||
          (attribute.type >= CKA_PRIVATE_EXPONENT && attribute.type <= CKA_COEFFICIENT);
      result =
          object.signs_with && is_secret ? CKR_ATTRIBUTE_SENSITIVE : CKR_ATTRIBUTE_TYPE_INVALID;
    } else if (attribute.pValue != nullptr && room < own->second.size()) {
      result = CKR_BUFFER_TOO_SMALL;
    } else {
      attribute.ulValueLen = own->second.size();
      if (attribute.pValue != nullptr)
        std::ranges::copy(own->second, static_cast<char*>(attribute.pValue));
    }
  }
  Require(result == CKR_OK, result);
}

void SignInit(Lock&, CK_SESSION_HANDLE handle, CK_MECHANISM* mechanism, CK_OBJECT_HANDLE key) {
  Session& session = SessionOf(handle);
  Require(!session.signing, CKR_OPERATION_ACTIVE);
  const Object& object = ObjectIn(session, key, CKR_KEY_HANDLE_INVALID);
  Require(object.signs_with != nullptr, CKR_KEY_FUNCTION_NOT_PERMITTED);
  session.signing.emplace(object.signs_with, Given(mechanism));
}

std::optional<Signing>& SigningIn(CK_SESSION_HANDLE handle) {
  std::optional<Signing>& signing = SessionOf(handle).signing;
  Require(signing.has_value(), CKR_OPERATION_NOT_INITIALIZED);
  return signing;
}

// Here and below, a failure ends the operation, unless it is for want of room.
void SignUpdate(Lock&, CK_SESSION_HANDLE handle, CK_BYTE* part, CK_ULONG size) {
  Signing signing = *std::exchange(SigningIn(handle), {});
  signing.Add(BytesAt(part, size));
  SessionOf(handle).signing = std::move(signing);
}

void Sign(Lock& lock, CK_SESSION_HANDLE handle, CK_BYTE* data, CK_ULONG size, CK_BYTE* out,
          CK_ULONG* room) {
  if (!HasRoom(out, room, SigningIn(handle)->signature_size())) return;
  Signing signing = *std::exchange(SigningIn(handle), {});
  lock.unlock();
  signing.Add(BytesAt(data, size));
  std::ranges::copy(signing.Finish(), out);
}

void SignFinal(Lock& lock, CK_SESSION_HANDLE handle, CK_BYTE* out, CK_ULONG* room) {
  Sign(lock, handle, nullptr, 0, out, room);
}

// No exception may reach the caller, which is C.
template <auto Function, typename... Arguments>
CK_RV Guarded(Arguments... arguments) try {
  Lock lock(mutex);
  Function(lock, arguments...);
  return CKR_OK;
} catch (const Refusal& refusal) {
  Complain(refusal.why);
  return refusal.code;
} catch (const std::exception& failure) {
  Complain(failure.what());
  return CKR_DEVICE_ERROR;
}

template <typename... Arguments>
CK_RV Unsupported(Arguments... /*arguments*/) {
  return CKR_FUNCTION_NOT_SUPPORTED;
}

CK_FUNCTION_LIST Functions() {
  CK_FUNCTION_LIST f{};
  f.version = {2, 40};
  f.C_GetFunctionList = C_GetFunctionList;
  f.C_Initialize = Guarded<Initialize>;
  f.C_Finalize = Guarded<Finalize>;
  f.C_GetInfo = Guarded<GetInfo>;
  f.C_GetSlotList = Guarded<GetSlotList>;
  f.C_GetSlotInfo = Guarded<GetSlotInfo>;
  f.C_GetTokenInfo = Guarded<GetTokenInfo>;
  f.C_GetMechanismList = Guarded<GetMechanismList>;
  f.C_GetMechanismInfo = Guarded<GetMechanismInfo>;
  f.C_OpenSession = Guarded<OpenSession>;
  f.C_CloseSession = Guarded<CloseSession>;
  f.C_CloseAllSessions = Guarded<CloseAllSessions>;
  f.C_GetSessionInfo = Guarded<GetSessionInfo>;
  f.C_Login = Guarded<Login>;
  f.C_Logout = Guarded<Logout>;
  f.C_FindObjectsInit = Guarded<FindObjectsInit>;
  f.C_FindObjects = Guarded<FindObjects>;
  f.C_FindObjectsFinal = Guarded<FindObjectsFinal>;
  f.C_GetAttributeValue = Guarded<GetAttributeValue>;
  f.C_SignInit = Guarded<SignInit>;
  f.C_Sign = Guarded<Sign>;
  f.C_SignUpdate = Guarded<SignUpdate>;
  f.C_SignFinal = Guarded<SignFinal>;
  const auto leave_out = [](auto&... functions) { ((functions = Unsupported), ...); };
  leave_out(f.C_InitToken, f.C_InitPIN, f.C_SetPIN, f.C_GetOperationState, f.C_SetOperationState,
            f.C_CreateObject, f.C_CopyObject, f.C_DestroyObject, f.C_GetObjectSize,
            f.C_SetAttributeValue, f.C_EncryptInit, f.C_Encrypt, f.C_EncryptUpdate,
            f.C_EncryptFinal, f.C_DecryptInit, f.C_Decrypt, f.C_DecryptUpdate, f.C_DecryptFinal,
            f.C_DigestInit, f.C_Digest, f.C_DigestUpdate, f.C_DigestKey, f.C_DigestFinal,
            f.C_SignRecoverInit, f.C_SignRecover, f.C_VerifyInit, f.C_Verify, f.C_VerifyUpdate,
            f.C_VerifyFinal, f.C_VerifyRecoverInit, f.C_VerifyRecover, f.C_DigestEncryptUpdate,
            f.C_DecryptDigestUpdate, f.C_SignEncryptUpdate, f.C_DecryptVerifyUpdate,
            f.C_GenerateKey, f.C_GenerateKeyPair, f.C_WrapKey, f.C_UnwrapKey, f.C_DeriveKey,
            f.C_SeedRandom, f.C_GenerateRandom, f.C_GetFunctionStatus, f.C_CancelFunction,
            f.C_WaitForSlotEvent);
  return f;
}

}  // namespace
}  // namespace curvet::pkcs11

CK_RV C_GetFunctionList(CK_FUNCTION_LIST** list) {
  static CK_FUNCTION_LIST functions = curvet::pkcs11::Functions();
  if (list == nullptr) return CKR_ARGUMENTS_BAD;
  *list = &functions;
  return CKR_OK;
}
