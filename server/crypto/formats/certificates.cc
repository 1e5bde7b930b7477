#include "crypto/formats/certificates.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <set>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "crypto/formats/der.h"
#include "crypto/formats/encodings.h"
#include "crypto/formats/openssl.h"
#include "crypto/formats/pem.h"

namespace curvet::formats {
namespace {

constexpr size_t kLongestChain = 10;

using Certificate = Owned<X509, X509_free>;

absl::StatusOr<std::vector<Certificate>> CertificatesIn(std::string_view file) {
  std::set<Secret> encodings;
  if (IsDerSequence(file)) {
    encodings.emplace(file);
  } else {
    for (const PemBlock& block : FindPemBlocks(PlainText(file))) {
      if (block.label != "CERTIFICATE") {
        return Fault("has a PEM block of " + Quoted(block.label) + "; give only certificates");
      }
      encodings.insert(block.bytes.value_or(""));
    }
  }
  if (encodings.empty()) return Fault("holds no certificate as PEM or DER");
  if (encodings.size() > kLongestChain) return Fault("holds more than 10 certificates");
  std::vector<Certificate> certificates;
  for (const Secret& der : encodings) {
    if (!certificates.emplace_back(FromDer<X509_free>(d2i_X509, der))) {
      return Fault(
          "holds a certificate that is damaged, or a bundle; convert PKCS #7 with: openssl pkcs7 "
          "-print_certs");
    }
  }
  return certificates;
}

}  // namespace

absl::StatusOr<std::string> ReadCertificateChain(std::string_view file,
                                                 std::string_view public_key) {
  const absl::Cleanup forget_failed_checks = ERR_clear_error;
  ASSIGN_OR_RETURN(std::vector<Certificate> rest, CertificatesIn(file));
  const Pkey key = FromDer<EVP_PKEY_free>(d2i_PUBKEY, public_key);
  Certificate last;
  const auto is_next = [&](const Certificate& certificate) {
    EVP_PKEY* its_key = X509_get0_pubkey(certificate.get());
    if (its_key == nullptr || !key) return false;
    if (!last) return EVP_PKEY_eq(its_key, key.get()) == 1;
    return X509_check_issued(certificate.get(), last.get()) == X509_V_OK &&
           X509_verify(last.get(), its_key) == 1;
  };
  std::string chain;
  while (!rest.empty()) {
    const auto next = std::ranges::find_if(rest, is_next);
    if (next == rest.end()) {
      return Fault(last ? "holds a certificate that is no part of the key's chain of issuers"
                        : "holds no certificate for the public key of that version");
    }
    last = std::move(*next);
    rest.erase(next);
    chain += WritePem("CERTIFICATE", ToDer(i2d_X509, last.get()));
  }
  return chain;
}

}  // namespace curvet::formats
