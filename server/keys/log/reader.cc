#include "keys/log/reader.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/byte_strings.h"
#include "base/errors.h"
#include "base/turn.h"
#include "keys/log/archives.h"
#include "keys/log/line.h"

namespace curvet {
namespace {

constexpr size_t kLongestLogLine = 1 << 20;
constexpr unsigned kReadSize = 16 << 10;

absl::StatusOr<std::set<std::filesystem::path>> PathsBeside(const std::filesystem::path& log) {
  const std::filesystem::path file = log_archives::Resolved(log);
  std::set<std::filesystem::path> paths;
  std::error_code error, gone;
  for (std::filesystem::directory_iterator entry(file.parent_path(), error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const bool fits = name.starts_with(file.filename().string()) ||
                      fnmatch("signing*.log*", name.c_str(), 0) == 0;
    if (fits && !name.ends_with(".draft") && entry->is_regular_file(gone)) paths.insert(*entry);
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot list the signing log's files");
  return paths;
}

// Nothing for a file that is empty, or has gone.
std::optional<std::string> IdentityOf(const std::filesystem::path& path) {
  absl::StatusOr<LogReader> reader = LogReader::Open(path);
  if (absl::IsNotFound(reader.status())) return std::nullopt;
  if (!reader.ok()) return "";
  std::string identity = reader->Identify();
  if (reader->offset() == 0 && !reader->failed()) return std::nullopt;
  return identity;
}

}  // namespace

LogReader::LogReader(gzFile_s* file) : file_(file, gzclose) {}

absl::StatusOr<LogReader> LogReader::Open(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const store::File file, store::File::Open(path, O_RDONLY));
  return Of(file);
}

absl::StatusOr<LogReader> LogReader::Of(const store::File& file) {
  lseek(file.descriptor(), 0, SEEK_SET);
  gzFile gzip = gzdopen(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0), "rb");
  if (gzip == nullptr) return absl::ErrnoToStatus(errno, "cannot read the signing log");
  return LogReader(gzip);
}

std::optional<std::string_view> LogReader::Next() {
  size_t end = buffer_.find('\n', used_);
  while (end == std::string::npos && !ended_ && buffer_.size() - used_ < kLongestLogLine) {
    buffer_.erase(0, std::exchange(used_, 0));
    const size_t held = buffer_.size();
    buffer_.resize(held + kReadSize);
    const int count = gzread(file_.get(), &buffer_[held], kReadSize);
    buffer_.resize(held + std::max(count, 0));
    int error = Z_OK;
    gzerror(file_.get(), &error);
    failed_ = error != Z_OK;
    ended_ = count <= 0 || failed_;
    end = buffer_.find('\n', held);
  }
  if (used_ == buffer_.size()) return std::nullopt;
  const std::string_view line = std::string_view(buffer_).substr(used_, end - used_);
  const size_t size = line.size() + (end == std::string::npos ? 0 : 1);
  used_ += size;
  offset_ += size;
  return line;
}

void LogReader::Seek(uint64_t offset) {
  buffer_.clear();
  used_ = 0;
  offset_ = offset;
  gzrewind(file_.get());
  gzdirect(file_.get());  // Once zlib knows that a file is plain, it seeks without reading.
  ended_ = failed_ = gzseek(file_.get(), static_cast<z_off_t>(offset), SEEK_SET) < 0;
}

std::string LogReader::Identify() {
  constexpr uint64_t kMostLines = 100;
  for (uint64_t i = 0; i < kMostLines; i++) {
    const std::optional<std::string_view> line = Next();
    if (!line) break;
    if (TimeOfLine(*line).empty() || IsTornLine(*line)) continue;
    const std::optional<ChainLink> link = ChainLink::Of(*line);
    const std::string order = link
                                  ? absl::StrFormat("1%s%020d", std::string(link->log), link->entry)
                                  : "0" + std::string(TimeOfLine(*line));
    return order + Base64Url(Blake2b(*line));
  }
  return "";
}

absl::StatusOr<std::vector<LogFile>> ListLogFiles(const std::filesystem::path& log) {
  // Until no name has changed meanwhile, or a rotation could hide a file.
  constexpr int kMostRounds = 100;
  std::map<std::filesystem::path, std::optional<std::string>> identities;
  ASSIGN_OR_RETURN(std::set<std::filesystem::path> paths, PathsBeside(log));
  for (int round = 0;; round++) {
    if (round == kMostRounds)
      return absl::UnavailableError("the signing log's files keep changing");
    identities.erase(log_archives::Resolved(log));
    for (const std::filesystem::path& path : paths) {
      RETURN_IF_ERROR(CheckStillWanted());
      if (!identities.contains(path)) identities[path] = IdentityOf(path);
    }
    ASSIGN_OR_RETURN(std::set<std::filesystem::path> now, PathsBeside(log));
    if (now == paths) break;
    paths = std::move(now);
  }
  std::vector<LogFile> files;
  std::map<std::string, int> copies;
  for (const std::filesystem::path& path : paths) {
    const std::optional<std::string>& identity = identities[path];
    if (!identity) continue;
    files.push_back({path, *identity, absl::StrCat(*identity, ".", copies[*identity]++)});
  }
  std::ranges::sort(files, {}, &LogFile::place);
  return files;
}

}  // namespace curvet
