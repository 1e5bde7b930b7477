#include "store/fields.h"

#include <algorithm>

namespace curvet::store {
namespace {

constexpr size_t kLengthSize = 4;
constexpr size_t kIntSize = 8;

void AppendBigEndian(Secret& out, uint64_t value, size_t size) {
  while (size-- > 0) out.push_back(static_cast<char>(value >> (8 * size)));
}

uint64_t FromBigEndian(std::string_view bytes) {
  uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

std::string_view TakePrefix(std::string_view& bytes, size_t size) {
  const std::string_view prefix = bytes.substr(0, size);
  bytes.remove_prefix(prefix.size());
  return prefix;
}

struct Appender {
  void operator()(std::string_view bytes) const {
    AppendBigEndian(out, bytes.size(), kLengthSize);
    out.append(bytes);
  }
  void operator()(int64_t value) const {
    AppendBigEndian(out, kIntSize, kLengthSize);
    AppendBigEndian(out, value, kIntSize);
  }
  void operator()(absl::Time time) const { (*this)(absl::ToUnixMillis(time)); }

  Secret& out;
};

}  // namespace

Secret Encode(Fields fields) {
  Secret encoded;
  encoded.reserve(256);
  for (const Field& field : fields) std::visit(Appender{encoded}, field);
  return encoded;
}

std::string_view FieldReader::Bytes() {
  const uint64_t size = FromBigEndian(TakePrefix(rest_, kLengthSize));
  return TakePrefix(rest_, size);
}

int64_t FieldReader::Int() { return static_cast<int64_t>(FromBigEndian(Bytes())); }

}  // namespace curvet::store
