// curvet key csr, curvet key set-certificate
#include <openssl/core_names.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/text.h"
#include "buffers.h"
#include "curvet/v1/signing.pb.h"
#include "key_commands.h"

namespace curvet::cli {
namespace {

struct CertificateOptions {
  std::string name, subject, file = "-", out = "-";
  std::vector<std::string> dns_names, addresses, emails, uris;
  uint32_t version = 0;
  bool remove = false;
};

void Expect(bool holds, const std::string& problem = "OpenSSL cannot make the request") {
  if (!holds) throw Failure(problem);
}

template <class T>
std::shared_ptr<T> Own(T* object, void (*free)(T*)) {
  Expect(object != nullptr);
  return {object, free};
}

// "/CN=a/O=b" or "CN=a, O=b", in the order given. A backslash makes the next character plain.
void SetSubject(X509_NAME* name, std::string_view subject) {
  const char separator = subject.starts_with('/') ? '/' : ',';
  std::vector<std::string> parts(1);
  for (size_t at = separator == '/' ? 1 : 0; at < subject.size(); at++) {
    if (subject[at] == separator) {
      parts.emplace_back();
    } else {
      if (subject[at] == '\\' && at + 1 < subject.size()) at++;
      parts.back() += subject[at];
    }
  }
  for (const std::string& part : parts) {
    const size_t equals = part.find('=');
    const std::string field(Trim(part.substr(0, equals))), value(Trim(part.substr(equals + 1)));
    Expect(equals != std::string::npos && !value.empty() &&
               X509_NAME_add_entry_by_txt(name, field.c_str(), MBSTRING_UTF8, BytesOf(value), -1,
                                          -1, 0) == 1,
           "the subject cannot have \"" + part +
               "\"; give --subject like \"CN=example.com, O=Example\", "
               "with \\ before a comma in a value");
  }
}

void SetAlternativeNames(X509_REQ* request, const CertificateOptions& options) {
  const auto names = Own(GENERAL_NAMES_new(), GENERAL_NAMES_free);
  for (const auto& [type, values] :
       {std::pair(GEN_DNS, options.dns_names), std::pair(GEN_IPADD, options.addresses),
        std::pair(GEN_EMAIL, options.emails), std::pair(GEN_URI, options.uris)}) {
    for (const std::string& value : values) {
      const bool is_one = !value.empty() && std::ranges::all_of(value, absl::ascii_isgraph) &&
                          (type == GEN_URI || value.find(',') == std::string::npos);
      GENERAL_NAME* name =
          is_one ? a2i_GENERAL_NAME(nullptr, nullptr, nullptr, type, value.c_str(), 0) : nullptr;
      Expect(
          name != nullptr && sk_GENERAL_NAME_push(names.get(), name) > 0,
          "\"" + value +
              "\" is not one name or address of that kind, in ASCII; repeat the option for each");
    }
  }
  if (sk_GENERAL_NAME_num(names.get()) == 0) return;
  STACK_OF(X509_EXTENSION)* extensions = nullptr;
  const bool added =
      X509V3_add1_i2d(&extensions, NID_subject_alt_name, names.get(), 0, X509V3_ADD_DEFAULT) == 1 &&
      X509_REQ_add_extensions(request, extensions) == 1;
  sk_X509_EXTENSION_pop_free(extensions, X509_EXTENSION_free);
  Expect(added);
}

// OpenSSL knows the AlgorithmIdentifier of what it is set up to verify.
void SetAlgorithm(X509_REQ* request, EVP_PKEY* key, const std::string& hash, bool is_pss) {
  const auto context = Own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_PKEY_CTX* operation = nullptr;
  uint8_t der[256];
  OSSL_PARAM wanted[] = {
      OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_ALGORITHM_ID, der, sizeof der), OSSL_PARAM_END};
  Expect(EVP_DigestVerifyInit_ex(context.get(), &operation, hash.empty() ? nullptr : hash.c_str(),
                                 nullptr, nullptr, key, nullptr) == 1 &&
         (!is_pss || (EVP_PKEY_CTX_set_rsa_padding(operation, RSA_PKCS1_PSS_PADDING) == 1 &&
                      EVP_PKEY_CTX_set_rsa_pss_saltlen(operation, RSA_PSS_SALTLEN_DIGEST) == 1)) &&
         EVP_PKEY_CTX_get_params(operation, wanted) == 1 && OSSL_PARAM_modified(wanted) == 1);
  const uint8_t* cursor = der;
  const auto algorithm = Own(
      d2i_X509_ALGOR(nullptr, &cursor, static_cast<long>(wanted[0].return_size)), X509_ALGOR_free);
  Expect(X509_REQ_set1_signature_algo(request, algorithm.get()) == 1);
}

std::shared_ptr<EVP_PKEY> PublicKeyOf(const v1::Key& key) {
  const uint8_t* bytes = BytesOf(key.public_key());
  const size_t size = key.public_key().size();
  if (key.algorithm() == "ed25519") {
    return Own(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, bytes, size), EVP_PKEY_free);
  }
  Expect(key.algorithm().starts_with("rsa-") || key.algorithm().starts_with("ecdsa-"),
         "a request needs an RSA, ECDSA or Ed25519 key, and this one is " + key.algorithm());
  return Own(d2i_PUBKEY(nullptr, &bytes, static_cast<long>(size)), EVP_PKEY_free);
}

