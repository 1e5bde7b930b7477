// RSA-PSS and PKCS #1 v1.5, from the core. OpenSSL only makes keys and reads their DER.
// The stored private key is the DER of PKCS #1's RSAPrivateKey.
#include "crypto/algorithms/rsa.h"

#include <openssl/rsa.h>
#include <openssl/x509.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

#include "absl/strings/str_cat.h"
#include "base/alarms.h"
#include "base/errors.h"
#include "crypto/algorithms/families.h"
#include "crypto/algorithms/sha2.h"
#include "crypto/formats/rsa_parts.h"
#include "curvet/rsa.h"

namespace curvet {
namespace {

constexpr const char* kBadNumbers =
    "must have an odd modulus, and an odd exponent from 3 to 2^32 - 1";

std::atomic<bool> use_two_threads = false;

// Runs the second half of each signature of the one thread that owns it.
class Helper {
 public:
  // Null while the system allows no more threads.
  static Helper* OfThisThread() try {
    thread_local Helper helper;
    return &helper;
  } catch (const std::system_error&) {
    return nullptr;
  }

  static void RunBoth(void* context, void (*task)(void*), void* first, void* second) {
    Helper& helper = *static_cast<Helper*>(context);
    std::unique_lock lock(helper.mutex_);
    helper.task_ = task;
    helper.half_ = second;
    lock.unlock();
    helper.changed_.notify_one();
    task(first);
    lock.lock();
    helper.changed_.wait(lock, [&] { return helper.task_ == nullptr; });
  }

 private:
  void Serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return task_ != nullptr; })) {
      task_(half_);
      task_ = nullptr;
      changed_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  void (*task_)(void*) = nullptr;
  void* half_ = nullptr;
  std::jthread thread_{[this](const std::stop_token& stop) { Serve(stop); }};
};

static_assert(kAnySalt == CURVET_RSA_ANY_SALT);

// With the padding kDefault each call chooses, and PSS with SHA-256 is the default.
struct Parameters {
  RsaPadding padding;
  size_t bits;
  size_t digest_size;

  bool is_fixed() const { return padding != RsaPadding::kDefault; }
  bool UsesPss(const SignatureInput& input) const {
    return (is_fixed() ? padding : input.padding) != RsaPadding::kPkcs1;
  }
  std::string DigestOf(const SignatureInput& input) const {
    return Sha2Of(input, input.hash_size != 0 ? input.hash_size : digest_size);
  }

  // A fixed key may have come in a file that binds it to a salt of the digest's size.
  absl::StatusOr<size_t> SaltSize(const SignatureInput& input, size_t hash_size) const {
    const size_t longest = is_fixed() ? hash_size : bits / 8 - hash_size - 2;
    const size_t asked = input.pss_salt_size.value_or(hash_size);
    if (asked == kAnySalt) return longest;
    if (is_fixed() ? asked == longest : asked <= longest) return asked;
    return InvalidField("salt_length",
                        absl::StrCat("must be ", is_fixed() ? "" : "at most ", longest));
  }
};

curvet_rsa_hash HashOf(std::string_view digest) {
  if (digest.size() == CURVET_SHA256_SIZE) return CURVET_RSA_SHA256;
  return digest.size() == CURVET_SHA384_SIZE ? CURVET_RSA_SHA384 : CURVET_RSA_SHA512;
}

curvet_rsa_integer IntegerOf(std::string_view bytes) { return {In(bytes), bytes.size()}; }

class RsaSigner final : public Signer {
 public:
  explicit RsaSigner(const Parameters& parameters) : parameters_(parameters) {}
  ~RsaSigner() override { curvet_wipe(&key_, sizeof key_); }

  curvet_status Load(const EVP_PKEY& pkey) {
    const formats::RsaParts in = formats::RsaPartsOf(pkey);
    const curvet_rsa_key_parts parts = {IntegerOf(in.n),        IntegerOf(in.e),  IntegerOf(in.p),
                                        IntegerOf(in.q),        IntegerOf(in.dp), IntegerOf(in.dq),
                                        IntegerOf(in.q_inverse)};
    return curvet_rsa_private_key_init(&key_, &parts);
  }

