#include "keys/log/archives.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/errors.h"
#include "base/log.h"
#include "store/file.h"

namespace curvet::log_archives {
namespace {

namespace fs = std::filesystem;

constexpr char kArchiveName[] = "signing-%Y%m%dT%H%M%E3SZ.log";

absl::Status Checked(int result, const char* verb, const fs::path& path) {
  const int number = errno;
  if (result == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(number, absl::StrCat("cannot ", verb, " ", path.string()));
}

// Only files with just our names, so that an operator's own are never touched.
std::vector<fs::path> ListArchives(const fs::path& log, const std::string& suffix) {
  std::vector<fs::path> archives;
  std::error_code error;
  for (fs::directory_iterator entry(Resolved(log).parent_path(), error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (fnmatch(("signing-2???????T??????.???Z.log" + suffix).c_str(), name.c_str(), 0) == 0) {
      archives.push_back(*entry);
    }
  }
  return archives;
}

absl::Status CompressInto(const fs::path& draft, const store::File& in) {
  ASSIGN_OR_RETURN(const store::File out, store::File::Open(draft, O_WRONLY | O_CREAT | O_TRUNC));
  gzFile gzip = gzdopen(dup(out.descriptor()), "wb1");  // More effort gains little on hashes.
  absl::StatusOr<Secret> part;
  do {
    part = in.Read(1 << 18);
  } while (part.ok() && gzwrite(gzip, part->data(), part->size()) > 0);
  const bool whole = gzclose(gzip) == Z_OK && part.ok() && part->empty();
  RETURN_IF_ERROR(part.status());
  RETURN_IF_ERROR(Checked(whole ? 0 : -1, "write", draft));
  struct stat info{};
  RETURN_IF_ERROR(Checked(fstat(in.descriptor(), &info), "date", draft));
  const timespec times[] = {info.st_atim, info.st_mtim};
  RETURN_IF_ERROR(Checked(futimens(out.descriptor(), times), "write", draft));
  return out.Sync();
}

}  // namespace

fs::path Resolved(const fs::path& log) {
  std::error_code error;
  const fs::path target = fs::canonical(log, error);
  return error ? log : target;
}

absl::Status Add(const fs::path& log) {
  const fs::path file = Resolved(log);
  for (absl::Time time = absl::Now();; time += absl::Milliseconds(1)) {
    const fs::path archive =
        file.parent_path() / absl::FormatTime(kArchiveName, time, absl::UTCTimeZone());
    // A clock that was set back could give a name twice.
    if (store::SizeOfFile(archive) + store::SizeOfFile(archive.string() + ".gz") > 0) continue;
    return Checked(rename(file.c_str(), archive.c_str()), "rename", file);
  }
}

std::vector<fs::path> Uncompressed(const fs::path& log) { return ListArchives(log, ""); }

absl::Status Compress(const fs::path& archive) {
  ASSIGN_OR_RETURN(const store::File in, store::File::Open(archive, O_RDONLY));
  if (!in.Lock().ok()) return absl::OkStatus();  // Another replica keeps its log here too.
  const fs::path draft = archive.string() + ".draft";
  absl::Status status = CompressInto(draft, in);
  if (status.ok())
    status = Checked(rename(draft.c_str(), (archive.string() + ".gz").c_str()), "rename", draft);
  unlink(draft.c_str());
  RETURN_IF_ERROR(status);
  RETURN_IF_ERROR(store::SyncParent(archive));
  return Checked(unlink(archive.c_str()), "delete", archive);
}

std::vector<fs::path> WrittenBefore(const fs::path& log, absl::Time time) {
  std::vector<fs::path> archives = ListArchives(log, ".gz");
  std::erase_if(archives, [&](const fs::path& archive) {
    struct stat info{};
    return stat(archive.c_str(), &info) != 0 || absl::TimeFromTimespec(info.st_mtim) >= time;
  });
  std::ranges::sort(archives);
  return archives;
}

absl::Status Delete(const fs::path& archive) {
  RETURN_IF_ERROR(Checked(unlink(archive.c_str()), "delete", archive));
  LogInfo("deleted an archive past limits.signing_log_retention", {{"file", archive.string()}});
  return absl::OkStatus();
}

uint64_t TotalSize(const fs::path& log) {
  uint64_t size = store::SizeOfFile(log);
  for (const fs::path& archive : ListArchives(log, "*")) size += store::SizeOfFile(archive);
  return size;
}

}  // namespace curvet::log_archives
