#include "outbox/couriers.h"

#include <curl/curl.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace curvet {
namespace {

using Transfer = std::unique_ptr<CURL, void (*)(CURL*)>;
using Lines = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

Lines LinesOf(const std::vector<std::string>& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
  return {list, curl_slist_free_all};
}

Transfer TransferTo(const std::string& url, long seconds) {
  Transfer transfer(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(transfer.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(transfer.get(), CURLOPT_TIMEOUT, seconds);
  curl_easy_setopt(transfer.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(transfer.get(), CURLOPT_PROXY, "");  // not one that a variable happens to name
  curl_easy_setopt(
      transfer.get(), CURLOPT_WRITEFUNCTION,
      +[](char*, size_t, size_t count, void*) { return count; });
  return transfer;
}

struct Result {
  CURLcode code;
  long reply;  // the last status that the server gave
  std::string message;
};

Result Perform(const Transfer& transfer) {
  char detail[CURL_ERROR_SIZE] = "";
  curl_easy_setopt(transfer.get(), CURLOPT_ERRORBUFFER, detail);
  Result result{curl_easy_perform(transfer.get()), 0, ""};
  curl_easy_setopt(transfer.get(), CURLOPT_ERRORBUFFER, nullptr);
  curl_easy_getinfo(transfer.get(), CURLINFO_RESPONSE_CODE, &result.reply);
  result.message = absl::StrCat(detail[0] != 0 ? detail : curl_easy_strerror(result.code),
                                "; last status ", result.reply);
  return result;
}

// Any text, for a header: as it is if it is plain words, or else as the encoded words of RFC 2047.
std::string HeaderText(std::string_view text, std::string_view also_plain) {
  const auto is_plain = [&](char c) {
    return absl::ascii_isalnum(c) || c == ' ' || also_plain.find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string words;
  while (!text.empty()) {
    size_t size = std::min<size_t>(text.size(), 39);
    while (size > 1 && size < text.size() && (text[size] & 0xC0) == 0x80) size--;
    words +=
        (words.empty() ? "=?UTF-8?B?" : "\r\n =?UTF-8?B?") + Base64(text.substr(0, size)) + "?=";
    text.remove_prefix(size);
  }
  return words;
}

}  // namespace

absl::Status SendMail(const MailServer& server, const Letter& letter) {
  const std::string from = "<" + std::string(letter.from) + ">";
  const std::string to = "<" + std::string(letter.to) + ">";
  const Lines recipients = LinesOf({to});
  const Lines headers = LinesOf(
      {"From: " + HeaderText(letter.from_name, "-'") + " " + from, "To: " + to,
       "Subject: " + HeaderText(letter.subject, "-'.,:"),
       "Date: " + absl::FormatTime("%a, %d %b %Y %H:%M:%S +0000", letter.time, absl::UTCTimeZone()),
       "Message-ID: <" + std::string(letter.id) + from.substr(from.find('@')),
       "Auto-Submitted: auto-generated"});
  std::string body;
  for (const char c : letter.body) body += c == '\n' ? "\r\n" : std::string(1, c);

  const Transfer transfer = TransferTo(server.url, 30);
  CURL* curl = transfer.get();
  const std::unique_ptr<curl_mime, void (*)(curl_mime*)> mime(curl_mime_init(curl), curl_mime_free);
  curl_mimepart* part = curl_mime_addpart(mime.get());
  curl_mime_data(part, body.data(), body.size());
  curl_mime_type(part, "text/plain; charset=utf-8");
  curl_mime_encoder(part, "quoted-printable");
  curl_easy_setopt(curl, CURLOPT_MAIL_FROM, from.c_str());
  curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients.get());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_MIMEPOST, mime.get());
  if (server.needs_tls) curl_easy_setopt(curl, CURLOPT_USE_SSL, long{CURLUSESSL_ALL});
  if (!server.ca_file.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, server.ca_file.c_str());
  if (!server.username.empty()) {
    curl_easy_setopt(curl, CURLOPT_USERNAME, server.username.c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, server.password.c_str());
  }

  const Result result = Perform(transfer);
  if (result.code == CURLE_OK) return absl::OkStatus();
  // Only a refused recipient is sure to be this letter's own fault, and not that of a setting.
  for (const char* refusal : {"550", "551", "552", "553"}) {
    if (result.message.starts_with(absl::StrCat("RCPT failed: ", refusal)))
      return absl::NotFoundError(result.message);
  }
  const bool was_answered =
      result.code == CURLE_SEND_ERROR || result.code == CURLE_WEIRD_SERVER_REPLY;
  return was_answered ? absl::AbortedError(result.message) : absl::UnavailableError(result.message);
}

absl::Status PostForm(const std::string& url, const std::string& form) {
  const Transfer transfer = TransferTo(url, 5);
  const Lines headers = LinesOf({"Expect:"});
  curl_easy_setopt(transfer.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(transfer.get(), CURLOPT_POSTFIELDS, form.c_str());
  const Result result = Perform(transfer);
  if (result.code != CURLE_OK || result.reply >= 500 || result.reply == 429) {
    return absl::UnavailableError(result.message);
  }
  return result.reply < 300 ? absl::OkStatus()
                            : absl::NotFoundError(absl::StrCat("status ", result.reply));
}

absl::StatusOr<std::string> FetchDocument(const std::string& url, const std::string& ca_pem,
                                          size_t limit, const std::stop_token& stop) {
  struct Reply {
    std::string body;
    size_t limit;
  } reply{"", limit};
  const Transfer transfer = TransferTo(url, 5);
  CURL* curl = transfer.get();
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "curvetd");
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(
      curl, CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t count, void* data) {
        Reply& so_far = *static_cast<Reply*>(data);
        return so_far.body.append(bytes, count).size() <= so_far.limit ? count : 0;
      });
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
  curl_easy_setopt(
      curl, CURLOPT_XFERINFOFUNCTION,
      +[](void* data, curl_off_t, curl_off_t, curl_off_t, curl_off_t) -> int {
        return static_cast<const std::stop_token*>(data)->stop_requested();
      });
  if (!ca_pem.empty()) {
    std::string pem = ca_pem;
    curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
    curl_easy_setopt(curl, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
    if (curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob) != CURLE_OK) {
      return absl::UnavailableError("this build of libcurl cannot take a role's CAs");
    }
  }

  const Result result = Perform(transfer);
  if (reply.body.size() > limit) {
    return absl::UnavailableError(absl::StrCat("the reply is over ", limit, " bytes"));
  }
  if (result.code != CURLE_OK) {
    // It may quote the other side's certificate.
    return absl::UnavailableError(absl::CHexEscape(result.message));
  }
  if (result.reply != 200) return absl::UnavailableError(absl::StrCat("status ", result.reply));
  return std::move(reply.body);
}

}  // namespace curvet
