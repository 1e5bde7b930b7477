#include "store/pkcs11_key.h"

#include <dlfcn.h>
#include <fcntl.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "base/label.h"
#include "base/text.h"
#include "store/file.h"
#include "store/keyring.h"

// Last, for their macros.
#include <p11-kit/p11-kit.h>
#include <p11-kit/uri.h>

namespace curvet::store {
namespace {

constexpr size_t kMaxPinFileSize = 1024;
constexpr char kWrappedFormat = 1;
constexpr size_t kGcmIvSize = 12, kGcmTagSize = 16;
constexpr size_t kWrappedSize = 1 + kGcmIvSize + Keyring::kKeySize + kGcmTagSize;

absl::Status Succeeded(const char* what, CK_RV result) {
  if (result == CKR_OK) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(what, ": ", p11_kit_strerror(result), " (0x", absl::Hex(result), ")"));
}

// The forms of a file in pin-source: /path, file:/path and file:///path.
std::string AbsolutePathIn(const char* text) {
  std::string_view path = text == nullptr ? "" : text;
  if (path.starts_with("file:")) path.remove_prefix(path.starts_with("file://") ? 7 : 5);
  return std::string(path.starts_with('/') ? path : "");
}

// A PIN that is meant for one token must not use up another's tries, so one alone may match.
absl::StatusOr<CK_SLOT_ID> FindToken(CK_TOKEN_INFO& found, CK_FUNCTION_LIST& module,
                                     P11KitUri* uri) {
  CK_ULONG size = 0;
  RETURN_IF_ERROR(Succeeded("cannot list tokens", module.C_GetSlotList(CK_TRUE, nullptr, &size)));
  std::vector<CK_SLOT_ID> slots(size + 1), matches;
  RETURN_IF_ERROR(
      Succeeded("cannot list tokens", module.C_GetSlotList(CK_TRUE, slots.data(), &size)));
  slots.resize(size);
  const CK_SLOT_ID wanted = p11_kit_uri_get_slot_id(uri);
  for (const CK_SLOT_ID slot : slots) {
    CK_SLOT_INFO place;
    CK_TOKEN_INFO token;
    if ((wanted == CK_SLOT_ID(-1) || wanted == slot) &&
        module.C_GetSlotInfo(slot, &place) == CKR_OK && p11_kit_uri_match_slot_info(uri, &place) &&
        module.C_GetTokenInfo(slot, &token) == CKR_OK &&
        p11_kit_uri_match_token_info(uri, &token)) {
      matches.push_back(slot);
      found = token;
    }
  }
  if (matches.size() == 1) return matches[0];
  return absl::FailedPreconditionError(matches.empty()
                                           ? "the module has no such token; is the HSM connected?"
                                           : "several tokens match; add serial= to the URI");
}

absl::Status CheckTriesLeft(CK_FLAGS flags) {
  if (flags & CKF_USER_PIN_LOCKED) return absl::UnauthenticatedError("the token's PIN is locked");
  if (!(flags & CKF_USER_PIN_FINAL_TRY)) return absl::OkStatus();
  return absl::UnauthenticatedError(
      "one more wrong PIN would lock the token, so none was tried. Check the PIN's file, and log "
      "in once by hand, as with `pkcs11-tool --login`");
}

}  // namespace

