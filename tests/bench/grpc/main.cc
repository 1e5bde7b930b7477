// The rows of service/grpc and service/batch: curvetd's CPU time for each item, beside that of the
// fastest library for the arithmetic alone.
#include <sodium.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <limits>

#include "absl/synchronization/mutex.h"
#include "bench/grpc/client.h"
#include "curvet/v1/key.pb.h"
#include "curvet/v1/signing.pb.h"
#include "peers/fastest/fastest.h"
#include "support/bytes.h"

namespace curvet::bench {
namespace {

using Strings = std::vector<std::string>;
// Does the arithmetic for one item, and says whether it worked.
using Arithmetic = std::function<bool(size_t index, const std::string& message)>;

constexpr size_t kItems = 4096;  // in a round
constexpr size_t kBatchSize = 128;
constexpr size_t kInFlight = 16;
constexpr size_t kInStream = 64;
constexpr int kRounds = 60;
constexpr char kScratch[] = "build/grpc-bench";  // /tmp may be memory, where the log is cheaper

void Require(bool holds, const char* problem) {
  if (!holds) throw std::runtime_error(problem);
}

const uint8_t* In(const std::string& bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

template <typename Message>
Message Parsed(const std::string& bytes) {
  Message message;
  Require(message.ParseFromString(bytes), "a reply is malformed");
  return message;
}

Arithmetic AwsLcEd25519() {
  uint8_t public_key[32], key[64];
  crypto_sign_keypair(public_key, key);
  return [key](size_t /*index*/, const std::string& message) {
    uint8_t signature[64];
    return peer_aws_lc_ed25519_sign(signature, key, In(message), message.size());
  };
}

Arithmetic AwsLcP256() {
  return [key = peer_aws_lc_p256_key()](size_t /*index*/, const std::string& message) {
    uint8_t signature[72];
    return peer_aws_lc_p256_sign(signature, key, In(message), message.size());
  };
}

store::Config NewDeployment() {
  static int made = 0;
  store::Config config;
  config.data_dir = std::filesystem::absolute(kScratch) / std::to_string(made++);
  return config;
}

// A new server, with one key and the messages of a round.
class Contest {
 public:
  Contest(std::string name, const std::string& algorithm)
      : name_(std::move(name)), server_(NewDeployment()), client_(server_) {
    v1::CreateKeyRequest key;
    key.set_name("key");
    key.set_algorithm(algorithm);
    client_.Call("KeyService/CreateKey", Strings{key.SerializeAsString()}, 1);
    test::Random random(1);
    for (size_t i = 0; i < kItems; i++) {
      const test::Bytes message = random.Take(32);
      requests_[i].set_key("key");
      requests_[i].set_message(message.data(), message.size());
    }
  }

  void Sign(size_t in_flight) {
    Strings requests, replies;
    for (const v1::SignRequest& request : requests_)
      requests.push_back(request.SerializeAsString());
    Report([&] { replies = client_.Call("SigningService/Sign", requests, in_flight); },
           "AWS-LC's signature alone", AwsLcEd25519());
    for (const std::string& reply : replies) Keep(Parsed<v1::SignResponse>(reply));
    VerifyAll();
  }

  void Stream() {
    Strings requests, replies;
    for (const v1::SignRequest& request : requests_) {
      v1::SignStreamRequest wrapped;
      *wrapped.mutable_request() = request;
      requests.push_back(wrapped.SerializeAsString());
    }
    Report([&] { replies = client_.Stream("SigningService/SignStream", requests, kInStream); },
           "AWS-LC's signature alone", AwsLcEd25519());
    for (const std::string& reply : replies) {
      Keep(Parsed<v1::SignStreamResponse>(reply).result().response());
    }
    VerifyAll();
  }

  void BatchSign(const Arithmetic& peer) {
    Report([&] { SignAll(); }, "AWS-LC's signature alone", peer);
    VerifyAll();
  }

  void BatchVerify() {
    uint8_t public_key[32], key[64];
    crypto_sign_keypair(public_key, key);
    const void* parsed = peer_dalek_ed25519_parse(public_key);
    std::vector<std::array<uint8_t, 64>> theirs(kItems);
    for (size_t i = 0; i < kItems; i++) {
      const std::string& message = requests_[i].message();
      crypto_sign_detached(theirs[i].data(), nullptr, In(message), message.size(), key);
    }
    SignAll();
    Report([&] { VerifyAll(); }, "dalek's verification alone, key already parsed",
           [&](size_t i, const std::string& message) {
             return peer_dalek_ed25519_verify_parsed(theirs[i].data(), parsed, In(message),
                                                     message.size());
           });
  }

 private:
  void Keep(const v1::SignResponse& response) { signatures_.push_back(response.signature()); }

  // Sends all items in batches. `fill` makes one from its index, and `take` gets each result.
  template <typename Request, typename Response>
  void InBatches(const std::string& method, const auto& fill, const auto& take) {
    Strings batches;
    for (size_t first = 0; first < kItems; first += kBatchSize) {
      Request batch;
      for (size_t i = first; i < first + kBatchSize; i++) fill(*batch.add_requests(), i);
      batches.push_back(batch.SerializeAsString());
    }
    for (const std::string& reply : client_.Call(method, batches, kInFlight)) {
      const auto response = Parsed<Response>(reply);
      Require(response.results_size() == kBatchSize, "a batch lacks results");
      for (const auto& result : response.results()) take(result.response());
    }
  }

  void SignAll() {
    signatures_.clear();
    InBatches<v1::BatchSignRequest, v1::BatchSignResponse>(
        "SigningService/BatchSign", [&](v1::SignRequest& item, size_t i) { item = requests_[i]; },
        [&](const v1::SignResponse& response) { Keep(response); });
  }

  void VerifyAll() {
    InBatches<v1::BatchVerifyRequest, v1::BatchVerifyResponse>(
        "SigningService/BatchVerify",
        [&](v1::VerifyRequest& item, size_t i) {
          item.set_key("key");
          item.set_message(requests_[i].message());
          item.set_signature(signatures_.at(i));
        },
        [](const v1::VerifyResponse& response) { Require(response.valid(), "a wrong signature"); });
  }

  // The least figure of each side, over rounds in which they take turns.
  void Report(const std::function<void()>& round, const char* peer, const Arithmetic& arithmetic) {
    double ours = std::numeric_limits<double>::infinity(), theirs = ours;
    for (int turn = 0; turn < kRounds; turn++) {
      double before = CpuNanoseconds(server_.pid());
      round();
      ours = std::min(ours, CpuNanoseconds(server_.pid()) - before);
      before = CpuNanoseconds(0);
      for (size_t i = 0; i < kItems; i++) {
        Require(arithmetic(i, requests_[i].message()), "the peer failed");
      }
      theirs = std::min(theirs, CpuNanoseconds(0) - before);
    }
    PrintRow(name_, "ns", ours / kItems, theirs / kItems, peer);
  }

  const std::string name_;
  const Server server_;
  Client client_;
  std::vector<v1::SignRequest> requests_{kItems};
  Strings signatures_;
};

// Measures the rows of `group` whose names start with `prefix`.
void Run(std::string_view group, std::string_view prefix) {
  const std::tuple<std::string, const char*, void (*)(Contest&)> rows[] = {
      {"service/grpc/sign_cpu", "ed25519", [](Contest& c) { c.Sign(kInFlight); }},
      {"service/grpc/sign_cpu_alone", "ed25519", [](Contest& c) { c.Sign(1); }},
      {"service/grpc/stream_cpu", "ed25519", [](Contest& c) { c.Stream(); }},
      {"service/batch/ed25519_sign", "ed25519", [](Contest& c) { c.BatchSign(AwsLcEd25519()); }},
      {"service/batch/ed25519_verify", "ed25519", [](Contest& c) { c.BatchVerify(); }},
      {"service/batch/p256_sign", "ecdsa-p256-sha256",
       [](Contest& c) { c.BatchSign(AwsLcP256()); }},
  };
  for (const auto& [name, algorithm, measure] : rows) {
    if (!name.starts_with(group) || !name.starts_with(prefix)) continue;
    Contest contest(name, algorithm);
    measure(contest);
  }
}

}  // namespace
}  // namespace curvet::bench

int main(int argc, char** argv) {
  // As in curvet's own programs: Debian builds Abseil with this debugging aid on.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  return curvet::bench::InScratchFolder(curvet::bench::kScratch, [&] {
    curvet::bench::Run(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : "");
  });
}
