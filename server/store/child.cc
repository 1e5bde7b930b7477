#include "store/child.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "absl/strings/str_cat.h"

namespace curvet::store {

Child::~Child() {
  if (ended_) return;
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // in case it has yet to make its group
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

bool Child::HasEnded() {
  int status = 0;
  if (ended_ || waitpid(pid_, &status, WNOHANG) == 0) return ended_;
  if (WIFSIGNALED(status)) {
    failure_ = absl::StrCat("was ended by signal ", WTERMSIG(status));
  } else if (WEXITSTATUS(status) != 0) {
    failure_ = absl::StrCat("exited with status ", WEXITSTATUS(status));
  }
  ended_ = true;
  return true;
}

absl::Status AwaitChild(std::chrono::seconds limit, absl::FunctionRef<bool()> done) {
  const auto end = std::chrono::steady_clock::now() + limit;
  while (!done()) {
    sigset_t pending;  // A server has blocked these by now.
    sigpending(&pending);
    if (sigismember(&pending, SIGINT) == 1 || sigismember(&pending, SIGTERM) == 1) {
      return absl::CancelledError("had not answered when the program was told to stop");
    }
    if (std::chrono::steady_clock::now() > end) {
      return absl::DeadlineExceededError(
          absl::StrCat("did not answer within ", limit.count(), "s (limits.master_key_timeout)"));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return absl::OkStatus();
}

}  // namespace curvet::store
