// curvet ssh-agent
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>
#include <mutex>
#include <semaphore>
#include <system_error>
#include <thread>

#include "base/hex_or_base64.h"
#include "base/ssh_wire.h"
#include "curvet/v1/key.pb.h"
#include "curvet/v1/signing.pb.h"
#include "listing.h"
#include "ssh/protocol.h"

namespace curvet::cli {
namespace {

constexpr size_t kLongestSshMessage = 256 << 10;  // as in OpenSSH
constexpr int kMostSshClients = 256;
constexpr uint32_t kLongestWaitSeconds = 5;  // ssh shows nothing while it waits

struct AgentOptions {
  std::string socket;
  std::vector<std::string> keys;
};

void Complain(const std::exception& failure) {
  std::fprintf(stderr, "curvet ssh-agent: %s\n", Harmless(failure.what()).c_str());
}

bool SuitsSsh(const v1::Key& key) {
  const std::string& name = key.algorithm();
  const bool is_rsa =
      name.starts_with("rsa-") && !name.starts_with("rsa-pss-") && !name.ends_with("384");
  return is_rsa || name == "ed25519" || name.starts_with("ecdsa-p");
}

// The current version of each key. One that has been listed goes on signing after a rotation.
class ServerKeys final : public SshKeys {
 public:
  ServerKeys(Client::Options options, std::vector<std::string> names)
      : options_(std::move(options)), names_(std::move(names)) {
    options_.timeout_seconds = std::min(options_.timeout_seconds, kLongestWaitSeconds);
    Reconnect();
  }

  // The server may have come back at another address, or the token's file may have changed.
  void Reconnect() {
    const std::lock_guard lock(mutex_);
    if (!client_ || options_.token_file != "-") client_ = std::make_shared<Client>(options_);
  }

  std::vector<SshIdentity> List() override {
    const std::shared_ptr<Client> client = client_now();
    std::vector<v1::Key> keys;
    if (names_.empty()) {
      const auto all = AllPages<v1::ListKeysResponse>({*client, false}, "KeyService/ListKeys",
                                                      v1::ListKeysRequest());
      std::ranges::copy_if(all.keys(), std::back_inserter(keys), SuitsSsh);
    }
    for (const std::string& name : names_) {
      v1::GetKeyRequest request;
      request.set_name(name);
      try {
        keys.push_back(client->Call<v1::GetKeyResponse>("KeyService/GetKey", request).key());
      } catch (const Failure& failure) {
        if (!failure.reason.starts_with("KEY_")) throw;
        throw Failure(name + ": " + failure.what(), failure.reason);
      }
      if (!SuitsSsh(keys.back()))
        throw Failure("SSH cannot use " + name + ", which is " + keys.back().algorithm());
    }
    std::vector<SshIdentity> identities;
    for (const v1::Key& key : keys) {
      if (key.held()) Complain(Failure(key.name() + " is held since a restore"));
      if (key.disabled() || key.has_destroy_time()) continue;
      identities.push_back(
          {BlobOf(*client, key), key.name() + ":" + std::to_string(key.version())});
    }
    const std::lock_guard lock(mutex_);
    for (const v1::Key& key : keys) {
      if (!key.disabled() && !key.has_destroy_time()) listed_[blobs_.at(key.public_key())] = key;
    }
    return identities;
  }

  std::string Sign(std::string_view blob, std::string_view message,
                   const std::string& rsa_hash) override {
    std::optional<v1::Key> key = Listed(blob);
    if (!key) {
      List();
      key = Listed(blob);
    }
    if (!key) throw Failure("the client asks for a key that is not among the agent's");
    v1::SignRequest request;
    request.set_key(key->name());
    request.set_key_version(key->version());
    request.set_message(std::string(message));
    request.set_hash(rsa_hash);
    if (!rsa_hash.empty()) request.set_padding("pkcs1");
    if (key->algorithm().starts_with("ecdsa-")) request.set_format("compact");
    return client_now()->Call<v1::SignResponse>("SigningService/Sign", request).signature();
  }

 private:
  std::shared_ptr<Client> client_now() {
    const std::lock_guard lock(mutex_);
    return client_;
  }

  std::optional<v1::Key> Listed(std::string_view blob) {
    const std::lock_guard lock(mutex_);
    const auto found = listed_.find(blob);
    return found != listed_.end() ? std::optional(found->second) : std::nullopt;
  }

  std::string BlobOf(Client& client, const v1::Key& key) {
    if (const std::lock_guard lock(mutex_); blobs_.contains(key.public_key()))
      return blobs_[key.public_key()];
    v1::ExportPublicKeyRequest request;
    request.set_name(key.name());
    request.set_version(key.version());
    request.set_format("ssh");
    std::string line =
        client.Call<v1::ExportPublicKeyResponse>("KeyService/ExportPublicKey", request)
            .public_key();
    line.erase(0, line.find(' ') + 1);
    const std::lock_guard lock(mutex_);
    return blobs_[key.public_key()] = DecodeBase64(line.substr(0, line.find(' '))).value_or("");
  }

