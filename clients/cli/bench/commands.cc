// curvet bench
#include <google/protobuf/struct.pb.h>

#include <cmath>
#include <thread>

#include "absl/strings/str_format.h"
#include "bench/load.h"
#include "bench/users.h"
#include "curvet/v1/curve.pb.h"
#include "curvet/v1/signing.pb.h"
#include "io.h"
#include "native.h"

namespace curvet::cli {
namespace {

constexpr uint32_t kDefaultSeconds = 10;
constexpr uint32_t kMaxSeconds = 3600;
constexpr uint32_t kMaxConcurrency = 256;  // what a server lets one connection have in flight
constexpr uint32_t kMaxSize = 4 << 20;
constexpr uint32_t kMaxBatch = 4096;
// Half of what a server allows one address, so that real users behind it still get in.
constexpr uint32_t kDefaultLoginRate = 25;
constexpr std::pair<const char*, double> kPercentiles[] = {
    {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p999", 0.999}, {"max", 1}};

struct BenchOptions {
  Load load{.concurrency = 16};
  uint32_t size = 32;
  uint32_t batch = 1;
  std::string key;
  std::string suite = "CURVE9767_XOF:SHAKE-256_ICART_RO_";
};

struct Result {
  Measurement measurement;
  bool cleaned_up = true;
};

void CheckRange(const char* flag, uint32_t value, uint32_t least, uint32_t most) {
  if (value >= least && value <= most) return;
  throw Failure(absl::StrFormat("%s must be from %d to %d", flag, least, most), "BAD_USAGE");
}

BenchOptions Checked(BenchOptions options) {
  Load& load = options.load;
  if (load.seconds == 0) load.seconds = load.count == 0 ? kDefaultSeconds : kMaxSeconds;
  CheckRange("--duration", load.seconds, 1, kMaxSeconds);
  CheckRange("--concurrency", load.concurrency, 1, kMaxConcurrency);
  CheckRange("--batch", options.batch, 1, kMaxBatch);
  CheckRange("--size", options.size, 16, kMaxSize / options.batch);
  if (load.count != 0) load.concurrency = std::min(load.concurrency, load.count);
  return options;
}

// A real key signs it, so it says what it is and means nothing else.
std::string Message(const BenchOptions& options) {
  std::string message = "curvet bench";
  message.resize(options.size, '.');
  return message;
}

// Repeats `request`, alone or in batches, and gives each response to `check`. The first call is not
// timed: it connects, and if it fails so does the command.
template <class Response, class Batch, class BatchResponse, class Request, class Check>
Result Repeat(Client& client, const BenchOptions& options, const std::string& service,
              const std::string& method, const Request& request, Check check) {
  Batch batch;
  for (uint32_t i = 0; i < options.batch; i++) *batch.add_requests() = request;
  const std::string path = service + (options.batch == 1 ? "/" : "/Batch") + method;
  const auto call = [&](uint32_t /*thread*/) {
    if (options.batch == 1) return check(client.Call<Response>(path, request));
    const auto response = client.Call<BatchResponse>(path, batch);
    for (const auto& result : response.results()) {
      if (result.has_error()) throw Failure(result.error().message(), result.error().reason());
      check(result.response());
    }
  };
  call(0);
  return {Apply(options.load, call)};
}

v1::SignRequest SignRequestOf(const BenchOptions& options) {
  v1::SignRequest request;
  request.set_key(options.key);
  request.set_message(Message(options));
  return request;
}

Result Sign(Client& client, const BenchOptions& options) {
  return Repeat<v1::SignResponse, v1::BatchSignRequest, v1::BatchSignResponse>(
      client, options, "SigningService", "Sign", SignRequestOf(options), [](const auto&) {});
}

Result Verify(Client& client, const BenchOptions& options) {
  const auto signed_once =
      client.Call<v1::SignResponse>("SigningService/Sign", SignRequestOf(options));
  v1::VerifyRequest request;
  request.set_key(options.key);
  request.set_key_version(signed_once.key_version());
  request.set_message(Message(options));
  request.set_signature(signed_once.signature());
  return Repeat<v1::VerifyResponse, v1::BatchVerifyRequest, v1::BatchVerifyResponse>(
      client, options, "SigningService", "Verify", request, [](const v1::VerifyResponse& verdict) {
        if (!verdict.valid()) throw Failure("a good signature did not verify", verdict.reason());
      });
}

Result Hash(Client& client, const BenchOptions& options) {
  v1::HashToCurveRequest request;
  request.set_suite(options.suite);
  request.set_dst("curvet bench");
  request.set_message(Message(options));
  return Repeat<v1::HashToCurveResponse, v1::BatchHashToCurveRequest, v1::BatchHashToCurveResponse>(
      client, options, "CurveService", "HashToCurve", request, [](const auto&) {});
}

// Each thread has its own user, since a login holds one of a user's few guesses until it ends.
Result Login(Client& client, const BenchOptions& options) {
  const Load& load = options.load;
  BenchUsers users(client);
  for (uint32_t i = 0; i < load.concurrency; i++) {
    if (LoadWasSignalled()) throw Failure("interrupted before the first login", "INTERRUPTED");
    users.Add();
    if (load.rate != 0) std::this_thread::sleep_for(std::chrono::duration<double>(1.0 / load.rate));
  }
  Measurement measurement = Apply(load, [&](uint32_t thread) { users.LogIn(thread); });
  return {std::move(measurement), users.DeleteAll()};
}

void Report(const Context& context, const std::string& workload, const BenchOptions& options,
            const Measurement& measurement) {
  const uint64_t succeeded = measurement.succeeded.count();
  const double rate = double(succeeded) / measurement.seconds;
  google::protobuf::Struct json;
  auto& fields = *json.mutable_fields();
  fields["workload"].set_string_value(workload);
  fields["concurrency"].set_number_value(options.load.concurrency);
  fields["batch"].set_number_value(options.batch);
  fields["seconds"].set_number_value(std::round(measurement.seconds * 1000) / 1000);
  fields["stoppedBy"].set_string_value(measurement.stopped_by);
  fields["succeeded"].set_number_value(double(succeeded));
  fields["perSecond"].set_number_value(std::round(rate * 10) / 10);
  std::string text = absl::StrFormat("%s: %d succeeded in %.2f s, %d at a time (stopped by %s)\n",
                                     workload, succeeded, measurement.seconds,
                                     options.load.concurrency, measurement.stopped_by);
  absl::StrAppendFormat(&text, "rate     %.1f a second", rate);
  if (options.batch > 1) absl::StrAppendFormat(&text, ", or %.0f items", rate * options.batch);
  text += '\n';

  auto& latency = *fields["latencyMs"].mutable_struct_value()->mutable_fields();
  if (succeeded > 0) {
    text += "ms     ";
    for (const auto& [name, fraction] : kPercentiles) {
      latency[name].set_number_value(measurement.succeeded.Milliseconds(fraction));
      absl::StrAppendFormat(&text, "  %s %g", name, latency[name].number_value());
    }
    text += '\n';
  }

  auto& errors = *fields["errors"].mutable_struct_value()->mutable_fields();
  for (const auto& [reason, kind] : measurement.errors) {
    errors[reason].set_number_value(double(kind.count));
    absl::StrAppendFormat(&text, "failed   %d %s: %s\n", kind.count, reason, kind.first_message);
  }
  Print(context, json, text);
}

}  // namespace

void AddBenchCommands(Command& root) {
  Command bench = root.Group("bench", "Put a bounded load on your own server, and time it");
  const auto add = [&](const std::string& name, const char* help,
                       const std::shared_ptr<BenchOptions>& options,
                       Result (*workload)(Client&, const BenchOptions&)) {
    Load& load = options->load;
    Command command = bench.Add(name, help);
    command.Optional("--count,-n", load.count, "Stop after this many; 0 for no such limit")
        .Optional("--duration,-d", load.seconds,
                  "Stop after this many seconds; 0 means 10, or 3600 with --count")
        .Optional("--concurrency,-c", load.concurrency, "How many are in flight at once")
        .Optional("--rate", load.rate, "Start this many a second; 0 for as many as possible")
        .Run([=](const Context& context) {
          const BenchOptions checked = Checked(*options);
          StopLoadOnSignals();
          const auto [measurement, cleaned_up] = workload(context.client, checked);
          Report(context, name, checked, measurement);
          return measurement.errors.empty() && cleaned_up ? Exit::kOk : Exit::kError;
        });
    return command;
  };

  const auto calls = std::make_shared<BenchOptions>();
  const auto with_messages = [&](Command command) {
    return command.Optional("--size", calls->size, "The bytes in each message")
        .Optional("--batch", calls->batch, "The messages in each call");
  };
  with_messages(add("sign", "Sign with a stored key", calls, Sign))
      .Required("--key,-k", calls->key, "The key's name");
  with_messages(add("verify", "Sign once, then verify with the stored key", calls, Verify))
      .Required("--key,-k", calls->key, "The key's name");
  with_messages(add("hash", "Hash to a curve", calls, Hash))
      .Optional("--suite", calls->suite, "The suite's ID; see suites");

  const auto logins = std::make_shared<BenchOptions>();
  logins->load.rate = kDefaultLoginRate;
  add("login", "Log in by password, as users that it makes and then deletes", logins, Login);
}

}  // namespace curvet::cli