absl::StatusOr<Pkcs11Uri> Pkcs11Uri::Parse(const std::string& text) {
  const auto refuse = [](const std::string& problem) {
    return absl::InvalidArgumentError("the HSM's URI " + problem);
  };
  Pkcs11Uri uri;
  uri.parts_.reset(p11_kit_uri_new(), p11_kit_uri_free);
  P11KitUri* parts = uri.parts_.get();
  if (IsQuoted(text)) return refuse("is in quotes; remove them");
  // p11-kit would drop it.
  if (absl::StrContains(text, ' ')) return refuse("has a space; remove it, or write it as %20");
  if (const int code = p11_kit_uri_parse(text.c_str(), P11_KIT_URI_FOR_ANY, parts); code != 0) {
    return refuse(absl::StrCat("does not parse: ", p11_kit_uri_message(code)));
  }
  if (absl::StrContains(absl::AsciiStrToLower(text), "pin-value")) {
    return refuse("may not hold the PIN; put that in a file, and give pin-source=/PATH");
  }
  if (p11_kit_uri_any_unrecognized(parts)) {
    return refuse(
        "has an attribute that is unknown, too long or out of place. The form is "
        "pkcs11:token=LABEL;object=LABEL?module-path=/PATH&pin-source=/PATH");
  }
  const CK_TOKEN_INFO* token = p11_kit_uri_get_token_info(parts);
  if (token->label[0] == 0 && token->serialNumber[0] == 0) return refuse("needs token= or serial=");
  if (!p11_kit_uri_get_attribute(parts, CKA_LABEL) && !p11_kit_uri_get_attribute(parts, CKA_ID)) {
    return refuse("needs object= or id=");
  }
  const char* module = p11_kit_uri_get_module_path(parts);
  if (module == nullptr || module[0] != '/') return refuse("needs ?module-path=, with a full path");
  uri.pin_file_ = AbsolutePathIn(p11_kit_uri_get_pin_source(parts));
  if (uri.pin_file_.empty()) return refuse("needs &pin-source=, with the full path of a file");
  uri.name_ = text.substr(0, text.find('?'));
  return uri;
}

// A guess at what was meant would cost one of the token's tries.
absl::StatusOr<Secret> Pkcs11Uri::ReadPin() const {
  ASSIGN_OR_RETURN(const File file, File::Open(pin_file_, O_RDONLY));
  ASSIGN_OR_RETURN(const Secret bytes, file.Read(kMaxPinFileSize + 1));
  const Secret text(NormalizeText(bytes));
  Secret pin = text.substr(0, text.find('\n'));
  if (bytes.size() <= kMaxPinFileSize && !pin.empty() && Trim(text) == pin && !IsQuoted(pin) &&
      std::ranges::none_of(pin, absl::ascii_iscntrl)) {
    return pin;
  }
  return absl::UnauthenticatedError(
      pin_file_ + " must hold the PIN alone on one line, with no spaces or quotes around it");
}

struct Pkcs11Key::Session {
  CK_FUNCTION_LIST* module = nullptr;  // once it is initialised
  CK_SESSION_HANDLE handle = 0;
  CK_OBJECT_HANDLE key = 0;

  absl::Status Load(P11KitUri* uri) {
    void* library = dlopen(p11_kit_uri_get_module_path(uri), RTLD_NOW | RTLD_LOCAL);
    void* entry = library == nullptr ? nullptr : dlsym(library, "C_GetFunctionList");
    if (entry == nullptr) {
      return absl::FailedPreconditionError(absl::StrCat("cannot load the module: ", dlerror()));
    }
    CK_FUNCTION_LIST* functions = nullptr;
    CK_RV result = reinterpret_cast<CK_C_GetFunctionList>(entry)(&functions);
    if (result == CKR_OK) result = functions->C_Initialize(nullptr);
    RETURN_IF_ERROR(Succeeded("the module does not start; check its own configuration", result));
    module = functions;
    return absl::OkStatus();
  }

  absl::Status LogIn(Secret pin) const {
    const CK_RV result = module->C_Login(handle, CKU_USER, Out(pin), pin.size());
    if (result == CKR_OK || result == CKR_USER_ALREADY_LOGGED_IN) return absl::OkStatus();
    // Whatever the code, which may be the maker's own, the token may have counted a try.
    return absl::UnauthenticatedError(
        absl::StrCat(Succeeded("cannot log in", result).message(), "; it was tried once"));
  }

  absl::Status FindKey(P11KitUri* uri) {
    CK_ULONG size = 0;
    const CK_ATTRIBUTE* named = p11_kit_uri_get_attributes(uri, &size);
    std::vector<CK_ATTRIBUTE> wanted(named, named + size);
    CK_KEY_TYPE aes = CKK_AES;
    wanted.push_back({CKA_KEY_TYPE, &aes, sizeof aes});
    CK_OBJECT_HANDLE keys[2] = {};
    CK_RV result = module->C_FindObjectsInit(handle, wanted.data(), wanted.size());
    if (result == CKR_OK) result = module->C_FindObjects(handle, keys, std::size(keys), &size);
    if (result == CKR_OK) result = module->C_FindObjectsFinal(handle);
    RETURN_IF_ERROR(Succeeded("cannot search the token", result));
    key = keys[0];
    if (size == 1) return absl::OkStatus();
    return absl::FailedPreconditionError(size == 0 ? "the token has no such AES key"
                                                   : "several keys match; add id= to the URI");
  }