  Client::Options options_;
  const std::vector<std::string> names_;
  std::mutex mutex_;
  std::shared_ptr<Client> client_;
  std::map<std::string, std::string> blobs_;            // by public key
  std::map<std::string, v1::Key, std::less<>> listed_;  // by blob
};

// A failure may come of an old connection, so it is tried once more on a new one.
std::string AnswerOrRefuse(std::string_view request, ServerKeys& keys, bool may_retry = true) {
  try {
    return AnswerSshRequest(request, keys);
  } catch (const Failure& failure) {
    keys.Reconnect();
    const bool may_be_stale =
        failure.reason == "UNAVAILABLE" || failure.reason.starts_with("TOKEN_");
    if (may_retry && may_be_stale) return AnswerOrRefuse(request, keys, false);
    Complain(failure);
    return std::string(kSshFailure);
  }
}

bool Receive(std::string& bytes, int socket, size_t size) {
  bytes.resize(size);
  return size > 0 && recv(socket, bytes.data(), size, MSG_WAITALL) == std::ssize(bytes);
}

void ServeSshClient(int socket, ServerKeys& keys) {
  ucred peer{};
  socklen_t peer_size = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) != 0) return;
  if (peer.uid != geteuid() && peer.uid != 0) return;
  for (std::string request; Receive(request, socket, 4);) {
    const size_t size = ssh::Reader(request).Number();
    if (size > kLongestSshMessage || !Receive(request, socket, size)) return;
    std::string answer = AnswerOrRefuse(request, keys);
    if (answer.size() > kLongestSshMessage) {
      Complain(Failure("there are more keys than SSH can list; name some with --key"));
      answer = kSshFailure;
    }
    const std::string framed = ssh::String(answer);
    if (send(socket, framed.data(), framed.size(), MSG_NOSIGNAL) != std::ssize(framed)) return;
  }
}

sockaddr_un listening_at{};  // for the signal handler

// It replaces only a socket that nothing listens on, as a killed agent leaves.
int ListenAt(const std::string& path) {
  if (path.empty() || path.size() >= sizeof listening_at.sun_path) {
    throw Failure("--socket must be a path of at most 107 bytes", "BAD_USAGE");
  }
  listening_at.sun_family = AF_UNIX;
  std::ranges::copy(path, listening_at.sun_path);
  const auto* address = reinterpret_cast<const sockaddr*>(&listening_at);
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (struct stat there{}; lstat(path.c_str(), &there) == 0) {
    if (!S_ISSOCK(there.st_mode) || connect(listener, address, sizeof listening_at) == 0 ||
        errno != ECONNREFUSED) {
      throw Failure(path + " is in use, or is not a socket");
    }
    unlink(path.c_str());
  }
  umask(0177);
  if (bind(listener, address, sizeof listening_at) != 0 || listen(listener, SOMAXCONN) != 0) {
    throw Failure("cannot listen at " + path + ": " + std::generic_category().message(errno));
  }
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int) {
      unlink(listening_at.sun_path);
      _exit(0);
    });
    if (before == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
  }
  std::signal(SIGPIPE, SIG_IGN);
  return listener;
}

[[noreturn]] void RunAgent(const Context& context, const AgentOptions& options) {
  ServerKeys keys(context.client.options(), options.keys);
  try {
    keys.List();
  } catch (const Failure& failure) {
    // It may start before the server, but not with a wrong token or name.
    if (!failure.transient && failure.reason != "UNAVAILABLE") throw;
    Complain(failure);
  }
  const int listener = ListenAt(options.socket);
  WriteOutput("-", (context.json ? JsonObject({{"socket", options.socket}})
                                 : Harmless("listening; set SSH_AUTH_SOCK to " + options.socket)) +
                       "\n");
  std::counting_semaphore<kMostSshClients> places(kMostSshClients);
  while (true) {
    places.acquire();
    const int client = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    const auto end = [&places, client] {
      close(client);
      places.release();
    };
    try {
      if (client < 0) throw std::system_error(errno, std::generic_category(), "accept");
      std::thread([&keys, client, end] {
        ServeSshClient(client, keys);
        end();
      }).detach();
    } catch (const std::system_error& error) {
      Complain(error);
      end();
      sleep(1);
    }
  }
}

}  // namespace

void AddSshAgentCommand(Command& root) {
  auto options = std::make_shared<AgentOptions>();
  root.Add("ssh-agent", "Let ssh, ssh-keygen and git sign with the server's keys")
      .Required("--socket", options->socket, "The path to listen at, for SSH_AUTH_SOCK")
      .Repeated("--key,-k", options->keys, "A key to offer; by default each that SSH can use")
      .Run([options](const Context& context) -> Exit { RunAgent(context, *options); });
}

}  // namespace curvet::cli
