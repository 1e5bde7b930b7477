// curvet key uses
#include "key_uses.h"

#include <algorithm>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/hex_or_base64.h"
#include "buffers.h"
#include "curvet/sha2.h"
#include "curvet/sha3.h"
#include "key_commands.h"
#include "listing.h"

namespace curvet::cli {
namespace {

using LogSummaries = google::protobuf::RepeatedPtrField<v1::SigningLogSummary>;

struct UsesOptions {
  std::string name, message_file, digest, signature, signature_file, token, since, until;
  SigningLogOptions logs;
};

Command& AddLogOptions(Command& command, SigningLogOptions& options) {
  return command
      .Repeated("--replica", options.replicas,
                "Read this replica's signing log, in place of --server's; may be repeated")
      .Repeated("--gone", options.gone,
                "The ID of a signing log that is known to be gone; may be repeated");
}

bool IsMissed(const v1::SigningLogSummary& log, const SigningLogOptions& options) {
  return !log.seen() && std::ranges::count(ItemsOf(options.gone), log.log()) == 0;
}

bool MissesAny(const LogSummaries& logs, const SigningLogOptions& options) {
  return std::ranges::any_of(logs, [&](auto& log) { return IsMissed(log, options); });
}

// Calls `ask` with each client, and with what should start a remark on its log.
template <class Ask>
void AskEachReplica(const Context& context, const std::vector<std::string>& replicas, Ask ask) {
  if (replicas.empty()) return ask(context.client, "");
  for (const std::string& address : ItemsOf(replicas)) {
    Client::Options options = context.client.options();
    options.server = address;
    Client client(options);
    ask(client, address + ": ");
  }
}

void MergeSummaries(LogSummaries& all, const LogSummaries& more) {
  for (const v1::SigningLogSummary& log : more) {
    const auto known =
        std::find_if(all.begin(), all.end(), [&](auto& each) { return each.log() == log.log(); });
    if (known == all.end()) {
      *all.Add() = log;
    } else if (!known->seen() && (log.seen() || log.entries() > known->entries())) {
      *known = log;
    }
  }
}

std::string DescribeLogs(const LogSummaries& logs, const SigningLogOptions& options) {
  std::string text;
  for (const v1::SigningLogSummary& log : logs) {
    absl::StrAppend(&text, log.seen() ? "saw" : "did NOT see", " signing log ", log.log());
    if (!log.replica().empty())
      absl::StrAppend(&text, " of ", log.replica(), ", begun ", FormatTime(log.start_time()));
    if (log.seen()) {
      absl::StrAppend(&text, ": ", log.entries(), log.entries() == 1 ? " entry\n" : " entries\n");
      continue;
    }
    if (log.entries() != 0)
      absl::StrAppend(&text, ", but for copies of its entries: ", log.entries());
    text += IsMissed(log, options)
                ? "; name its replica with --replica, or if you know why it is gone, give --gone " +
                      log.log() + "\n"
                : "; it is known to be gone\n";
  }
  return text;
}

// What `curvet jwt` sends of a file, or the claims of a token, with or without its signature.
std::string ClaimsIn(std::string_view file) {
  std::string text(Trim(NormalizeText(file)));
  if (text.starts_with('{')) return text;
  const std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits('.', 2));
  return parts.size() < 2 ? "" : DecodeBase64(parts[1]).value_or("");
}

// By every hash under which it can have been signed, so that the key need not exist.
void SetMessage(v1::ListKeyUsesRequest& request, const std::string& path) {
  constexpr size_t kLongestClaims = 16 << 20;
  curvet_sha256_state sha256;
  curvet_sha384_state sha384;
  curvet_sha512_state sha512;
  curvet_sha3_256_state sha3;
  curvet_sha256_init(&sha256);
  curvet_sha384_init(&sha384);
  curvet_sha512_init(&sha512);
  curvet_sha3_256_init(&sha3);
  const InputFile file = OpenInput(path);
  std::string part(1 << 20, '\0'), start;
  while (const size_t size = std::fread(part.data(), 1, part.size(), file.get())) {
    curvet_sha256_update(&sha256, BytesOf(part), size);
    curvet_sha384_update(&sha384, BytesOf(part), size);
    curvet_sha512_update(&sha512, BytesOf(part), size);
    curvet_sha3_256_update(&sha3, BytesOf(part), size);
    if (start.size() < kLongestClaims) start.append(part, 0, size);
  }
  if (std::ferror(file.get())) {
    throw Failure("cannot read " + path + ": " + std::generic_category().message(errno));
  }
  const auto room = [](std::string* digest, size_t size) {
    digest->resize(size);
    return reinterpret_cast<uint8_t*>(digest->data());
  };
  curvet_sha256_final(room(request.add_message_digests(), CURVET_SHA256_SIZE), &sha256);
  curvet_sha384_final(room(request.add_message_digests(), CURVET_SHA384_SIZE), &sha384);
  curvet_sha512_final(room(request.add_message_digests(), CURVET_SHA512_SIZE), &sha512);
  curvet_sha3_256_final(room(request.add_message_digests(), CURVET_SHA3_256_SIZE), &sha3);
  if (start.size() >= kLongestClaims) return;
  if (const std::string claims = ClaimsIn(start); !claims.empty()) {
    curvet_sha256(room(request.mutable_claims_sha256(), CURVET_SHA256_SIZE), BytesOf(claims),
                  claims.size());
  }
}

void SetMoment(google::protobuf::Timestamp* timestamp, const std::string& flag,
               const std::string& text) {
  absl::Time time;
  if (const uint64_t seconds = ParseSeconds(text);
      seconds != 0 && !absl::ascii_isdigit(text.back())) {
    time = std::max(absl::UnixEpoch(), absl::Now() - absl::Seconds(seconds));
  } else if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr) &&
             !absl::ParseTime("%E4Y-%m-%d", text, &time, nullptr)) {
    throw Failure(flag + " must be like 2030-01-02T03:04:05Z, 2030-01-02 (in UTC), or 12h (ago)",
                  "BAD_USAGE");
  }
  const timespec parts = absl::ToTimespec(time);
  timestamp->set_seconds(parts.tv_sec);
  timestamp->set_nanos(static_cast<int32_t>(parts.tv_nsec));
}

