#include "crypto/algorithms/mix_ups.h"

#include <array>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/hex_or_base64.h"
#include "crypto/algorithms/bls.h"
#include "crypto/algorithms/key_files.h"
#include "crypto/algorithms/sha2.h"
#include "curvet/sha3.h"

namespace curvet {
namespace {

constexpr size_t kLongestMessageForPairs = 64 << 10;
constexpr size_t kLongestSignatureText = 4096;
constexpr size_t kRecoverableSize = 65;
constexpr uint8_t kEthereumIdOffset = 27;

struct Claim {
  const Algorithm* algorithm;
  std::string_view public_key_file;
  std::string bytes;
  SignatureInput options;  // all but its bytes
  std::string signature;
  std::string bls_tag{};  // empty for the algorithm's own
  std::vector<MixUp> mix_ups{};

  const SignatureScheme& scheme() const { return *algorithm->signature_scheme(); }
};

bool Verifies(const Claim& claim) {
  const auto key = ReadPublicKey(*claim.algorithm, claim.public_key_file, "public_key");
  if (!key.ok()) return false;
  if (!claim.bls_tag.empty()) {
    curvet_bls_suite suite = claim.algorithm->bls_scheme()->suite();
    suite.scheme = CURVET_BLS_BASIC;
    suite.dst = In(claim.bls_tag);
    suite.dst_len = claim.bls_tag.size();
    const auto bytes = [](std::string_view b) { return curvet_bls_bytes{In(b), b.size()}; };
    return curvet_bls_verify_vartime(&suite, bytes(*key), bytes(claim.bytes),
                                     bytes(claim.signature)) == CURVET_OK;
  }
  SignatureInput input = claim.options;
  input.bytes = claim.bytes;
  return claim.scheme().NewVerifier(*key)->Verify(input, claim.signature) == Verdict::kValid;
}

// Claims that differ from `base` by one mix-up each.
class Variants {
 public:
  explicit Variants(const Claim& claim) : base(claim) {}

  // The caller makes the change.
  Claim& Add(const char* code, std::string description) {
    Claim& claim = claims.emplace_back(base);
    claim.mix_ups.push_back({code, std::move(description)});
    return claim;
  }