Exit MakeRequest(const Context& context, const CertificateOptions& options) {
  v1::GetKeyRequest get;
  get.set_name(options.name);
  get.set_version(options.version);
  const v1::Key key = context.client.Call<v1::GetKeyResponse>("KeyService/GetKey", get).key();
  const std::shared_ptr<EVP_PKEY> public_key = PublicKeyOf(key);
  const auto request = Own(X509_REQ_new(), X509_REQ_free);
  const auto subject = Own(X509_NAME_new(), X509_NAME_free);
  if (options.subject.empty()) {
    const std::string& name = options.dns_names.empty() ? key.name() : options.dns_names.front();
    Expect(X509_NAME_add_entry_by_NID(subject.get(), NID_commonName, MBSTRING_UTF8, BytesOf(name),
                                      -1, -1, 0) == 1,
           "the name is too long for a subject; give --subject");
  } else {
    SetSubject(subject.get(), options.subject);
  }
  Expect(X509_REQ_set_subject_name(request.get(), subject.get()) == 1 &&
         X509_REQ_set_pubkey(request.get(), public_key.get()) == 1);
  SetAlternativeNames(request.get(), options);

  v1::SignRequest sign;
  const std::string& algorithm = key.algorithm();
  const bool is_rsa = algorithm.starts_with("rsa-"), is_pss = algorithm.starts_with("rsa-pss-");
  const size_t hash_at = algorithm.find("sha");
  sign.set_key(key.name());
  sign.set_key_version(key.version());
  sign.set_hash(hash_at != std::string::npos ? algorithm.substr(hash_at) : is_rsa ? "sha256" : "");
  if (is_rsa && !is_pss) sign.set_padding("pkcs1");
  SetAlgorithm(request.get(), public_key.get(), sign.hash(), is_pss);
  sign.mutable_message()->resize(std::max(i2d_re_X509_REQ_tbs(request.get(), nullptr), 0));
  auto* cursor = reinterpret_cast<uint8_t*>(sign.mutable_message()->data());
  Expect(i2d_re_X509_REQ_tbs(request.get(), &cursor) > 0);

  const std::string signature =
      context.client.Call<v1::SignResponse>("SigningService/Sign", sign).signature();
  // As DER, since only that says in every OpenSSL that no bit is unused.
  const std::string bits = '\0' + signature;
  std::string der(
      ASN1_object_size(0, static_cast<int>(bits.size()), V_ASN1_BIT_STRING) - bits.size(), '\0');
  cursor = reinterpret_cast<uint8_t*>(der.data());
  ASN1_put_object(&cursor, 0, static_cast<int>(bits.size()), V_ASN1_BIT_STRING, V_ASN1_UNIVERSAL);
  const uint8_t* in = BytesOf(der.append(bits));
  X509_REQ_set0_signature(request.get(), d2i_ASN1_BIT_STRING(nullptr, &in, std::ssize(der)));
  Expect(X509_REQ_verify(request.get(), public_key.get()) == 1,
         "the server's signature does not verify");

  const auto memory = Own(BIO_new(BIO_s_mem()), BIO_free_all);
  Expect(PEM_write_bio_X509_REQ(memory.get(), request.get()) == 1);
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(memory.get(), &text);
  const std::string pem(text, size);
  if (options.out != "-" || !context.json) WriteOutput(options.out, pem);
  if (context.json) WriteOutput("-", JsonObject({{"csr", pem}}) + "\n");
  return Exit::kOk;
}

Exit SetCertificate(const Context& context, const CertificateOptions& options) {
  v1::SetCertificateChainRequest request;
  request.set_name(options.name);
  request.set_version(options.version);
  if (options.remove) {
    if (options.file != "-") throw Failure("give either FILE or --remove", "BAD_USAGE");
    request.set_remove(true);
  } else {
    request.set_certificate_chain(ReadInput(options.file));
  }
  return CallAndShow<v1::SetCertificateChainResponse>(context, "SetCertificateChain", request);
}

}  // namespace

void AddKeyCertificateCommands(Command& key) {
  auto options = std::make_shared<CertificateOptions>();
  key.Add("csr", "Make a request for a certificate")
      .Required("NAME", options->name, "The key's name")
      .Optional("--subject", options->subject,
                "Such as \"CN=example.com, O=Example\"; by default CN= the first --dns, or NAME")
      .Repeated("--dns", options->dns_names, "A host name; may be repeated")
      .Repeated("--ip", options->addresses, "An IP address; may be repeated")
      .Repeated("--email", options->emails, "A mail address; may be repeated")
      .Repeated("--uri", options->uris, "A URI; may be repeated")
      .Optional("--key-version", options->version, "0 is the current one")
      .Optional("--out,-o", options->out, "Where the request goes")
      .Run([options](const Context& context) { return MakeRequest(context, *options); });
  key.Add("set-certificate", "Keep a certificate and its issuers with a key")
      .Required("NAME", options->name, "The key's name")
      .Optional("FILE", options->file, "PEM, in any order, or one certificate in DER")
      .Optional("--key-version", options->version, "0 is the current one")
      .Flag("--remove", options->remove, "Remove them instead")
      .Run([options](const Context& context) { return SetCertificate(context, *options); });
}

}  // namespace curvet::cli
