#include "keys/signing_log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "base/log.h"
#include "curvet/sha2.h"
#include "keys/log_archives.h"

namespace curvet {
namespace {

constexpr size_t kProbeSize = 4096;

absl::Status Unavailable() {
  return Error(absl::StatusCode::kUnavailable, "AUDIT_UNAVAILABLE",
               "the server cannot write its signing log, so it signs nothing");
}

absl::Status BelowFloor() {
  return Error(absl::StatusCode::kUnavailable, "AUDIT_UNAVAILABLE",
               "the server's disk is nearly full (limits.free_disk_bytes), so it signs nothing");
}

bool EndsInsideLine(const store::File& file) {
  const off_t size = lseek(file.descriptor(), 0, SEEK_END);
  char last = '\n';
  return size > 0 && pread(file.descriptor(), &last, 1, size - 1) == 1 && last != '\n';
}

bool IsAt(const store::File& file, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.descriptor(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

// Whether a line would fit. It is tried at the same offset of a nameless file beside the log, so
// that the log holds nothing but entries.
bool HasRoom(const store::File& file, const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path directory = std::filesystem::canonical(path, error).parent_path();
  const absl::StatusOr<store::File> probe = store::File::Open(directory, O_WRONLY | O_TMPFILE);
  // Where no such file can be made, only the next signature can tell.
  if (!probe.ok()) return !absl::IsResourceExhausted(probe.status());
  lseek(probe->descriptor(), lseek(file.descriptor(), 0, SEEK_END), SEEK_SET);
  return probe->Write(std::string(kProbeSize, ' ')).ok();
}

}  // namespace

absl::StatusOr<std::unique_ptr<SigningLog>> SigningLog::Open(const std::filesystem::path& path,
                                                             const SigningLogSettings& settings) {
  std::unique_ptr<SigningLog> log(new SigningLog(path, settings));
  RETURN_IF_ERROR(log->Reopen());
  log->CheckFreeSpace();
  return log;
}

SigningLog::~SigningLog() {
  if (file_) Sync();
}

absl::Status SigningLog::Reopen() {
  ASSIGN_OR_RETURN(store::File file, store::File::Open(path_, O_RDWR | O_CREAT | O_APPEND));
  RETURN_IF_ERROR(store::SyncParent(path_));
  std::lock_guard lock(mutex_);
  torn_ = EndsInsideLine(file);
  file_ = std::make_shared<store::File>(std::move(file));
  return absl::OkStatus();
}

std::string SigningLog::HeadOf(const Entry& entry) {
  return absl::StrCat(R"({"time":")",
                      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", entry.time, absl::UTCTimeZone()),
                      R"(","actor":)", JsonString(entry.actor), R"(,"key":)", JsonString(entry.key),
                      R"(,"key_version":)", entry.key_version, ",\"", entry.hash_name, R"(":")");
}

void SigningLog::AddLine(std::string& lines, std::string_view head, std::string_view value) {
  char hash[CURVET_SHA256_SIZE];
  curvet_sha256(reinterpret_cast<uint8_t*>(hash), In(value), value.size());
  lines.append(head).append(absl::BytesToHexString({hash, sizeof hash})).append("\"}\n");
}

absl::Status SigningLog::Append(std::string_view lines) {
  std::lock_guard lock(mutex_);
  if (below_floor_) return BelowFloor();
  if (!healthy_) return Unavailable();
  unsynced_ = true;
  absl::Status status = torn_ ? file_->Write("\n") : absl::OkStatus();
  if (status.ok()) status = file_->Write(lines);
  torn_ = !status.ok() && EndsInsideLine(*file_);
  if (status.ok()) return status;
  healthy_ = false;  // until a Sync finds room
  LogError("cannot append to the signing log", {{"error", status.ToString()}});
  return Unavailable();
}

absl::Status SigningLog::StartNewFileIfDue() {
  std::lock_guard lock(archives_mutex_);
  if (!IsAt(*file_, path_)) return Reopen();
  if (store::SizeOfFile(path_) < settings_.file_bytes) return absl::OkStatus();
  // A log that cannot be renamed, such as a mounted file, must go on.
  return log_archives::Add(path_).ok() ? Reopen() : absl::OkStatus();
}

void SigningLog::CheckFreeSpace() {
  struct statvfs volume{};
  if (fstatvfs(file_->descriptor(), &volume) != 0) return;
  floor_ = std::min<uint64_t>(settings_.free_disk_bytes, volume.f_blocks * volume.f_frsize / 10);
  const bool below = volume.f_bavail * volume.f_frsize < floor_;
  if (below_floor_.exchange(below) == below) return;
  below ? LogError("stopped signing: free space is below limits.free_disk_bytes")
        : LogInfo("has the space to sign again");
}

absl::Status SigningLog::Compress() {
  std::unique_lock archives_lock(archives_mutex_);
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const store::File> file = file_;
  lock.unlock();
  const std::vector<std::filesystem::path> full = log_archives::Uncompressed(path_);
  archives_lock.unlock();
  // The file in use is among them if no new one could be made.
  return full.empty() || IsAt(*file, full[0]) ? absl::OkStatus() : log_archives::Compress(full[0]);
}

void SigningLog::Sync() {
  const std::shared_ptr<const store::File> file = file_;  // only this thread replaces it
  absl::Status status = StartNewFileIfDue();
  CheckFreeSpace();

  std::unique_lock lock(mutex_);
  const bool unsynced = std::exchange(unsynced_, file != file_);
  const bool was_healthy = healthy_;
  lock.unlock();
  if (unsynced) status.Update(file->Sync());
  // A server that is not ready gets no calls, so none would find out.
  const bool has_room = was_healthy || HasRoom(*file_, path_);
  lock.lock();

  if (!status.ok()) {
    unsynced_ = true;
    if (healthy_) LogError("cannot sync the signing log", {{"error", status.ToString()}});
  }
  if (!status.ok() || !was_healthy) healthy_ = status.ok() && has_room;
}

absl::Status SigningLog::health() const {
  std::lock_guard lock(mutex_);
  return healthy_ ? absl::OkStatus() : Unavailable();
}

}  // namespace curvet