  const Claim& base;
  std::vector<Claim> claims;
};

void VaryLineEnds(Variants& out) {
  const std::string& message = out.base.bytes;
  if (out.base.options.is_digest) return;
  if (message.ends_with('\n')) {
    out.Add("TRAILING_NEWLINE", "the signed message lacks the trailing newline that this one has")
        .bytes.resize(message.size() - (message.ends_with("\r\n") ? 2 : 1));
  }
  for (const char* line_end : {"\n", "\r\n"}) {
    out.Add("TRAILING_NEWLINE", "the signed message has a trailing newline that this one lacks")
        .bytes += line_end;
  }
  const bool has_crlf = message.find("\r\n") != std::string::npos;
  if (message.find('\n') != std::string::npos) {
    out.Add("LINE_ENDS", absl::StrCat("the signed message has ", has_crlf ? "LF" : "CRLF",
                                      " line ends, and this one does not"))
        .bytes = has_crlf ? absl::StrReplaceAll(message, {{"\r\n", "\n"}})
                          : absl::StrReplaceAll(message, {{"\n", "\r\n"}});
  }
  constexpr std::string_view kMark = "\ufeff";
  if (message.starts_with(kMark)) {
    out.Add("BYTE_ORDER_MARK", "the signed message lacks the byte order mark that this one has")
        .bytes.erase(0, kMark.size());
  }
}

void VaryHashing(Variants& out) {
  const Claim& base = out.base;
  if (base.options.is_digest) {
    out.Add("HASHED_TWICE", "hashed twice: the signer was given this digest as a message")
        .options.is_digest = false;
    return;
  }
  if (!base.bytes.empty() && base.bytes.size() == base.scheme().DigestSizeFor(base.options)) {
    out.Add("HASHED_TWICE", "hashed twice: this message is already the digest; give it as one")
        .options.is_digest = true;
  }
  const auto add = [&](const char* hash, std::string digest) {
    out.Add("HASHED_TWICE", absl::StrCat("hashed twice: the signer was given the message's ", hash,
                                         " as a message"))
        .bytes = std::move(digest);
  };
  add("SHA-256", Sha2Of({base.bytes}, CURVET_SHA256_SIZE));
  add("SHA-384", Sha2Of({base.bytes}, CURVET_SHA384_SIZE));
  add("SHA-512", Sha2Of({base.bytes}, CURVET_SHA512_SIZE));
  std::string digest(CURVET_SHA3_256_SIZE, '\0');
  curvet_sha3_256(Out(digest), In(base.bytes), base.bytes.size());
  add("SHA3-256", digest);
}

void VaryEncoding(Variants& out) {
  const Claim& base = out.base;
  if (base.options.is_digest) return;
  const auto decoded = [&](const char* name, const std::optional<Secret>& bytes) {
    if (!bytes) return;
    out.Add("MESSAGE_ENCODING",
            absl::StrCat("this message is ", name, " taken as bytes; decode it first"))
        .bytes = *bytes;
  };
  const auto encoded = [&](const char* name, std::string text) {
    out.Add("MESSAGE_ENCODING", absl::StrCat("the signer took the message's ", name, " as bytes"))
        .bytes = std::move(text);
  };
  decoded("hex", DecodeHex<Secret>(base.bytes));
  decoded("base64", DecodeBase64<Secret>(base.bytes));
  encoded("hex", absl::BytesToHexString(base.bytes));
  encoded("base64", absl::Base64Escape(base.bytes));
}

void VarySignatureText(Variants& out) {
  std::string_view text = out.base.signature;
  if (text.ends_with('\n')) {
    out.Add("TRAILING_NEWLINE", "the signature has a trailing newline").signature.pop_back();
  }
  const bool from_vault = text.starts_with("vault:v");
  if (from_vault) text.remove_prefix(text.rfind(':') + 1);
  if (const std::optional<Secret> bytes = DecodeHexOrBase64<Secret>(text)) {
    out.Add("SIGNATURE_ENCODING",
            from_vault ? "the signature has Vault's prefix; remove it, and decode the base64"
                       : "the signature is hex or base64 taken as bytes; decode it first")
        .signature = *bytes;
  }
}

void VarySignatureFormat(Variants& out) {
  const Claim& base = out.base;
  for (const auto& [format, name] :
       {std::pair(SignatureFormat::kDer, "der"), std::pair(SignatureFormat::kCompact, "compact"),
        std::pair(SignatureFormat::kRecoverable, "recoverable")}) {
    const SignatureFormat asked = base.options.format;
    const bool is_asked =
        format == (asked == SignatureFormat::kDefault ? SignatureFormat::kDer : asked);
    if (is_asked || !base.scheme().HasFormat(format)) continue;
    out.Add("SIGNATURE_FORMAT", absl::StrCat("the signature's format is ", name, "; ask for that"))
        .options.format = format;
  }
  if (base.scheme().HasFormat(SignatureFormat::kRecoverable) &&
      base.signature.size() == kRecoverableSize) {
    Claim& claim = out.Add("SIGNATURE_FORMAT",
                           "the signature is recoverable with Ethereum's last byte; subtract 27");
    claim.options.format = SignatureFormat::kRecoverable;
    Out(claim.signature)[kRecoverableSize - 1] -= kEthereumIdOffset;
  }
}

void VaryAlgorithm(Variants& out) {
  const Claim& base = out.base;
  for (const Algorithm* other : AllAlgorithms()) {
    const SignatureScheme* scheme = other->signature_scheme();
    if (other == base.algorithm || scheme == nullptr || scheme->ChoosesPadding() ||
        !scheme->HasFormat(base.options.format) ||
        (base.options.is_digest && scheme->digest_size() != base.bytes.size())) {
      continue;
    }
    const BlsScheme* ours = base.algorithm->bls_scheme();
    const BlsScheme* theirs = other->bls_scheme();
    std::pair cause("OTHER_ALGORITHM", "another algorithm");
    if (ours != nullptr && theirs != nullptr) {
      cause = curvet_bls_public_key_size(ours->suite().variant) ==
                      curvet_bls_public_key_size(theirs->suite().variant)
                  ? decltype(cause)("OTHER_BLS_TAG", "another BLS tag")
                  : decltype(cause)("OTHER_KEY_GROUP", "another key group");
    }
    Claim& claim = out.Add(cause.first, absl::StrCat("it was signed with ", cause.second,
                                                     ", that of ", std::string(other->name())));
    claim.algorithm = other;
    claim.options.hash_size = 0;
    claim.options.merkle_root.reset();
  }
}

// Tags that no algorithm here has: those of proofs, and the other group's, as one drand network
// has.
void VaryBlsTag(Variants& out) {
  if (out.base.algorithm->bls_scheme() == nullptr) return;
  for (const char* group : {"G1", "G2"}) {
    for (const auto& [kind, ending] :
         {std::pair("SIG", "NUL"), std::pair("SIG", "POP"), std::pair("POP", "POP")}) {
      const std::string tag =
          absl::StrCat("BLS_", kind, "_BLS12381", group, "_XMD:SHA-256_SSWU_RO_", ending, "_");
      out.Add("OTHER_BLS_TAG", "it was signed with another BLS tag, " + tag).bls_tag = tag;
    }
  }
}

void VaryStrictness(Variants& out) {
  if (out.base.algorithm->key_type() == KeyType::kSecp256k1) {
    out.Add("HIGH_S", "the signature has high S; replace s by n - s, or allow high S")
        .options.allow_high_s = true;
  }
  if (out.base.scheme().HasPadding(RsaPadding::kPss)) {
    out.Add("PSS_SALT_LENGTH", "the PSS salt length is not the digest's").options.pss_salt_size =
        kAnySalt;
  }
}

// Two mix-ups are tried only in this order, in which mistakes tend to be made.
constexpr std::array kKinds = {VaryLineEnds,        VaryHashing,   VaryEncoding, VarySignatureText,
                               VarySignatureFormat, VaryAlgorithm, VaryBlsTag,   VaryStrictness};

// A claim with `count` more mix-ups, of the kinds from `first` on, that verifies.
std::optional<Claim> Search(const Claim& claim, size_t first, int count) {
  if (count == 0) return Verifies(claim) ? std::optional(claim) : std::nullopt;
  for (size_t kind = first; kind < kKinds.size(); kind++) {
    Variants variants(claim);
    kKinds[kind](variants);
    for (const Claim& variant : variants.claims) {
      if (std::optional<Claim> found = Search(variant, kind + 1, count - 1)) return found;
    }
  }
  return std::nullopt;
}

void NameSaltLength(Claim& claim) {
  const std::string digest =
      Sha2Of({claim.bytes, claim.options.is_digest}, claim.scheme().DigestSizeFor(claim.options));
  claim.bytes = digest;
  claim.options.is_digest = true;
  for (size_t size = 0; size < claim.signature.size(); size++) {
    claim.options.pss_salt_size = size;
    if (!Verifies(claim)) continue;
    claim.mix_ups.back().description = absl::StrCat("the PSS salt length is ", size, ", not ",
                                                    digest.size(), "; allow any salt length");
    return;
  }
}

// With the key in the wrong group nothing can be verified, but the length tells.
std::vector<MixUp> GuessFromLength(const Claim& claim) {
  const BlsScheme* bls = claim.algorithm->bls_scheme();
  if (bls == nullptr ||
      claim.signature.size() != curvet_bls_public_key_size(bls->suite().variant)) {
    return {};
  }
  return {{"OTHER_KEY_GROUP",
           "the signature has the length of those of the other key group (minpk against minsig), "
           "which needs the signer's public key in that group"}};
}

}  // namespace

std::vector<MixUp> FindMixUps(const Algorithm& algorithm, std::string_view public_key,
                              SignatureInput input, std::string_view signature) {
  if (signature.size() > kLongestSignatureText) return {};
  const Claim claim{&algorithm, public_key, std::string(input.bytes), input,
                    std::string(signature)};
  std::optional<Claim> found = Search(claim, 0, 1);
  if (!found && claim.bytes.size() <= kLongestMessageForPairs) found = Search(claim, 0, 2);
  if (!found) return GuessFromLength(claim);
  if (found->mix_ups.back().code == "PSS_SALT_LENGTH") NameSaltLength(*found);
  return std::move(found->mix_ups);
}

}  // namespace curvet
