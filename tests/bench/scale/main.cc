// The rows of service/scale: a real curvetd on deployments of several sizes, and on both databases.
// The deployments lie under build/, since /tmp may be memory, where a commit is free.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/byte_strings.h"
#include "base/log.h"
#include "bench/opaque_servers.h"
#include "bench/scale/calls.h"
#include "bench/scale/page_cache.h"
#include "bench/scale/seed.h"

namespace curvet::bench {
namespace {

namespace fs = std::filesystem;
using Measure = std::function<double()>;
using Step = decltype(&LogInAs);

constexpr Population kEmpty;
constexpr Population kSmall{.keys = 10, .users = 1000};
constexpr Population kLarge{.keys = 100'000, .users = 1'000'000};
constexpr size_t kSignsInFlight = 16;
constexpr size_t kLoginsInFlight = 64;
constexpr size_t kLoginsInRound = 2000;
constexpr int kRounds = 5;
constexpr char kScratch[] = "build/scale-bench";

struct Figures {
  const char* unit;
  double ours;
  double theirs;
  std::string peer;
};

// The least figure of each side, over rounds in which they take turns.
Figures Least(const char* unit, int rounds, const Measure& ours, const Measure& theirs,
              std::string peer) {
  constexpr double kWorst = std::numeric_limits<double>::infinity();
  Figures best{unit, kWorst, kWorst, std::move(peer)};
  for (int round = 0; round < rounds; round++) {
    best.ours = std::min(best.ours, ours());
    best.theirs = std::min(best.theirs, theirs());
  }
  return best;
}

// Walks through the numbers below `size` in a random order, again and again.
class Tour {
 public:
  explicit Tour(size_t size) : order_(size) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::shuffle(order_, std::mt19937_64(std::random_device()()));
  }

  std::vector<size_t> Take(size_t count) {
    std::vector<size_t> numbers(count);
    for (size_t& number : numbers) number = order_[next_++ % order_.size()];
    return numbers;
  }

 private:
  std::vector<size_t> order_;
  size_t next_ = 0;
};

class Cluster {
 public:
  Cluster() : dir_(FirstLineOf({kScript, "create"})) {}
  Cluster(const Cluster&) = delete;
  ~Cluster() noexcept(false) { FirstLineOf({kScript, "remove", dir_}); }

  std::string Url(const std::string& name) const {
    return absl::StrCat("postgresql://curvet@/", name, "?port=5432&host=", dir_);
  }
  std::string Sql(const std::string& query) const {
    return FirstLineOf({"psql", "-XqAt", "-d", Url("postgres"), "-c", query});
  }

  // Of the processes that are running.
  double CpuTime() const {
    pid_t pid = 0;
    std::ifstream(dir_ + "/data/postmaster.pid") >> pid;
    std::ifstream children(absl::StrCat("/proc/", pid, "/task/", pid, "/children"));
    double total = 0;
    for (pid_t child = 0; children >> child;) total += CpuNanoseconds(child);
    return total;
  }

 private:
  static constexpr char kScript[] = "tests/support/postgres.sh";
  const std::string dir_;
};

store::Config NewDeployment(const Population& population, const Cluster* cluster = nullptr) {
  static int made = 0;
  const std::string name = absl::StrCat("deployment", made++);
  store::Config config;
  config.data_dir = fs::absolute(kScratch) / name;
  if (cluster != nullptr) {
    cluster->Sql("CREATE DATABASE " + name);
    config.database = cluster->Url(name);
    fs::create_directories(config.data_dir);
    std::ofstream(config.data_dir + "/master.key") << absl::BytesToHexString(RandomBytes(32));
  }
  Seed(config, population);
  return config;
}

const store::Config& Large() {
  static const store::Config config = NewDeployment(kLarge);
  return config;
}

// A running server, and how much `meter` grows for each login to it, or for each other `step`.
class Logins {
 public:
  Logins(const store::Config& config, size_t users, Step step = LogInAs)
      : server_(config), users_(users), step_(step) {}

  double Each(const Measure& meter, size_t count = kLoginsInRound,
              size_t in_flight = kLoginsInFlight) {
    const std::vector<size_t> users = users_.Take(count);
    const double before = meter();
    step_(server_, users, in_flight);
    return (meter() - before) / double(count);
  }
  Measure cpu() const {
    return [pid = server_.pid()] { return CpuNanoseconds(pid); };
  }
  pid_t pid() const { return server_.pid(); }