  absl::StatusOr<std::string> Sign(SignatureInput input) const override {
    const curvet_rsa_threads two = {Helper::RunBoth,
                                    use_two_threads ? Helper::OfThisThread() : nullptr};
    const curvet_rsa_threads* threads = two.context != nullptr ? &two : nullptr;
    const std::string digest = parameters_.DigestOf(input);
    ASSIGN_OR_RETURN(const size_t salt_size, parameters_.SaltSize(input, digest.size()));
    const Secret random = RandomSecret(CURVET_RSA_RANDOM_SIZE + salt_size);  // then the salt
    std::string signature(curvet_rsa_size(&key_.public_key), '\0');
    const curvet_status status =
        parameters_.UsesPss(input)
            ? curvet_rsa_sign_pss(Out(signature), signature.size(), &key_, HashOf(digest),
                                  In(digest), digest.size(), In(random) + CURVET_RSA_RANDOM_SIZE,
                                  salt_size, In(random), threads)
            : curvet_rsa_sign_pkcs1(Out(signature), signature.size(), &key_, HashOf(digest),
                                    In(digest), digest.size(), In(random), threads);
    if (status == CURVET_OK) return signature;
    if (status != CURVET_FAULT) return absl::InternalError(curvet_status_text(status));
    Raise(Alarm::kSigningFault, "an RSA signature failed its check",
          "suspect this machine's hardware");
    return Error(absl::StatusCode::kInternal, "SIGNING_FAULT",
                 "the signature failed the server's own check, and was not released");
  }

 private:
  const Parameters parameters_;
  curvet_rsa_private_key key_{};
};

class RsaVerifier final : public Verifier {
 public:
  RsaVerifier(const Parameters& parameters, std::string_view public_key) : parameters_(parameters) {
    const auto pkey = formats::FromDer<EVP_PKEY_free>(d2i_PUBKEY, public_key);
    if (!pkey) return;
    const formats::RsaParts in = formats::RsaPartsOf(*pkey);
    usable_ = curvet_rsa_public_key_init(&key_, IntegerOf(in.n), IntegerOf(in.e)) == CURVET_OK &&
              8 * curvet_rsa_size(&key_) == parameters.bits;
  }

  Verdict Verify(SignatureInput input, std::string_view signature) const override {
    if (!usable_) return Verdict::kInvalidPublicKey;
    if (signature.size() != curvet_rsa_size(&key_)) return Verdict::kMalformedSignature;
    const std::string digest = parameters_.DigestOf(input);
    const curvet_status status =
        parameters_.UsesPss(input)
            ? curvet_rsa_verify_pss_vartime(&key_, HashOf(digest), In(digest), digest.size(),
                                            input.pss_salt_size.value_or(digest.size()),
                                            In(signature), signature.size())
            : curvet_rsa_verify_pkcs1_vartime(&key_, HashOf(digest), In(digest), digest.size(),
                                              In(signature), signature.size());
    return status == CURVET_OK ? Verdict::kValid : Verdict::kMismatch;
  }

 private:
  const Parameters parameters_;
  curvet_rsa_public_key key_{};
  bool usable_ = false;
};

class Rsa final : public Algorithm, SignatureScheme {
 public:
  explicit Rsa(const Parameters& parameters) : parameters_(parameters) {
    const auto [padding, bits, digest_size] = parameters;
    const bool pss = padding == RsaPadding::kPss;
    jws_name_ = absl::StrCat(pss ? "PS" : "RS", 8 * digest_size);
    name_ = parameters.is_fixed()
                ? absl::StrCat(pss ? "rsa-pss-" : "rsa-pkcs1-", bits, "-sha", 8 * digest_size)
                : absl::StrCat("rsa-", bits);
  }

  std::string_view name() const override { return name_; }
  KeyType key_type() const override { return KeyType::kRsa; }
  const SignatureScheme* signature_scheme() const override { return this; }
  size_t digest_size() const override { return parameters_.digest_size; }
  std::string_view jws_name() const override { return jws_name_; }
  bool HasHash(size_t size) const override {
    return parameters_.is_fixed() ? size == digest_size() : IsSha2Size(size);
  }
  bool HasPadding(RsaPadding padding) const override {
    return parameters_.is_fixed() ? padding == parameters_.padding
                                  : padding != RsaPadding::kUnknown;
  }

