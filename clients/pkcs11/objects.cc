// It only cuts DER apart. OpenSSL's readers of keys and certificates might call the very engine or
// provider that has called us.
#include "clients/pkcs11/objects.h"

#include <openssl/asn1.h>

#include <algorithm>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "curvet/sha2.h"

namespace curvet::pkcs11 {
namespace {

using Attributes = decltype(Object::attributes);

struct Element {
  std::string whole, contents;
};

// Those that stand one after another in `der`, of which there must be `least`.
std::vector<Element> ElementsIn(std::string_view der, size_t least) {
  constexpr int kFailed = 0x80, kIndefinite = 1;
  std::vector<Element> elements;
  while (!der.empty()) {
    const auto* const start = reinterpret_cast<const uint8_t*>(der.data());
    const uint8_t* cursor = start;
    long size = 0;
    int tag = 0, kind = 0;
    if ((ASN1_get_object(&cursor, &size, &tag, &kind, std::ssize(der)) & (kFailed | kIndefinite)) !=
        0)
      break;
    const std::string_view whole = der.substr(0, cursor - start + size);
    elements.push_back({std::string(whole), std::string(whole.substr(cursor - start))});
    der.remove_prefix(whole.size());
  }
  Require(der.empty() && elements.size() >= least, CKR_DEVICE_ERROR, "the server sent damaged DER");
  return elements;
}

std::vector<Element> MembersOf(std::string_view sequence, size_t least) {
  return ElementsIn(ElementsIn(sequence, 1)[0].contents, least);
}

// The tag and the length, for fewer than 128 bytes.
std::string Tagged(int tag, const std::string& contents) {
  return std::string{static_cast<char>(tag), static_cast<char>(contents.size())} + contents;
}

std::string Unsigned(const std::string& integer) {
  return integer.substr(std::min(integer.find_first_not_of('\0'), integer.size()));
}

std::string Ulong(CK_ULONG number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

void SetFlags(Attributes& attributes, bool on, std::initializer_list<CK_ATTRIBUTE_TYPE> types) {
  for (const CK_ATTRIBUTE_TYPE type : types) attributes[type] = std::string(1, on ? 1 : 0);
}

std::string IdOf(const std::string& bytes) {
  uint8_t hash[CURVET_SHA256_SIZE];
  curvet_sha256(hash, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  return {hash, hash + 20};
}

Object ObjectOf(Slot slot, CK_OBJECT_CLASS kind, const std::string& label, const std::string& id,
                Attributes attributes) {
  attributes.insert(
      {{CKA_CLASS, Ulong(kind)}, {CKA_LABEL, label}, {CKA_ID, id}, {CKA_SUBJECT, ""}});
  SetFlags(attributes, true, {CKA_TOKEN});
  SetFlags(attributes, false, {CKA_PRIVATE, CKA_MODIFIABLE, CKA_COPYABLE, CKA_DESTROYABLE});
  return {slot, std::move(attributes)};
}

// Those that the private and the public key share. It sets the key's type and size too.
Attributes PublicNumbers(Key& key, bool is_rsa, const std::string& public_key) {
  const std::vector<Element> info = MembersOf(public_key, 2);
  const std::string bits = info[1].contents.substr(std::min<size_t>(1, info[1].contents.size()));
  if (is_rsa) {
    const std::vector<Element> numbers = MembersOf(bits, 2);
    const std::string modulus = Unsigned(numbers[0].contents);
    key.signature_size = modulus.size();
    return {{CKA_MODULUS, modulus},
            {CKA_MODULUS_BITS, Ulong(8 * modulus.size())},
            {CKA_PUBLIC_EXPONENT, Unsigned(numbers[1].contents)},
            {CKA_PUBLIC_KEY_INFO, public_key}};
  }
  key.type = CKK_EC;
  key.signature_size = bits.size() / 2 * 2;
  return {{CKA_EC_PARAMS, MembersOf(info[0].whole, 2)[1].whole},
          {CKA_EC_POINT, Tagged(V_ASN1_OCTET_STRING, bits)},
          {CKA_PUBLIC_KEY_INFO, public_key}};
}

Attributes CertificateAttributes(const std::string& der) {
  std::vector<Element> fields = MembersOf(MembersOf(der, 3)[0].whole, 6);
  if (fields[0].whole[0] != V_ASN1_INTEGER) fields.erase(fields.begin());  // the version
  return {{CKA_CERTIFICATE_TYPE, Ulong(CKC_X_509)}, {CKA_VALUE, der},
          {CKA_SERIAL_NUMBER, fields[0].whole},     {CKA_ISSUER, fields[2].whole},
          {CKA_SUBJECT, fields[4].whole},           {CKA_TRUSTED, std::string(1, 0)}};
}

// The first is the key's own, and has its label and its ID.
std::vector<Object> CertificatesIn(const std::string& chain, Slot slot, std::string label,
                                   std::string id) {
  // Between the dashes stand, in turn, a line end, BEGIN, the base64 and END.
  const std::vector<std::string> parts = absl::StrSplit(chain, "-----");
  std::vector<Object> objects;
  for (size_t at = 2; at < parts.size(); at += 4) {
    std::string der;
    Require(absl::Base64Unescape(parts[at], &der), CKR_DEVICE_ERROR);
    if (!objects.empty()) {
      id = IdOf(der);
      label = "issuer " + absl::BytesToHexString(id.substr(0, 8));
    }
    objects.push_back(ObjectOf(slot, CKO_CERTIFICATE, label, id, CertificateAttributes(der)));
  }
  return objects;
}

}  // namespace

std::vector<Object> ObjectsOf(const std::string& name, uint32_t version,
                              const std::string& algorithm, const std::string& public_key,
                              const std::string& certificate_chain) {
  Key key{name, version};
  Attributes shared;
  if (algorithm == "ed25519") {
    key.type = CKK_EC_EDWARDS;
    key.signature_size = 64;
    shared = {{CKA_EC_PARAMS, Tagged(V_ASN1_OBJECT, "\x2b\x65\x70")},  // 1.3.101.112
              {CKA_EC_POINT, Tagged(V_ASN1_OCTET_STRING, public_key)}};
  } else if (algorithm.starts_with("rsa-") || algorithm.starts_with("ecdsa-")) {
    shared = PublicNumbers(key, algorithm.starts_with("rsa-"), public_key);
  } else {
    return {};
  }
  shared[CKA_KEY_TYPE] = Ulong(key.type);
  SetFlags(shared, false, {CKA_DERIVE, CKA_LOCAL});
  const Slot slot = key.type == CKK_EC_EDWARDS ? kEd25519Slot : kMainSlot;
  const std::string id = IdOf(name + '\0' + std::to_string(version) + '\0' + public_key);

  std::vector<Object> objects = {ObjectOf(slot, CKO_PRIVATE_KEY, name, id, shared),
                                 ObjectOf(slot, CKO_PUBLIC_KEY, name, id, shared)};
  objects[0].signs_with = std::make_shared<Key>(key);
  SetFlags(objects[0].attributes, true, {CKA_SIGN, CKA_SENSITIVE});
  // Nothing is claimed of the past: the key may have been imported, or exported by other means.
  SetFlags(objects[0].attributes, false,
           {CKA_DECRYPT, CKA_UNWRAP, CKA_SIGN_RECOVER, CKA_EXTRACTABLE, CKA_ALWAYS_SENSITIVE,
            CKA_NEVER_EXTRACTABLE, CKA_ALWAYS_AUTHENTICATE});
  SetFlags(objects[1].attributes, true, {CKA_VERIFY});
  SetFlags(objects[1].attributes, false, {CKA_ENCRYPT, CKA_WRAP, CKA_VERIFY_RECOVER, CKA_TRUSTED});

  // OpenSSL, and so the server, also takes certificates in BER. One must not hide every key.
  try {
    std::ranges::move(CertificatesIn(certificate_chain, slot, name, id),
                      std::back_inserter(objects));
  } catch (const Refusal&) {
    Complain("the certificates of " + name + " are left out, since they are not DER");
  }
  return objects;
}

}  // namespace curvet::pkcs11