 private:
  const Server server_;
  Tour users_;
  const Step step_;
};

Figures LoginCpu(size_t count, size_t in_flight) {
  Logins logins(NewDeployment(kSmall), kSmall.users);
  const OpaqueServers peer;
  const auto arithmetic = [&] {
    const double before = CpuNanoseconds(0);
    for (size_t i = 0; i < peer.logins.size(); i++) {
      if (!peer.Serve(OpaqueServers::kTheirs, i)) throw std::runtime_error("opaque-ke failed");
    }
    return (CpuNanoseconds(0) - before) / double(peer.logins.size());
  };
  return Least(
      "ns", kRounds, [&] { return logins.Each(logins.cpu(), count, in_flight); }, arithmetic,
      absl::StrCat("opaque-ke's arithmetic alone (JSON, ", in_flight, " in flight)"));
}

enum class Pages { kCached, kOnDisk };

Figures ManyUsers(Pages pages) {
  Logins many(Large(), kLarge.users), few(NewDeployment(kSmall), kSmall.users);
  const std::string file = Large().data_dir + "/curvet.db";
  std::optional<CachedFile> cached;
  if (pages == Pages::kCached) cached.emplace(file);
  const auto round = [&] {
    if (pages == Pages::kOnDisk) Evict(file);
    return many.Each(many.cpu());
  };
  return Least("ns", kRounds, round, [&] { return few.Each(few.cpu()); }, "ours with 1,000 users");
}

// A round uses each of the many keys once, so only the first finds them out of the cache.
Figures ManyKeys(int rounds) {
  constexpr size_t kTurns = 20;
  const Server many(Large()), few(NewDeployment(kSmall));
  Tour many_keys(kLarge.keys), few_keys(kSmall.keys);
  const auto turn = [](const Server& server, Tour& keys) {
    const double before = CpuNanoseconds(server.pid());
    SignWith(server, keys.Take(kLarge.keys / kTurns), kSignsInFlight);
    return (CpuNanoseconds(server.pid()) - before) / kLarge.keys;
  };
  double with_few = 0;
  const auto round = [&] {
    double with_many = with_few = 0;
    for (size_t i = 0; i < kTurns; i++) {
      with_many += turn(many, many_keys);
      with_few += turn(few, few_keys);
    }
    return with_many;
  };
  return Least("ns", rounds, round, [&] { return with_few; }, "ours with 10 keys");
}

Figures AgainstEmpty(const char* unit, int rounds, double (*measure)(const store::Config&)) {
  const store::Config empty = NewDeployment(kEmpty);
  return Least(
      unit, rounds, [&, &large = Large()] { return measure(large); },
      [&] { return measure(empty); }, "ours with no keys or users");
}

double StartTime(const store::Config& config) {
  const auto start = std::chrono::steady_clock::now();
  const Server server(config);
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

// Long enough for each periodic task to have run.
double IdleMemory(const store::Config& config) {
  const Server server(config);
  std::this_thread::sleep_for(std::chrono::seconds(11));
  return ProcessFigure(server.pid(), "status", "VmRSS:");
}

// What a database grows by from `before` to `after`, for each user.
Figures StoredBytes(const Population& before, const Population& after) {
  const auto growth = [&](const Cluster* cluster) {
    const int64_t bytes = DatabaseBytes(NewDeployment(after, cluster));
    return double(bytes - DatabaseBytes(NewDeployment(before, cluster))) / double(after.users);
  };
  const Cluster cluster;
  return {"bytes", growth(&cluster), growth(nullptr), "ours on SQLite"};
}

enum class Payer { kReplica, kDatabase };

Figures PostgresCpu(Payer payer, Step step) {
  constexpr Population kEnough{.users = 3 * kLoginsInRound};
  const Cluster cluster;
  Logins replica(NewDeployment(kEnough, &cluster), kEnough.users, step);
  Logins sqlite(NewDeployment(kEnough), kEnough.users, step);
  const Measure meter =
      payer == Payer::kReplica ? replica.cpu() : [&] { return cluster.CpuTime(); };
  return Least(
      "ns", 3, [&] { return replica.Each(meter); }, [&] { return sqlite.Each(sqlite.cpu()); },
      "all of ours on SQLite");
}

Figures WrittenBytes() {
  const Cluster cluster;
  Logins replica(NewDeployment(kSmall, &cluster), kSmall.users), sqlite(Large(), kLarge.users);
  const auto wal = [&] { return std::stod(cluster.Sql("SELECT pg_current_wal_lsn() - '0/0'")); };
  const auto writes = [&] { return ProcessFigure(sqlite.pid(), "io", "wchar:"); };
  return {"bytes", replica.Each(wal), sqlite.Each(writes),
          "ours on SQLite with a million users, with checkpoints"};
}

void Run(std::string_view prefix) {
  constexpr size_t kUsers = 20'000;
  constexpr Population kSignedUp{.users = kUsers, .logged_in = false}, kLoggedIn{.users = kUsers};
  const std::pair<std::string, std::function<Figures()>> rows[] = {
      {"login_cpu", [] { return LoginCpu(kLoginsInRound, kLoginsInFlight); }},
      {"login_cpu_alone", [] { return LoginCpu(200, 1); }},
      {"login_1m_users", [] { return ManyUsers(Pages::kCached); }},
      {"login_1m_users_cold", [] { return ManyUsers(Pages::kOnDisk); }},
      {"sign_100k_keys", [] { return ManyKeys(3); }},
      {"sign_100k_keys_cold", [] { return ManyKeys(1); }},
      {"start_time", [] { return AgainstEmpty("ns", 20, StartTime); }},
      {"idle_memory", [] { return AgainstEmpty("KiB", 1, IdleMemory); }},
      {"pg_login_replica", [] { return PostgresCpu(Payer::kReplica, LogInAs); }},
      {"pg_login_database", [] { return PostgresCpu(Payer::kDatabase, LogInAs); }},
      {"pg_refresh_replica", [] { return PostgresCpu(Payer::kReplica, RefreshAs); }},
      {"pg_refresh_database", [] { return PostgresCpu(Payer::kDatabase, RefreshAs); }},
      {"pg_user_bytes", [&] { return StoredBytes(kEmpty, kSignedUp); }},
      {"pg_login_bytes", [&] { return StoredBytes(kSignedUp, kLoggedIn); }},
      {"pg_written_bytes", WrittenBytes},
  };
  for (const auto& [suffix, measure] : rows) {
    const std::string name = "service/scale/" + suffix;
    if (!name.starts_with(prefix)) continue;
    const Figures row = measure();
    PrintRow(name, row.unit, row.ours, row.theirs, row.peer);
  }
}

}  // namespace
}  // namespace curvet::bench

int main(int argc, char** argv) {
  curvet::SetLogLevel(curvet::LogLevel::kWarning);
  return curvet::bench::InScratchFolder(curvet::bench::kScratch,
                                        [&] { curvet::bench::Run(argc > 1 ? argv[1] : ""); });
}
