#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "store/config.h"

namespace curvet::bench {

// Runs `work` with an empty folder, which is then removed, and gives the program's exit status.
int InScratchFolder(const char* folder, const std::function<void()>& work);
// As scripts/bench.py reads it.
void PrintRow(const std::string& name, const char* unit, double ours, double theirs,
              const std::string& peer);

// Runs a program to its end, and gives the first line that it prints.
std::string FirstLineOf(const std::vector<std::string>& command);

// The user and system time of all a process's threads.
double CpuNanoseconds(pid_t pid);
// The number after `label` in /proc/PID/`file`.
double ProcessFigure(pid_t pid, const std::string& file, const std::string& label);

// A curvetd on loopback. Its settings are the defaults, but that it does not limit the login rate.
class Server {
 public:
  explicit Server(const store::Config& config);
  Server(const Server&) = delete;
  ~Server();

  pid_t pid() const { return pid_; }
  uint16_t port() const { return port_; }
  uint16_t grpc_port() const { return grpc_port_; }
  const std::string& token() const { return token_; }

 private:
  pid_t pid_ = 0;
  uint16_t port_ = 0;
  uint16_t grpc_port_ = 0;
  std::string token_;
};

}  // namespace curvet::bench
