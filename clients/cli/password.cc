// curvet register, curvet login: the client's half of OPAQUE.
#include <sodium.h>
#include <utf8proc.h>

#include <array>
#include <filesystem>

#include "buffers.h"
#include "client.h"
#include "curvet/argon2.h"
#include "curvet/opaque.h"
#include "curvet/v1/password.pb.h"
#include "failure.h"
#include "io.h"

namespace curvet::cli {
namespace {

constexpr size_t kMaxPasswordSize = 1024;

struct Options {
  std::string username;
  std::string password_file, ticket_file, known_client_file;
};

std::string ReadPassword(const Options& options, bool confirm) {
  std::string typed = ReadSecretLine(options.password_file, "password", confirm);
  std::unique_ptr<uint8_t, void (*)(void*)> composed(utf8proc_NFC(BytesOf(typed)), std::free);
  if (!composed) throw Failure("the password is not UTF-8");
  std::string password = reinterpret_cast<const char*>(composed.get());
  if (password.size() > kMaxPasswordSize) {
    throw Failure("the password is over the limit of " + std::to_string(kMaxPasswordSize) +
                  " bytes");
  }
  return password;
}

// A false server could ask for costs that make guessing cheap, or that exhaust this machine.
curvet_argon2id_costs CostsOf(const v1::Ksf& ksf) {
  if (ksf.memory_kib() < 19 << 10 || ksf.memory_kib() > 1 << 20 || ksf.passes() < 2 ||
      ksf.passes() > 10 || ksf.lanes() < 1 || ksf.lanes() > 16) {
    throw Failure(
        "the server asks for Argon2id costs outside 19 MiB to 1 GiB, 2 to 10 passes and 1 to 16 "
        "lanes",
        "KSF_OUT_OF_RANGE");
  }
  return {ksf.memory_kib(), ksf.passes(), ksf.lanes()};
}

Wiped<CURVET_OPAQUE_STRETCH_SIZE> Stretch(curvet_opaque_client& client, const uint8_t* reply,
                                          const std::string& password, const v1::Ksf& ksf) {
  constexpr uint8_t kSalt[16] = {};
  curvet_argon2id_costs costs = CostsOf(ksf);
  Wiped<CURVET_OPAQUE_STRETCH_SIZE> value;
  Check(curvet_opaque_client_unblind(&client, value.data(), reply, BytesOf(password),
                                     password.size()));
  size_t size = curvet_argon2id_memory_size(&costs);
  auto memory = std::make_unique_for_overwrite<uint8_t[]>(size);
  Check(curvet_argon2id(value.data(), value.size(), value.data(), value.size(), kSalt, sizeof kSalt,
                        &costs, memory.get(), size));
  return value;
}

Exit Register(const Context& context, const Options& options) {
  v1::StartRegistrationRequest start;
  start.set_username(options.username);
  if (!options.ticket_file.empty()) start.set_ticket(ReadToken(options.ticket_file));
  std::string password = ReadPassword(options, /*confirm=*/true);

  curvet_opaque_client client;
  Wiped<CURVET_OPAQUE_REQUEST_SIZE> request;
  Check(curvet_opaque_client_start_registration(
      &client, request.data(), BytesOf(password), password.size(),
      Random<CURVET_OPAQUE_START_REGISTRATION_RANDOM_SIZE>().data()));
  start.set_registration_request(request.ToString());
  auto started = context.client.Call<v1::StartRegistrationResponse>(
      "PasswordService/StartRegistration", start);

  const uint8_t* response = Reply(started.registration_response(), CURVET_OPAQUE_RESPONSE_SIZE);
  auto stretched = Stretch(client, response, password, started.ksf());
  Wiped<CURVET_OPAQUE_RECORD_SIZE> record;
  Wiped<CURVET_OPAQUE_EXPORT_KEY_SIZE> export_key;
  Check(curvet_opaque_client_finish_registration(
      &client, record.data(), export_key.data(), response, stretched.data(), nullptr,
      Random<CURVET_OPAQUE_FINISH_REGISTRATION_RANDOM_SIZE>().data()));

  v1::FinishRegistrationRequest finish;
  finish.set_flow_id(started.flow_id());
  finish.set_registration_record(record.ToString());
  auto finished = context.client.Call<v1::FinishRegistrationResponse>(
      "PasswordService/FinishRegistration", finish);
  Print(context, finished, "registered " + options.username + "\n");
  return Exit::kOk;
}

Exit Login(const Context& context, const Options& options) {
  v1::StartLoginRequest start;
  start.set_username(options.username);
  std::error_code missing;
  if (std::filesystem::file_size(options.known_client_file, missing) > 0 && !missing) {
    start.set_known_client_token(ReadToken(options.known_client_file));
  }
  std::string password = ReadPassword(options, /*confirm=*/false);

  curvet_opaque_client client;
  Wiped<CURVET_OPAQUE_KE1_SIZE> ke1;
  Check(curvet_opaque_client_start_login(&client, ke1.data(), BytesOf(password), password.size(),
                                         Random<CURVET_OPAQUE_CLIENT_LOGIN_RANDOM_SIZE>().data()));
  start.set_ke1(ke1.ToString());
  auto started = context.client.Call<v1::StartLoginResponse>("PasswordService/StartLogin", start);

  const uint8_t* ke2 = Reply(started.ke2(), CURVET_OPAQUE_KE2_SIZE);
  auto stretched = Stretch(client, ke2, password, started.ksf());
  Wiped<CURVET_OPAQUE_KE3_SIZE> ke3;
  Wiped<CURVET_OPAQUE_SESSION_KEY_SIZE> session_key;
  Wiped<CURVET_OPAQUE_EXPORT_KEY_SIZE> export_key;
  curvet_status status = curvet_opaque_client_finish_login(
      &client, ke3.data(), session_key.data(), export_key.data(), ke2, stretched.data(), nullptr);
  if (status == CURVET_BAD_TAG) {
    throw Failure("wrong username or password", "INVALID_CREDENTIALS", Exit::kDoesNotVerify);
  }
  Check(status);

  v1::FinishLoginRequest finish;
  finish.set_flow_id(started.flow_id());
  finish.set_ke3(ke3.ToString());
  auto finished =
      context.client.Call<v1::FinishLoginResponse>("PasswordService/FinishLogin", finish);
  if (!finished.has_session())
    throw Failure("the account needs a second factor", "SECOND_FACTOR_REQUIRED");
  if (!options.known_client_file.empty() && !finished.known_client_token().empty()) {
    WriteOutput(options.known_client_file, finished.known_client_token() + "\n",
                /*is_secret=*/true);
  }
  Print(context, finished, finished.session().token() + "\n");
  return Exit::kOk;
}

}  // namespace

void AddPasswordCommands(Command& root) {
  constexpr char kPasswordHelp[] = "The password; by default a hidden prompt, or stdin";
  auto options = std::make_shared<Options>();
  root.Add("register", "Sign a user up; the password never leaves this machine")
      .Required("USERNAME", options->username, "The new user's name")
      .Optional("--password-file", options->password_file, kPasswordHelp)
      .Optional("--ticket-file", options->ticket_file, "A sign-up ticket, unless sign-up is open")
      .Run([options](const Context& context) { return Register(context, *options); });
  root.Add("login", "Log in, and print the session's token")
      .Required("USERNAME", options->username, "The user's name")
      .Optional("--password-file", options->password_file, kPasswordHelp)
      .Optional("--known-client-file", options->known_client_file,
                "Keep a token here, so that strangers' guesses cannot lock you out")
      .Run([options](const Context& context) { return Login(context, *options); });
}

}  // namespace curvet::cli
