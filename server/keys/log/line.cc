#include "keys/log/line.h"

#include <sodium.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "base/byte_strings.h"
#include "base/log.h"

namespace curvet {
namespace {

constexpr std::string_view kLineStart = R"({"time":")";
constexpr std::string_view kMessageField = R"(","message_hmac":")";
constexpr std::string_view kTornField = R"(","after":"torn line)";
constexpr std::string_view kChainField = R"(","chain":")";
constexpr std::string_view kLineEnd = R"("})";
constexpr size_t kTimeSize = sizeof "2030-01-02T03:04:05.678Z" - 1;
constexpr size_t kLongestNumber = 20;
constexpr size_t kHashesSize =
    size_t{2} * CURVET_SHA256_SIZE + kMessageField.size() + kLogMacDigits;

char* Put(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

// Not in constant time: all that it spells goes into the log.
char* PutHex(char* out, const uint8_t* bytes, size_t size) {
  static constexpr auto kPairs = [] {
    constexpr std::string_view kDigits = "0123456789abcdef";
    std::array<std::array<char, 2>, 256> pairs{};
    for (size_t i = 0; i < pairs.size(); i++) pairs[i] = {kDigits[i / 16], kDigits[i % 16]};
    return pairs;
  }();
  for (size_t i = 0; i < size; i++) std::copy_n(kPairs[bytes[i]].data(), 2, out + 2 * i);
  return out + 2 * size;
}

void Absorb(curvet_hmac_sha256_state& state, std::string_view text) {
  curvet_hmac_sha256_update(&state, In(text), text.size());
}

char* PutMac(char* out, curvet_hmac_sha256_state& state) {
  uint8_t mac[CURVET_SHA256_SIZE];
  curvet_hmac_sha256_final(mac, &state);
  return PutHex(out, mac, kLogMacDigits / 2);
}

void DeriveKey(curvet_hmac_sha256_state& state, std::string_view secret, std::string_view label) {
  Secret key(CURVET_SHA256_SIZE, '\0');
  curvet_hmac_sha256(Out(key), In(secret), secret.size(), In(label), label.size());
  curvet_hmac_sha256_init(&state, In(key), key.size());
}

// Formatting a time or an address costs more than a line's MAC, and both seldom change.
std::string_view RecentTime(absl::Time time) {
  thread_local int64_t second = -1;
  thread_local std::string text;
  const int64_t milliseconds = absl::ToUnixMillis(time);
  if (std::exchange(second, milliseconds / 1000) != milliseconds / 1000) text = LogTime(time);
  for (int64_t rest = milliseconds, i = 2; i <= 4; i++, rest /= 10) {
    text[text.size() - i] = static_cast<char>('0' + rest % 10);
  }
  return text;
}

std::string_view RecentAddress(const IpAddress& address) {
  thread_local std::optional<IpAddress> last;
  thread_local std::string text;
  if (std::exchange(last, address) != address) text = address.Text();
  return text;
}

}  // namespace

std::optional<ChainLink> ChainLink::Of(std::string_view line) {
  const size_t field = line.rfind(kChainField);
  if (field == std::string_view::npos || !line.starts_with(kLineStart)) return std::nullopt;
  std::string_view rest = line.substr(field + kChainField.size());
  const auto take = [&](size_t size, std::string_view end) {
    const std::string_view part = rest.substr(0, size);
    const bool fits = part.size() == size && rest.substr(size).starts_with(end);
    rest = fits ? rest.substr(size + end.size()) : "";
    return fits ? part : "";
  };
  ChainLink link;
  link.log = take(kLogIdDigits, ".");
  const std::string_view number = take(rest.find('.'), ".");
  std::from_chars(number.data(), number.data() + number.size(), link.entry);
  link.previous = take(kPreviousMacDigits, ".");
  link.mac = take(kLogMacDigits, kLineEnd);
  link.after_torn = line.substr(0, field).ends_with(kTornField);
  if (link.mac.empty() || !rest.empty()) return std::nullopt;
  return link;
}

std::string LogTime(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone());
}

std::string_view TimeOfLine(std::string_view line) {
  return line.starts_with(kLineStart) ? line.substr(kLineStart.size(), kTimeSize) : "";
}

bool IsTornLine(std::string_view line) {
  // After a power cut, some file systems give zeros for what was not yet written.
  line = line.substr(0, line.find('\0'));
  return kLineStart.starts_with(line.substr(0, kLineStart.size())) && !nlohmann::json::accept(line);
}

LogKeys::LogKeys(std::string_view secret) : chain_{}, message_{} {
  DeriveKey(chain_, secret, "chain");
  DeriveKey(message_, secret, "message");
}

