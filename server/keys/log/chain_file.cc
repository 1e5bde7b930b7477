#include "keys/log/chain_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "base/log.h"

namespace curvet {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChainHead, entry, mac)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChainRecord, log, head, deleted_through, deleted_time)

namespace {

constexpr size_t kChainFileSize = 512;
constexpr std::string_view kChainFileMac = R"(,"mac":")";

}  // namespace

absl::StatusOr<ChainFile> ChainFile::Open(const std::filesystem::path& log, const LogKeys& keys) {
  ASSIGN_OR_RETURN(store::File file,
                   store::File::Open(log.parent_path() / "signing.chain", O_RDWR | O_CREAT));
  return ChainFile(std::move(file), keys);
}

std::optional<ChainRecord> ChainFile::Read() const {
  lseek(file_.descriptor(), 0, SEEK_SET);
  const Secret bytes = file_.Read(kChainFileSize).value_or("");
  const std::string_view text = bytes;
  if (text.empty()) return std::nullopt;
  const size_t field = text.rfind(kChainFileMac), mac = field + kChainFileMac.size();
  if (field != std::string_view::npos &&
      keys_.HasMac(text.substr(0, mac), text.substr(mac, kLogMacDigits))) {
    return nlohmann::json::parse(std::string(text.substr(0, field)) + "}").get<ChainRecord>();
  }
  LogWarning("signing.chain was altered, or belongs to another deployment");
  return std::nullopt;
}

absl::Status ChainFile::Write(const ChainRecord& record) const {
  std::string text = absl::StrFormat(
      R"({"log":"%s","head":{"entry":%d,"mac":"%s"},"deleted_through":%d,"deleted_time":"%s")",
      record.log, record.head.entry, record.head.mac, record.deleted_through, record.deleted_time);
  text += kChainFileMac;
  text += keys_.Mac(text) + R"("})";
  text.resize(kChainFileSize - 1, ' ');
  lseek(file_.descriptor(), 0, SEEK_SET);
  RETURN_IF_ERROR(file_.Write(text + "\n"));
  return file_.Sync();
}

}  // namespace curvet
