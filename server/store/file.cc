#include "store/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "base/errors.h"

namespace curvet::store {
namespace {

namespace fs = std::filesystem;

absl::Status SystemError(const char* verb, const fs::path& path) {
  const int number = errno;
  return absl::ErrnoToStatus(number, std::string("cannot ") + verb + " " + path.string());
}

}  // namespace

absl::StatusOr<File> File::Open(const fs::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return SystemError("open", path);
  return File(path, descriptor);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<Secret> File::Read(size_t max_size) const {
  Secret bytes(max_size, '\0');
  size_t size = 0;
  while (size < max_size) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor_, &bytes[size], max_size - size));
    if (count < 0) return SystemError("read", path_);
    if (count == 0) break;
    size += count;
  }
  bytes.resize(size);
  return bytes;
}

absl::Status File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0) return SystemError("write", path_);
    bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : SystemError("sync", path_);
}

absl::Status File::Lock() const {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return absl::OkStatus();
  if (errno != EWOULDBLOCK) return SystemError("lock", path_);
  return absl::FailedPreconditionError(path_.string() + " is in use by another curvetd");
}

uint64_t SizeOfFile(const fs::path& path) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  return error ? 0 : size;
}

absl::Status SyncParent(const fs::path& path) {
  const fs::path parent = path.has_parent_path() ? path.parent_path() : ".";
  ASSIGN_OR_RETURN(const File directory, File::Open(parent, O_RDONLY | O_DIRECTORY));
  return directory.Sync();
}

absl::Status CreatePrivateDirectory(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) return absl::OkStatus();
  if (fs::create_directories(path, error)) fs::permissions(path, fs::perms::owner_all, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot create " + path.string());
  return SyncParent(path / ".." / "entry");
}

absl::Status CreateFileAtomically(const fs::path& path, std::string_view bytes) {
  const fs::path draft = path.string() + ".curvet-draft";
  unlink(draft.c_str());  // left by a crash, if it exists
  ASSIGN_OR_RETURN(const File file, File::Open(draft, O_WRONLY | O_CREAT | O_EXCL));
  absl::Status status = file.Write(bytes);
  if (status.ok()) status = file.Sync();
  if (status.ok() && link(draft.c_str(), path.c_str()) != 0) status = SystemError("create", path);
  unlink(draft.c_str());
  return status.ok() ? SyncParent(path) : status;
}

}  // namespace curvet::store