  // `start` and `run` are the module's functions for one direction. It may replace the IV.
  absl::StatusOr<Secret> Gcm(const char* what, CK_C_EncryptInit start, CK_C_Encrypt run, Secret& iv,
                             Secret input) const {
    std::string context = "curvet master key";
    CK_GCM_PARAMS gcm = {Out(iv),      iv.size(),      8 * iv.size(),
                         Out(context), context.size(), 8 * kGcmTagSize};
    CK_MECHANISM mechanism = {CKM_AES_GCM, &gcm, sizeof gcm};
    Secret output(2 * kWrappedSize, '\0');
    CK_ULONG size = output.size();
    RETURN_IF_ERROR(Succeeded("it must allow encryption and decryption by CKM_AES_GCM",
                              start(handle, &mechanism, key)));
    RETURN_IF_ERROR(Succeeded(what, run(handle, Out(input), input.size(), Out(output), &size)));
    return output.substr(0, size);
  }
};

Pkcs11Key::Pkcs11Key() : session_(std::make_unique<Session>()) {}

Pkcs11Key::~Pkcs11Key() {
  if (session_->module == nullptr) return;
  if (session_->handle != 0) session_->module->C_CloseSession(session_->handle);
  session_->module->C_Finalize(nullptr);
}

absl::Status Pkcs11Key::Open(const Pkcs11Uri& uri, std::string_view pin) {
  RETURN_IF_ERROR(session_->Load(uri.parts_.get()));
  CK_FUNCTION_LIST& module = *session_->module;
  CK_TOKEN_INFO token = {};
  ASSIGN_OR_RETURN(const CK_SLOT_ID slot, FindToken(token, module, uri.parts_.get()));
  RETURN_IF_ERROR(CheckTriesLeft(token.flags));
  // Nothing is written, but some modules have no read-only sessions.
  const CK_FLAGS mode =
      CKF_SERIAL_SESSION | (token.flags & CKF_WRITE_PROTECTED ? 0 : CKF_RW_SESSION);
  RETURN_IF_ERROR(Succeeded("cannot open a session",
                            module.C_OpenSession(slot, mode, nullptr, nullptr, &session_->handle)));
  RETURN_IF_ERROR(session_->LogIn(Secret(pin)));
  return session_->FindKey(uri.parts_.get());
}

absl::StatusOr<Secret> Pkcs11Key::Wrap(std::string_view key) const {
  const CK_FUNCTION_LIST& module = *session_->module;
  Secret iv = RandomSecret(kGcmIvSize);
  ASSIGN_OR_RETURN(const Secret sealed, session_->Gcm("it does not encrypt", module.C_EncryptInit,
                                                      module.C_Encrypt, iv, Secret(key)));
  Secret wrapped = kWrappedFormat + iv + sealed;
  if (wrapped.size() == kWrappedSize) return wrapped;
  return absl::FailedPreconditionError("its CKM_AES_GCM does not take the caller's IV");
}

absl::StatusOr<Secret> Pkcs11Key::Unwrap(std::string_view wrapped) const {
  if (wrapped.size() != kWrappedSize || wrapped[0] != kWrappedFormat) {
    return absl::DataLossError("the wrapped master key is damaged");
  }
  const CK_FUNCTION_LIST& module = *session_->module;
  Secret iv(wrapped.substr(1, kGcmIvSize));
  absl::StatusOr<Secret> key =
      session_->Gcm("it is not the key that wraps this master key", module.C_DecryptInit,
                    module.C_Decrypt, iv, Secret(wrapped.substr(1 + kGcmIvSize)));
  if (!key.ok() || key->size() == Keyring::kKeySize) return key;
  return absl::FailedPreconditionError("its CKM_AES_GCM gives a plaintext of the wrong size");
}

}  // namespace curvet::store
