// A random master key that a key in an HSM wraps. The database and each backup keep it in that
// form.
//
// The PKCS #11 module runs in a child process, which lasts only until the store is open. A module
// may hang, crash, or change the process that loads it: SoftHSM replaces OpenSSL's random
// generator.
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "base/errors.h"
#include "base/process.h"
#include "store/child.h"
#include "store/keyring.h"
#include "store/master_key_sources.h"
#include "store/pkcs11_key.h"

namespace curvet::store {
namespace {

// A request is one of these and its input. A reply is a status code, and the output or the error.
// The first reply has no request, and tells of the login.
constexpr char kWrapRequest = 'w', kUnwrapRequest = 'u';
constexpr size_t kMaxPacketSize = 4096;
constexpr char kPinRefused[] = "HSM_PIN_REFUSED";

void SendPacket(int socket, char first, std::string_view rest) {
  const Secret packet = first + Secret(rest.substr(0, kMaxPacketSize - 1));
  send(socket, packet.data(), packet.size(), MSG_NOSIGNAL);  // A failure shows as no reply.
}

// Empty if there is none.
Secret ReceivePacket(int socket, int flags) {
  Secret packet(kMaxPacketSize, '\0');
  const ssize_t size = TEMP_FAILURE_RETRY(recv(socket, packet.data(), packet.size(), flags));
  packet.resize(size > 0 ? size : 0);
  return packet;
}

void SendReply(int socket, const absl::StatusOr<Secret>& result) {
  const absl::Status& status = result.status();
  const std::string_view error(status.message().data(), status.message().size());
  SendPacket(socket, static_cast<char>(status.code()), result.ok() ? *result : error);
}

// If the parent is killed, the call in progress still ends, so the token is left in order.
void ServeHsm(const Pkcs11Uri& uri, int socket) {
  constexpr int kSocket = STDERR_FILENO + 1;
  setsid();
  LockMemory();                                      // which a fork undoes
  const absl::StatusOr<Secret> pin = uri.ReadPin();  // perhaps from an inherited pipe
  dup2(socket, kSocket);
  closefrom(kSocket + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Pkcs11Key key;
  const absl::Status opened = pin.ok() ? key.Open(uri, *pin) : pin.status();
  if (!opened.ok()) return SendReply(kSocket, opened);
  SendReply(kSocket, Secret());
  for (Secret request; !(request = ReceivePacket(kSocket, 0)).empty();) {
    const std::string_view input = std::string_view(request).substr(1);
    SendReply(kSocket, request[0] == kWrapRequest ? key.Wrap(input) : key.Unwrap(input));
  }
}

class KeyUnderHsm final : public MasterKeySource {
 public:
  KeyUnderHsm(std::string name, std::chrono::seconds timeout, pid_t child, int socket)
      : name_(std::move(name)), timeout_(timeout), child_(child), socket_(socket) {}

  ~KeyUnderHsm() override {
    shutdown(socket_, SHUT_RDWR);
    close(socket_);
    if (answers_) AwaitChild(timeout_, [&] { return child_.HasEnded(); }).IgnoreError();
  }

  std::string place() const override { return "the HSM's key " + name_; }

  absl::StatusOr<Secret> Unlock(ReadWrapped read) const override {
    ASSIGN_OR_RETURN(const std::string wrapped, read());
    if (!wrapped.empty()) return Ask(kUnwrapRequest, wrapped);
    return absl::FailedPreconditionError(
        "no HSM wraps the master key of this database or backup. Name its file or command in place "
        "of master_key_hsm; `curvetd rotate-master-key --to-hsm URI` then moves a database");
  }

  absl::StatusOr<FreshMasterKey> Establish(bool /*may_create*/) const override {
    const Secret key = RandomSecret(Keyring::kKeySize);
    ASSIGN_OR_RETURN(const Secret wrapped, Ask(kWrapRequest, key));
    ASSIGN_OR_RETURN(const Secret again, Ask(kUnwrapRequest, wrapped));
    if (!curvet_equal(again.data(), key.data(), key.size())) {
      return absl::FailedPreconditionError(place() + " does not decrypt what it encrypts");
    }
    return FreshMasterKey{key, std::string(wrapped)};
  }

  absl::StatusOr<Secret> AwaitReply() const {
    Secret reply;
    const absl::Status waited = AwaitChild(timeout_, [&] {
      const bool ended = child_.HasEnded();
      reply = ReceivePacket(socket_, MSG_DONTWAIT);
      return ended || !reply.empty();
    });
    answers_ = !reply.empty();
    if (!answers_)
      return Unanswered(waited.ok() ? child_.failure() : std::string(waited.message()));
    const auto code = static_cast<absl::StatusCode>(reply[0]);
    if (code == absl::StatusCode::kOk) return reply.substr(1);
    const std::string message = "cannot use " + place() + ": " + std::string(reply.substr(1));
    return code == absl::StatusCode::kUnauthenticated
               ? Error(absl::StatusCode::kFailedPrecondition, kPinRefused, message)
               : absl::FailedPreconditionError(message);
  }

 private:
  absl::StatusOr<Secret> Ask(char request, std::string_view input) const {
    if (!answers_) return Unanswered("has stopped answering");  // A late reply would be mistaken.
    SendPacket(socket_, request, input);
    return AwaitReply();
  }

  absl::Status Unanswered(const std::string& how) const {
    return absl::UnavailableError("cannot use " + place() + ": its module " +
                                  (how.empty() ? "exited" : how));
  }

  const std::string name_;
  const std::chrono::seconds timeout_;
  mutable Child child_;
  const int socket_;
  mutable bool answers_ = true;
};

}  // namespace

absl::StatusOr<std::unique_ptr<MasterKeySource>> MasterKeyUnderHsm(const Config& config) {
  ASSIGN_OR_RETURN(const Pkcs11Uri uri, Pkcs11Uri::Parse(config.master_key_hsm));
  int ends[2] = {-1, -1};
  const pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
  const int error = errno;
  close(ends[pid == 0 ? 0 : 1]);
  if (pid < 0) {
    close(ends[0]);
    return absl::ErrnoToStatus(error, "cannot start a process for the HSM's module");
  }
  if (pid == 0) {
    ServeHsm(uri, ends[1]);
    _exit(0);
  }
  auto source = std::make_unique<KeyUnderHsm>(uri.name(), config.master_key_timeout, pid, ends[0]);
  RETURN_IF_ERROR(source->AwaitReply().status());
  return source;
}

bool IsPinRefusal(const absl::Status& status) { return ReasonOf(status) == kPinRefused; }

}  // namespace curvet::store