  absl::StatusOr<KeyPair> Generate() const override {
    const formats::Pkey pkey(EVP_RSA_gen(parameters_.bits));
    if (!pkey) return formats::OpenSslFailure();
    return PairOf(*pkey);
  }

  absl::StatusOr<KeyPair> ImportRaw(std::string_view der) const override {
    const formats::Pkey pkey = Parse(der);
    const std::string problem = TypeOrSizeProblem(pkey.get());
    if (!problem.empty()) return InvalidPrivateKey(problem);
    return PairOf(*pkey);
  }

  absl::StatusOr<std::unique_ptr<const Signer>> NewSigner(std::string_view der) const override {
    const formats::Pkey pkey = Parse(der);
    auto signer = std::make_unique<RsaSigner>(parameters_);
    if (!pkey || signer->Load(*pkey) != CURVET_OK) {
      return absl::InternalError("a stored RSA key does not load");
    }
    return signer;
  }

  std::unique_ptr<const Verifier> NewVerifier(std::string_view public_key) const override {
    return std::make_unique<RsaVerifier>(parameters_, public_key);
  }

  // Empty if there is none. `pkey` is null for bytes that are no key.
  std::string TypeOrSizeProblem(const EVP_PKEY* pkey) const {
    if (pkey == nullptr) return "is not an RSA key as PEM, DER, JWK or OpenSSH's format";
    const size_t bits = EVP_PKEY_get_bits(pkey);
    if (bits == parameters_.bits) return "";
    return absl::StrCat("is an RSA key of ", bits, " bits, but ", name_, " needs ",
                        parameters_.bits);
  }

 private:
  static formats::Pkey Parse(std::string_view der) {
    return formats::FromDer<EVP_PKEY_free>(d2i_AutoPrivateKey, der);
  }

  absl::StatusOr<KeyPair> PairOf(const EVP_PKEY& pkey) const {
    const curvet_status status = std::make_unique<RsaSigner>(parameters_)->Load(pkey);
    if (status == CURVET_BAD_ARGUMENT) return InvalidPrivateKey(kBadNumbers);
    if (status != CURVET_OK) {
      return InvalidPrivateKey("is a damaged RSA key: its numbers do not belong together");
    }
    KeyPair pair{formats::ToDer(i2d_PrivateKey, &pkey),
                 std::string(formats::ToDer(i2d_PUBKEY, &pkey))};
    if (pair.private_key.empty() || pair.public_key.empty()) return formats::OpenSslFailure();
    return pair;
  }

  const Parameters parameters_;
  std::string name_, jws_name_;
};

std::deque<Rsa> EveryRsaAlgorithm() {
  std::deque<Rsa> algorithms;
  for (const size_t bits : {2048, 3072, 4096}) {
    algorithms.emplace_back(Parameters{RsaPadding::kDefault, bits, CURVET_SHA256_SIZE});
    for (const size_t size : {CURVET_SHA256_SIZE, CURVET_SHA384_SIZE, CURVET_SHA512_SIZE}) {
      algorithms.emplace_back(Parameters{RsaPadding::kPss, bits, size});
      algorithms.emplace_back(Parameters{RsaPadding::kPkcs1, bits, size});
    }
  }
  return algorithms;
}

}  // namespace

void UseTwoThreadsForRsa() { use_two_threads = true; }

std::string RsaKeyProblem(const Algorithm& algorithm, std::string_view public_key) {
  const auto pkey = formats::FromDer<EVP_PKEY_free>(d2i_PUBKEY, public_key);
  const std::string problem = static_cast<const Rsa&>(algorithm).TypeOrSizeProblem(pkey.get());
  return problem.empty() ? kBadNumbers : problem;
}

Family RsaFamily() {
  static const std::deque<Rsa> algorithms = EveryRsaAlgorithm();
  Family family;
  for (const Rsa& algorithm : algorithms) family.algorithms.push_back(&algorithm);
  return family;
}

}  // namespace curvet