LogKeys::~LogKeys() {
  curvet_wipe(&chain_, sizeof chain_);
  curvet_wipe(&message_, sizeof message_);
}

std::string LogKeys::Mac(std::string_view text) const {
  curvet_hmac_sha256_state state = chain_;
  Absorb(state, text);
  uint8_t mac[CURVET_SHA256_SIZE];
  curvet_hmac_sha256_final(mac, &state);
  // In constant time, since HasMac computes it for forged text.
  std::string hex(kLogMacDigits + 1, '\0');
  sodium_bin2hex(hex.data(), hex.size(), mac, kLogMacDigits / 2);
  hex.pop_back();
  return hex;
}

bool LogKeys::HasMac(std::string_view text, std::string_view mac) const {
  return mac.size() == kLogMacDigits && curvet_equal(Mac(text).data(), mac.data(), mac.size());
}

bool LogKeys::Authenticates(std::string_view line, const ChainLink& link) const {
  return HasMac(line.substr(0, link.mac.data() - line.data()), link.mac);
}

std::array<char, kLogMacDigits> LogKeys::MessageMac(std::string_view key, std::string_view digest,
                                                    bool of_claims) const {
  // ECDSA ignores what is past the curve's size, so a signer could vary that to hide a message.
  digest = digest.substr(0, CURVET_SHA256_SIZE);
  const uint8_t kind[] = {of_claims, static_cast<uint8_t>(digest.size())};
  curvet_hmac_sha256_state state = message_;
  curvet_hmac_sha256_update(&state, kind, sizeof kind);
  Absorb(state, digest);
  Absorb(state, key);
  std::array<char, kLogMacDigits> mac{};
  PutMac(mac.data(), state);
  return mac;
}

void LogLines::Share(const Shared& shared) {
  constexpr size_t kUsualSize = 256;
  key_ = shared.key;
  start_.reserve(kUsualSize);
  start_.assign(kLineStart).append(RecentTime(shared.time));
  start_.append(R"(","actor":)").append(JsonString(shared.actor));
  start_.append(R"(,"key":)").append(JsonString(shared.key));
  start_.append(R"(,"key_version":)").append(std::to_string(shared.key_version));
  start_.append(R"(,"address":")").append(RecentAddress(shared.address));
  start_.append(R"(",")").append(shared.hash_name).append(R"(":")");
  start_mac_ = keys_.chain_;
  Absorb(start_mac_, start_);
  if (text_.empty()) text_.reserve(lines_.capacity() * (start_.size() + kHashesSize));
}

void LogLines::Add(std::string_view value, const std::optional<SignedMessage>& message) {
  uint8_t hash[CURVET_SHA256_SIZE];
  curvet_sha256(hash, In(value), value.size());
  char hashes[kHashesSize];
  char* end = PutHex(hashes, hash, sizeof hash);
  if (message) {
    std::string_view digest = message->bytes;
    if (message->form != SignedMessage::kDigest) {
      curvet_sha256(hash, In(digest), digest.size());
      digest = {reinterpret_cast<const char*>(hash), sizeof hash};
    }
    const auto mac = keys_.MessageMac(key_, digest, message->form == SignedMessage::kClaims);
    end = Put(Put(end, kMessageField), {mac.data(), mac.size()});
  }
  const std::string_view own(hashes, end);
  text_.append(start_).append(own);
  Absorb(lines_.emplace_back(Line{start_mac_, start_.size() + own.size()}).mac, own);
}

void LogLines::Chain(std::string& out, ChainHead& head, std::string_view log, bool after_torn) {
  std::string_view text = text_;
  for (auto& [mac, size] : lines_) {
    char link[kTornField.size() + kChainField.size() + kLogIdDigits + kLongestNumber +
              kPreviousMacDigits + kLogMacDigits + sizeof "...\"}\n"];
    char* end = std::exchange(after_torn, false) ? Put(link, kTornField) : link;
    end = Put(Put(Put(end, kChainField), log.substr(0, kLogIdDigits)), ".");
    end = Put(std::to_chars(end, end + kLongestNumber, ++head.entry).ptr, ".");
    end = Put(Put(end, {head.mac.data(), kPreviousMacDigits}), ".");
    Absorb(mac, {link, end});
    PutMac(head.mac.data(), mac);
    end = Put(Put(Put(end, {head.mac.data(), kLogMacDigits}), kLineEnd), "\n");
    out.append(text.substr(0, size)).append(link, end - link);
    text.remove_prefix(size);
  }
}

}  // namespace curvet
