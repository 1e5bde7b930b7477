#include "keys/log/signing_log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "base/errors.h"
#include "base/log.h"
#include "keys/log/archives.h"
#include "keys/log/reader.h"
#include "keys/log/replicas.h"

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

struct FileEnd {
  // Of its last authentic line, if it has one.
  std::string log;
  ChainHead head;
  std::string time;

  bool is_torn = false;
};

// Only lines of `log` count, unless that is empty.
FileEnd EndOf(absl::StatusOr<LogReader> reader, const LogKeys& keys, std::string_view log,
              uint64_t offset = 0) {
  FileEnd end;
  if (!reader.ok()) return end;
  reader->Seek(offset);
  std::optional<std::string> last;
  while (const std::optional<std::string_view> line = reader->Next()) {
    const std::optional<ChainLink> link = ChainLink::Of(*line);
    last = *line;
    if (link && (log.empty() || link->log == log) && keys.Authenticates(*line, *link)) {
      end.log = link->log;
      end.head.entry = link->entry;
      end.head.mac = link->mac;
      end.time = TimeOfLine(*line);
    }
  }
  end.is_torn = last && IsTornLine(*last);
  return end;
}

// The same for the file in use, whose last few lines are nearly always enough.
FileEnd EndOfCurrent(const store::File& file, const LogKeys& keys, std::string_view log) {
  constexpr off_t kTailSize = 64 << 10;
  const off_t size = lseek(file.descriptor(), 0, SEEK_END);
  if (size <= 0) return {};
  FileEnd end = EndOf(LogReader::Of(file), keys, log, std::max<off_t>(size - kTailSize, 0));
  return end.log.empty() && size > kTailSize ? EndOf(LogReader::Of(file), keys, log) : end;
}

// Where the chain goes on. signing.chain may be a second behind the lines, or be lost.
absl::StatusOr<ChainRecord> ResumeChain(const std::filesystem::path& path, const LogKeys& keys,
                                        ChainRecord record) {
  const absl::StatusOr<store::File> file = store::File::Open(path, O_RDONLY);
  FileEnd end = file.ok() ? EndOfCurrent(*file, keys, record.log) : FileEnd();
  if (record.log.empty()) {
    record.log = end.log.empty() ? absl::BytesToHexString(RandomBytes(kLogIdDigits / 2)) : end.log;
  } else if (end.log.empty()) {
    ASSIGN_OR_RETURN(const std::vector<LogFile> files, ListLogFiles(path));
    const auto newest = std::find_if(files.rbegin(), files.rend(),
                                     [&](const LogFile& each) { return each.MayHold(record.log); });
    if (newest != files.rend()) end = EndOf(LogReader::Open(newest->path), keys, record.log);
  }
  // A disk that only claims to sync can tear the recorded entry too.
  const bool tore_head = end.is_torn && end.head.entry + 1 == record.head.entry;
  if (end.head.entry > record.head.entry || tore_head) record.head = end.head;
  return record;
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

absl::StatusOr<std::unique_ptr<SigningLog>> SigningLog::Open(store::Store& store,
                                                             const SigningLogSettings& settings) {
  const std::filesystem::path path = store::SigningLogPath(store.config());
  ASSIGN_OR_RETURN(const LogKeys keys, LoadLogKeys(store));
  ASSIGN_OR_RETURN(ChainFile chain_file, ChainFile::Open(path, keys));
  ASSIGN_OR_RETURN(const ChainRecord record,
                   ResumeChain(path, keys, chain_file.Read().value_or(ChainRecord())));
  RETURN_IF_ERROR(chain_file.Write(record));
  RETURN_IF_ERROR(IntroduceLog(store, record.log));
  std::unique_ptr<SigningLog> log(
      new SigningLog(path, settings, keys, std::move(chain_file), record));
  RETURN_IF_ERROR(log->Reopen());
  log->CheckFreeSpace();
  return log;
}

SigningLog::~SigningLog() {
  if (!file_) return;
  Sync();
  RecordHead().IgnoreError();  // The next start reads the lines.
}

absl::Status SigningLog::Reopen() {
  ASSIGN_OR_RETURN(store::File file, store::File::Open(path_, O_RDWR | O_CREAT | O_APPEND));
  RETURN_IF_ERROR(store::SyncParent(path_));
  std::lock_guard lock(mutex_);
  file_ = std::make_shared<store::File>(std::move(file));
  ReadEndOfFile();
  return absl::OkStatus();
}

void SigningLog::ReadEndOfFile() {
  const FileEnd end = EndOfCurrent(*file_, keys_, id_);
  if (end.head.entry > head_.entry) head_ = end.head;
  torn_ = end.is_torn;
  inside_line_ = EndsInsideLine(*file_);
}

absl::Status SigningLog::Append(LogLines& lines) {
  std::lock_guard lock(mutex_);
  if (below_floor_) return BelowFloor();
  if (!healthy_) return Unavailable();
  unsynced_ = true;
  text_.assign(inside_line_ ? 1 : 0, '\n');
  next_head_ = head_;
  lines.Chain(text_, next_head_, id_, torn_);
  const absl::Status status = file_->Write(text_);
  if (status.ok()) {
    std::swap(head_, next_head_);
    torn_ = inside_line_ = false;
    return absl::OkStatus();
  }
  ReadEndOfFile();   // Some of the lines may have fitted.
  healthy_ = false;  // until a Sync finds room
  LogError("cannot append to the signing log", {{"error", status.ToString()}});
  return Unavailable();
}

absl::StatusOr<ChainHead> SigningLog::SyncedHead() const {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const store::File> file = file_;
  ChainHead head = head_;
  lock.unlock();
  if (head.entry != record().head.entry) RETURN_IF_ERROR(file->Sync());
  return head;
}

absl::Status SigningLog::RecordHead() {
  ASSIGN_OR_RETURN(const ChainHead head, SyncedHead());
  std::lock_guard lock(record_mutex_);
  if (head.entry <= record_.head.entry) return absl::OkStatus();
  record_.head = head;
  return chain_file_.Write(record_);
}

ChainRecord SigningLog::record() const {
  std::lock_guard lock(record_mutex_);
  return record_;
}

absl::Status SigningLog::DeleteBefore(absl::Time time) {
  for (const std::filesystem::path& archive : log_archives::WrittenBefore(path_, time)) {
    const FileEnd end = EndOf(LogReader::Open(archive), keys_, "");
    // Anyone can change a file's date, and so could have retention cover a deletion.
    if (!end.log.empty() && end.time >= LogTime(time)) continue;
    if (std::lock_guard lock(record_mutex_);
        end.log == id_ && end.head.entry > record_.deleted_through) {
      ChainRecord record = record_;
      record.deleted_through = end.head.entry;
      record.deleted_time = end.time;
      if (end.head.entry > record.head.entry) record.head = end.head;
      RETURN_IF_ERROR(chain_file_.Write(record));
      record_ = std::move(record);
    }
    RETURN_IF_ERROR(log_archives::Delete(archive));
  }
  return absl::OkStatus();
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
