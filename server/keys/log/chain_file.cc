#include "keys/log/chain_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/log.h"

namespace curvet {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChainHead, entry, mac)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChainRecord, log, head, deleted_through, deleted_time)

namespace {

constexpr size_t kChainFileSize = 512;

}  // namespace

absl::StatusOr<ChainFile> ChainFile::Open(const std::filesystem::path& log, const LogKeys& keys) {
  ASSIGN_OR_RETURN(store::File file,
                   store::File::Open(log.parent_path() / "signing.chain", O_RDWR | O_CREAT));
  return ChainFile(std::move(file), keys);
}

std::optional<ChainRecord> ChainFile::Read() const {
  lseek(file_.descriptor(), 0, SEEK_SET);
  const Secret text = file_.Read(kChainFileSize).value_or("");
  if (text.empty()) return std::nullopt;
  nlohmann::json object = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (object.is_object() && object["mac"].is_string()) {
    const std::string mac = object["mac"];
    object.erase("mac");
    if (keys_.HasMac(object.dump(), mac)) return object.get<ChainRecord>();
  }
  LogWarning("signing.chain was altered, or belongs to another deployment");
  return std::nullopt;
}

absl::Status ChainFile::Write(const ChainRecord& record) const {
  nlohmann::json object = record;
  const std::string mac = keys_.Mac(object.dump());
  object["mac"] = mac;
  std::string text = object.dump();
  text.resize(kChainFileSize - 1, ' ');
  lseek(file_.descriptor(), 0, SEEK_SET);
  RETURN_IF_ERROR(file_.Write(text + "\n"));
  return file_.Sync();
}

}  // namespace curvet