v1::ListKeyUsesRequest UsesRequest(const UsesOptions& options) {
  if (!options.message_file.empty() && !options.digest.empty()) {
    throw Failure("give either --message-file or --digest", "BAD_USAGE");
  }
  if (!options.signature_file.empty() && !options.signature.empty()) {
    throw Failure("give either --signature-file or --signature", "BAD_USAGE");
  }
  if (options.token.starts_with("cvt_")) {
    throw Failure("--token takes a token's ID, as `curvet token list` shows it, not its secret",
                  "BAD_USAGE");
  }
  v1::ListKeyUsesRequest request;
  request.set_key(options.name);
  request.set_actor(options.token);
  if (!options.since.empty()) SetMoment(request.mutable_start_time(), "--since", options.since);
  if (!options.until.empty()) SetMoment(request.mutable_end_time(), "--until", options.until);
  request.set_signature(options.signature);
  if (!options.signature_file.empty()) {
    request.set_signature(ReadInput(options.signature_file));
    if (request.signature().empty()) throw Failure(options.signature_file + " is empty");
  }
  if (!options.digest.empty()) {
    const std::optional<std::string> digest = DecodeText(options.digest);
    if (!digest) throw Failure("--digest is neither hex nor base64");
    request.add_message_digests(*digest);
  }
  if (!options.message_file.empty()) SetMessage(request, options.message_file);
  return request;
}

std::string UsesTable(const v1::ListKeyUsesResponse& page) {
  std::vector<std::vector<std::string>> rows;
  for (const v1::LoggedUse& use : page.uses()) {
    rows.push_back(
        {FormatTime(use.time()), use.operation(), absl::StrCat("v", use.key_version()), use.actor(),
         use.address().empty() ? "-" : use.address(),
         use.log().empty() ? "(not in the chain)" : absl::StrCat(use.log(), ".", use.entry())});
  }
  return Table(rows);
}

