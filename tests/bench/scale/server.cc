#include "bench/scale/server.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace curvet::bench {
namespace {

struct Started {
  pid_t pid = 0;
  std::string line;
};

Started Spawn(std::vector<std::string> command) {
  std::vector<char*> argv(command.size() + 1);
  for (size_t i = 0; i < command.size(); i++) argv[i] = command[i].data();
  int output[2];
  if (pipe2(output, O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  Started started;
  const int error = posix_spawnp(&started.pid, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(output[1]);
  for (char c = 0; read(output[0], &c, 1) == 1 && c != '\n';) started.line += c;
  close(output[0]);
  if (error != 0) throw std::runtime_error("cannot run " + command[0]);
  return started;
}

}  // namespace

int InScratchFolder(const char* folder, const std::function<void()>& work) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  std::filesystem::create_directories(folder, ignored);
  int status = EXIT_SUCCESS;
  try {
    work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    status = EXIT_FAILURE;
  }
  std::filesystem::remove_all(folder, ignored);
  return status;
}

void PrintRow(const std::string& name, const char* unit, double ours, double theirs,
              const std::string& peer) {
  std::printf(R"({"name":"%s","unit":"%s","ours":%.1f,"theirs":%.1f,"peer":"%s"})"
              "\n",
              name.c_str(), unit, ours, theirs, peer.c_str());
  std::fflush(stdout);
}

std::string FirstLineOf(const std::vector<std::string>& command) {
  const Started started = Spawn(command);
  int status = 0;
  if (waitpid(started.pid, &status, 0) < 0 || status != 0) {
    throw std::runtime_error(command[0] + " failed");
  }
  return started.line;
}

double CpuNanoseconds(pid_t pid) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0) return 0;
  return 1e9 * double(used.tv_sec) + double(used.tv_nsec);
}

double ProcessFigure(pid_t pid, const std::string& file, const std::string& label) {
  std::ifstream words("/proc/" + std::to_string(pid) + "/" + file);
  for (std::string word; words >> word;) {
    if (word == label && words >> word) return std::stod(word);
  }
  throw std::runtime_error("/proc does not give " + label);
}

Server::Server(const store::Config& config) {
  std::vector<std::string> command = {"build/bin/curvetd", "--log-level=warning",
                                      "--data-dir=" + config.data_dir,
                                      "--database=" + config.database};
  for (const std::string port : {"grpc", "http", "metrics"}) {
    command.push_back("--" + port + "-listen=127.0.0.1:0");
  }
  for (const std::string limit :
       {"logins-per-second", "address-logins-per-second", "address-login-burst"}) {
    command.push_back("--limits-" + limit + "=100000");
  }
  const Started started = Spawn(command);
  const auto port_of = [&](const std::string& name) {
    const std::string label = '"' + name + R"(":"127.0.0.1:)";
    const size_t at = started.line.find(label);
    if (at == std::string::npos) throw std::runtime_error("curvetd did not start");
    return std::stoi(started.line.substr(at + label.size()));
  };
  port_ = port_of("http");
  grpc_port_ = port_of("grpc");
  pid_ = started.pid;
  std::ifstream(config.data_dir + "/admin-token") >> token_;
}

Server::~Server() {
  kill(pid_, SIGTERM);
  waitpid(pid_, nullptr, 0);
}

}  // namespace curvet::bench
