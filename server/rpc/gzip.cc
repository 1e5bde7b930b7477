#include "rpc/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "absl/cleanup/cleanup.h"
#include "base/byte_strings.h"
#include "base/errors.h"

namespace curvet {

absl::StatusOr<std::string> Gunzip(std::string_view bytes,
                                   absl::FunctionRef<absl::Status(size_t)> check) {
  constexpr size_t kStep = 16 << 10;
  constexpr int kGzipOnly = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipOnly) != Z_OK) return absl::InternalError("zlib did not start");
  const absl::Cleanup end = [&] { inflateEnd(&stream); };
  stream.next_in = In(bytes);
  stream.avail_in = bytes.size();

  std::string inflated;
  int result = Z_OK;
  while (result == Z_OK) {
    inflated.resize(stream.total_out + kStep);
    stream.next_out = Out(inflated) + stream.total_out;
    stream.avail_out = kStep;
    result = inflate(&stream, Z_NO_FLUSH);
    RETURN_IF_ERROR(check(stream.total_out));
  }
  inflated.resize(stream.total_out);
  if (result == Z_STREAM_END && stream.avail_in == 0) return inflated;
  return Error(absl::StatusCode::kInvalidArgument, "MALFORMED_REQUEST",
               "the request is marked as gzip, but is damaged, cut short or has more after it");
}

}  // namespace curvet