Exit ListUses(const Context& context, const UsesOptions& options) {
  v1::ListKeyUsesRequest request = UsesRequest(options);
  v1::ListKeyUsesResponse all;
  bool found = false;
  AskEachReplica(context, options.logs.replicas, [&](Client& client, const std::string& whose) {
    do {
      const auto page = client.Call<v1::ListKeyUsesResponse>("KeyUseService/ListKeyUses", request);
      request.set_page_token(page.next_page_token());
      found |= !page.uses().empty();
      // A busy key has more uses than are worth holding for one table.
      context.json ? all.mutable_uses()->MergeFrom(page.uses())
                   : Print(context, page, UsesTable(page));
      all.set_key_exists(page.key_exists());
      MergeSummaries(*all.mutable_logs(), page.logs());
      for (const std::string& spot : page.blind_spots()) all.add_blind_spots(whose + spot);
    } while (!request.page_token().empty());
  });
  all.set_complete(all.blind_spots().empty() && !MissesAny(all.logs(), options.logs));
  std::string text = (found ? "\n" : "") + DescribeLogs(all.logs(), options.logs);
  for (const std::string& spot : all.blind_spots()) text += spot + "\n";
  if (!found && !options.message_file.empty()) text += "a message must match byte for byte\n";
  if (!all.key_exists()) text += "no key has this name now\n";
  if (!all.complete()) {
    text += found ? "incomplete: there may be more uses\n"
                  : "incomplete: no such use is in what was seen, but there may have been one\n";
  } else if (!found) {
    text += "no such use\n";
  }
  Print(context, all, text);
  return Exit::kOk;
}

}  // namespace

Command& SigningLogOptions::AddTo(Command& command) {
  return AddLogOptions(command, *this)
      .Flag("--archives-moved", archives_moved,
            "The signing log's oldest files were taken away on purpose");
}

v1::SigningLogReport VerifySigningLogs(
    const Context& context, const SigningLogOptions& options,
    const google::protobuf::RepeatedPtrField<v1::SigningLogCheckpoint>& kept) {
  v1::SigningLogReport all;
  *all.mutable_checkpoints() = kept;
  AskEachReplica(context, options.replicas, [&](Client& client, const std::string& whose) {
    v1::VerifySigningLogRequest request;
    *request.mutable_checkpoints() = all.checkpoints();
    request.set_archives_moved(options.archives_moved);
    const v1::SigningLogReport report =
        AllPages<v1::VerifySigningLogResponse>({client, context.json},
                                               "KeyUseService/VerifySigningLog", request)
            .report();
    for (const std::string& problem : report.problems()) all.add_problems(whose + problem);
    for (const std::string& note : report.notes()) all.add_notes(whose + note);
    *all.mutable_checkpoints() = report.checkpoints();
    MergeSummaries(*all.mutable_logs(), report.logs());
  });
  all.set_valid(all.problems().empty() && !all.logs().empty() && !MissesAny(all.logs(), options));
  return all;
}

std::string DescribeReport(const v1::SigningLogReport& report, const SigningLogOptions& options) {
  std::string text = DescribeLogs(report.logs(), options);
  for (const std::string& note : report.notes()) text += "note: " + note + "\n";
  for (const std::string& problem : report.problems()) text += "problem: " + problem + "\n";
  if (!report.problems().empty()) return text + "the signing log is NOT valid\n";
  if (!report.valid()) return text + "could NOT check the signing log: not all of it was seen\n";
  return text + (std::ranges::all_of(report.logs(), &v1::SigningLogSummary::seen)
                     ? "the signing log is valid\n"
                     : "the signing logs that were seen are valid\n");
}

void AddKeyUsesCommand(Command& key) {
  auto options = std::make_shared<UsesOptions>();
  Command uses = key.Add("uses", "List a key's uses from the signing log, the oldest first");
  AddLogOptions(uses, options->logs)
      .Required("NAME", options->name, "The key's name; the key need not exist any more")
      .NotEmpty("--message-file", options->message_file,
                "Only signatures of this file, or of these claims; it is not sent")
      .NotEmpty("--digest", options->digest, "The same by the message's hash, in hex or base64")
      .NotEmpty("--signature-file", options->signature_file,
                "Only this signature, JWT, HMAC or ciphertext, in any usual encoding")
      .NotEmpty("--signature", options->signature, "The same, given as text")
      .NotEmpty("--token", options->token,
                "Only uses by the token with this ID, or by all of workload:ROLE")
      .NotEmpty("--since", options->since, "From a time, a date or a while ago, such as 12h")
      .NotEmpty("--until", options->until, "Up to such a time")
      .Run([options](const Context& context) { return ListUses(context, *options); });
}

}  // namespace curvet::cli
