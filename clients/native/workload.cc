#include "clients/native/workload.h"

#include <pthread.h>

#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <map>
#include <mutex>
#include <tuple>

#include "clients/native/failure.h"
#include "clients/native/input.h"

namespace curvet::native {
namespace {

using Steady = std::chrono::steady_clock;
using Identity = std::tuple<std::string, std::string, std::string>;  // server, role, JWT's file

struct Held {
  std::string secret;
  Steady::time_point renewal, end;
  bool is_logging_in = false;
  std::exception_ptr failure;  // of the last login, for the threads that waited for it
};

struct Wallet {
  std::mutex mutex;
  std::condition_variable login_ended;
  std::map<Identity, Held> held;
};

// A child of a fork has its parent's tokens, but none of the threads that were logging in.
Wallet& TheWallet() {
  static Wallet* wallet = [] {
    pthread_atfork([] { wallet->mutex.lock(); }, [] { wallet->mutex.unlock(); },
                   [] {
                     wallet = new Wallet{{}, {}, std::move(wallet->held)};
                     for (auto& [identity, held] : wallet->held) held.is_logging_in = false;
                   });
    return new Wallet;
  }();
  return *wallet;
}

std::string TokenOf(const Identity& identity, absl::FunctionRef<WorkloadToken()> log_in,
                    const std::string& refused) {
  Wallet& wallet = TheWallet();
  std::unique_lock lock(wallet.mutex);
  Held& held = wallet.held[identity];
  const Steady::time_point start = Steady::now();
  if (held.secret == refused) held.renewal = held.end = start;
  if (start < (held.is_logging_in ? held.end : held.renewal)) return held.secret;

  if (!held.is_logging_in) {
    held.is_logging_in = true;
    lock.unlock();
    WorkloadToken token{};
    std::exception_ptr failure;
    try {
      token = log_in();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    held.is_logging_in = false;
    held.failure = failure;
    if (!failure) {
      held.secret = token.secret;
      held.end = start + token.lifetime;
    }
    // After a failure too, so that the tries come closer together as the end nears.
    held.renewal = Steady::now() + (held.end - Steady::now()) / 2;
    wallet.login_ended.notify_all();
  }
  wallet.login_ended.wait(lock, [&] { return !held.is_logging_in; });
  if (held.failure && Steady::now() >= held.end) std::rethrow_exception(held.failure);
  return held.secret;
}

}  // namespace

bool IsWorkload(const Options& options) {
  if (options.role.empty() != options.jwt_file.empty()) {
    throw Failure("--role and --jwt-file, or CURVET_ROLE and CURVET_JWT_FILE, go together");
  }
  if (options.role.empty()) return false;
  const char* token = std::getenv("CURVET_TOKEN");
  if (!options.token_file.empty() || (token != nullptr && *token != '\0')) {
    throw Failure(
        "give a role (--role, CURVET_ROLE) or a token (--token-file, CURVET_TOKEN_FILE, "
        "CURVET_TOKEN), not both");
  }
  return true;
}

std::string ReadJwt(const Options& options, bool is_private) {
  // A JWT starts so, and the message about a missing file would show it.
  if (options.jwt_file.starts_with("eyJ")) {
    throw Failure("--jwt-file, or CURVET_JWT_FILE, takes the path of a file, not the JWT itself");
  }
  if (!is_private) throw Failure("a JWT is sent to another host only with TLS");
  return ReadToken(options.jwt_file);
}

void CallAsWorkload(const Options& options, const std::string& server,
                    absl::FunctionRef<WorkloadToken()> log_in,
                    absl::FunctionRef<void(const std::string& token)> call) {
  const Identity identity = {server, options.role, options.jwt_file};
  const std::string token = TokenOf(identity, log_in, "");
  try {
    call(token);
  } catch (const Failure& failure) {
    if (!failure.unauthenticated) throw;
    call(TokenOf(identity, log_in, token));
  }
}

}  // namespace curvet::native
