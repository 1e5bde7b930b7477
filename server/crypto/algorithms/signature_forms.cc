#include "crypto/algorithms/signature_forms.h"

#include <openssl/ec.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "base/hex_or_base64.h"
#include "base/text.h"
#include "crypto/formats/openssl.h"
#include "crypto/formats/versioned.h"

namespace curvet {
namespace {

using EcdsaPair = formats::Owned<ECDSA_SIG, ECDSA_SIG_free>;

// `text` itself, unless it is a JSON string, or a reply of ours or of Vault's.
std::string ValueInJson(std::string_view text) {
  constexpr size_t kLongestReply = 64 << 10;
  if (text.size() > kLongestReply) return std::string(text);
  const nlohmann::json whole = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (whole.is_string()) return whole;
  const nlohmann::json& reply = whole.contains("data") ? whole["data"] : whole;
  for (const char* name : {"signature", "jwt", "ciphertext", "mac", "hmac"}) {
    if (reply.contains(name) && reply[name].is_string()) return reply[name];
  }
  return std::string(text);
}

std::optional<std::string> BytesSpelledBy(std::string_view text) {
  if (text.starts_with(formats::kVersionedPrefix)) {
    return DecodeBase64(text.substr(text.rfind(':') + 1));
  }
  if (std::ranges::count(text, '.') == 2) return DecodeBase64(text.substr(text.rfind('.') + 1));
  // Words, and so PEM's armour too, would pass for base64.
  return text.find(' ') == std::string_view::npos ? DecodeHexOrBase64(text) : DecodeHex(text);
}

void AddEcdsaFormats(std::vector<std::string>& forms, const BIGNUM& r, const BIGNUM& s, int size) {
  constexpr char kRecoveryIds = 4;
  std::string compact(size_t{2} * size, '\0');
  const EcdsaPair pair(ECDSA_SIG_new());
  if (BN_bn2binpad(&r, Out(compact), size) < 0 || BN_bn2binpad(&s, Out(compact) + size, size) < 0 ||
      !pair || ECDSA_SIG_set0(pair.get(), BN_dup(&r), BN_dup(&s)) != 1) {
    return;
  }
  forms.emplace_back(formats::ToDer(i2d_ECDSA_SIG, pair.get()));
  forms.push_back(compact);
  for (char id = 0; id < kRecoveryIds; id++) forms.push_back(compact + id);
}

// Anyone can turn (r, s) into (r, n - s), which verifies as well.
void AddEcdsaForms(std::vector<std::string>& forms, const BIGNUM& r, const BIGNUM& s) {
  for (const KeyType type : {KeyType::kP256, KeyType::kP384, KeyType::kSecp256k1}) {
    const int size = static_cast<int>(ScalarSize(type));
    AddEcdsaFormats(forms, r, s, size);
    const formats::Owned<EC_GROUP, EC_GROUP_free> group(
        EC_GROUP_new_by_curve_name(formats::CurveOf(type)));
    const formats::Bignum negated(BN_new());
    if (group && negated && BN_sub(negated.get(), EC_GROUP_get0_order(group.get()), &s) == 1) {
      AddEcdsaFormats(forms, r, *negated, size);
    }
  }
}

// Whether `bytes` start as an ECDSA signature in DER does, and end before it would.
bool IsCutDer(std::string_view bytes) {
  constexpr std::string_view kPairSizes = "\x44\x45\x46\x64\x65\x66";
  constexpr std::string_view kScalarSizes = "\x20\x21\x30\x31";
  return bytes[0] == V_ASN1_CONSTRUCTED + V_ASN1_SEQUENCE && bytes[2] == V_ASN1_INTEGER &&
         kPairSizes.find(bytes[1]) != std::string_view::npos &&
         kScalarSizes.find(bytes[3]) != std::string_view::npos &&
         bytes.size() - 2 < static_cast<uint8_t>(bytes[1]);
}

// Adds nothing unless one of our algorithms gives such bytes.
void AddForms(std::vector<std::string>& forms, std::string_view bytes) {
  constexpr size_t kFixedSizes[] = {32, 48, 64, 65, 96, 256, 384, 512};
  constexpr size_t kLongestEcdsa = 128;
  if (bytes.size() <= kLongestEcdsa) {
    if (const EcdsaPair der = formats::FromDer<ECDSA_SIG_free>(d2i_ECDSA_SIG, bytes)) {
      AddEcdsaForms(forms, *ECDSA_SIG_get0_r(der.get()), *ECDSA_SIG_get0_s(der.get()));
    }
  }
  if (std::ranges::count(kFixedSizes, bytes.size()) == 0 || IsCutDer(bytes)) return;
  forms.emplace_back(bytes);
  const size_t half = bytes.size() / 2;  // A last, odd byte is a recovery ID.
  if (half == ScalarSize(KeyType::kP256) || half == ScalarSize(KeyType::kP384)) {
    const formats::Bignum r = formats::ToBignum(bytes.substr(0, half));
    const formats::Bignum s = formats::ToBignum(bytes.substr(half, half));
    if (r && s) AddEcdsaForms(forms, *r, *s);
  }
}

bool IsText(std::string_view bytes) {
  return std::ranges::all_of(
      bytes, [](char c) { return absl::ascii_isprint(c) || absl::ascii_isspace(c); });
}

}  // namespace

absl::StatusOr<std::vector<std::string>> FormsOfSignature(std::string_view file,
                                                          bool may_be_ciphertext,
                                                          std::string_view field) {
  constexpr size_t kShortestValue = 28;  // a nonce and a tag
  const std::string text = ValueInJson(Trim(NormalizeText(file)));
  const std::string bytes = IsText(text) ? BytesSpelledBy(text).value_or("") : std::string(file);
  if (bytes.size() < kShortestValue) {
    return InvalidField(
        field, "is not a signature as raw bytes, hex, base64, vault:vN:BASE64 or a JWS, or is cut");
  }
  if (IsText(bytes)) {
    return InvalidField(field, "is not a signature: it decodes to text, as if encoded twice");
  }
  std::vector<std::string> forms;
  // A ciphertext is logged as its text.
  if (may_be_ciphertext && text.starts_with(formats::kVersionedPrefix)) forms.push_back(text);
  // A line's end may have been added, or be the signature's own last bytes.
  for (size_t size = bytes.find_last_not_of("\r\n") + 1; size <= bytes.size(); size++) {
    AddForms(forms, std::string_view(bytes).substr(0, size));
  }
  if (!forms.empty()) return forms;
  return InvalidField(field, absl::StrCat("is not a signature: its ", bytes.size(),
                                          " bytes are a part of one, or something else"));
}

}  // namespace curvet
