// The only file that includes Asio and Beast, which are slow to compile.
#include "transport/http_server.h"

#include <poll.h>
#include <sys/socket.h>

#include <atomic>
#include <optional>
#include <set>
#include <thread>
#include <utility>

// Asio 1.74 needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "base/errors.h"
#include "transport/certificates.h"
#include "transport/connect.h"
#include "transport/listener.h"

namespace curvet {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using ErrorCode = boost::system::error_code;
using Socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

// Beast's string_body reserves all that Content-Length announces, which costs a peer nothing. This
// one takes memory as bytes arrive, and those are counted.
struct GrowingBody : http::string_body {
  struct reader : http::string_body::reader {
    using http::string_body::reader::reader;
    static void init(const boost::optional<uint64_t>& /*announced*/, ErrorCode& error) {
      error = {};
    }
  };
};

class Connection;

// What all connections of a port share.
struct Port {
  const TransportSettings& limits;
  const HttpServer::Options options;
  Peers& peers;
  // Apart, so that strangers' slow bodies cannot leave others no room.
  std::atomic<uint64_t> buffered_bytes = 0;
  std::atomic<uint64_t> strangers_bytes = 0;
};

// One thread and the connections that only it touches.
struct Loop {
  asio::io_context io{1};
  asio::steady_timer timer{io};
  std::set<std::shared_ptr<Connection>> connections;
  std::string date;  // for the header
  bool is_draining = false;
  std::optional<Clock::time_point> stop_by;
  std::thread thread;
};

// Reads a request, waits for its answer and writes it, then starts again. At any time it has one
// operation pending, or one exchange running.
class Connection final : public HttpResponder, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Port& port, Loop& loop, int fd, const Peer& peer)
      : port_(port),
        loop_(loop),
        socket_(loop.io.get_executor(), asio::ip::tcp::v6(), fd),
        peer_(peer) {}

  void Start() {
    loop_.connections.insert(shared_from_this());
    Enter(State::kIdle, port_.limits.header_timeout);
    if (!port_.options.certificates) return Read();
    asio::ssl::context context(Share(*port_.options.certificates->Current()));
    tls_.emplace(socket_, context);
    if (port_.options.require_client_certificate) {
      tls_->set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
    }
    tls_->async_handshake(
        asio::ssl::stream_base::server,
        [self = shared_from_this()](ErrorCode error) { error ? self->Close() : self->Read(); });
  }

  // Cancelling fails the pending operation, whose handler closes the connection.
  void Tick(Clock::time_point now) {
    if (state_ == State::kRunning) return;
    bool stopped = loop_.stop_by && (state_ == State::kIdle || now > *loop_.stop_by);
    // While replies fill the budget, those that are not being read give way.
    stopped |= state_ == State::kWriting && held_bytes_ > port_.limits.anonymous_request_bytes &&
               budget() > port_.limits.buffered_bytes &&
               now > deadline_ - port_.limits.body_timeout + 1s;
    if (now <= deadline_ && !stopped) return;
    timed_out_ = !stopped;
    socket_.cancel();
  }

  void Respond(HttpResponse response) override {
    asio::post(loop_.io, [self = shared_from_this(), response = std::move(response)] {
      self->Send(response);
    });
  }

  bool PeerHasGone() override {
    pollfd watch = {socket_.native_handle(), POLLRDHUP, 0};
    return poll(&watch, 1, 0) > 0;
  }

 private:
  enum class State { kIdle, kHead, kBody, kRunning, kWriting, kDraining };

  static SSL_CTX* Share(const TlsIdentity& identity) {
    SSL_CTX_up_ref(identity.context.get());
    return identity.context.get();
  }

  void Enter(State state, Clock::duration timeout) {
    state_ = state;
    deadline_ = Clock::now() + timeout;
  }

  void Close() {
    Release();
    loop_.connections.erase(shared_from_this());
  }

  std::atomic<uint64_t>& budget() {
    return is_stranger_ ? port_.strangers_bytes : port_.buffered_bytes;
  }

  // Counts `bytes` of a request or a reply against the port's budget, in place of the last count.
  bool Hold(uint64_t bytes) {
    uint64_t total = budget() += bytes - std::exchange(held_bytes_, bytes);
    // Small requests still get through when large ones have taken it all.
    return bytes <= port_.limits.anonymous_request_bytes || total <= port_.limits.buffered_bytes;
  }

  void Read() {
    auto space = input_.prepare(state_ == State::kBody && held_bytes_ > 0 ? 64 << 10 : 2 << 10);
    auto done = [self = shared_from_this()](ErrorCode error, size_t count) {
      self->input_.commit(count);
      error ? self->OnReadError() : self->Parse();
    };
    tls_ ? tls_->async_read_some(space, done) : socket_.async_read_some(space, done);
  }

  // The buffer lasts as long as the connection, and a request may hold a key.
  void Consume(size_t count) {
    explicit_bzero(input_.data().data(), count);
    input_.consume(count);
  }

  void OnReadError() {
    if (!timed_out_ || state_ == State::kIdle) return Close();
    Refuse(408, Error(absl::StatusCode::kDeadlineExceeded, "TIMEOUT",
                      state_ == State::kHead ? "the headers took over limits.header_timeout"
                                             : "the body took over limits.body_timeout"));
  }

  void Parse() {
    if (state_ == State::kIdle) {
      if (input_.size() == 0) return Read();
      Enter(State::kHead, port_.limits.header_timeout);
      head_bytes_ = 0;
      parser_.emplace();
      parser_->header_limit(port_.limits.header_bytes);
      parser_->body_limit(UINT64_MAX);  // The exchange decides.
    }
    while (!parser_->is_done() && input_.size() > 0) {
      ErrorCode error;
      size_t used = parser_->put(input_.data(), error);
      Consume(used);
      if (state_ == State::kHead) head_bytes_ += used;
      // What the parser leaves unread is part of a header, a chunk's size or a trailer.
      bool wants_more = error == http::error::need_more;
      if (error == http::error::header_limit ||
          (state_ == State::kHead ? head_bytes_ : 0) + (wants_more ? input_.size() : 0) >
              port_.limits.header_bytes) {
        return Refuse(431, Error(absl::StatusCode::kResourceExhausted, "REQUEST_TOO_LARGE",
                                 "the headers are over limits.header_bytes"));
      }
      if (wants_more) break;
      if (error) return RefuseAsMalformed();
      if (state_ == State::kHead && parser_->is_header_done() && !OnHead()) return;
      if (state_ == State::kBody && !OnBodyGrown()) return;
    }
    if (!parser_->is_done()) return Read();
    state_ = State::kRunning;
    busy_.emplace(port_.peers, peer_);
    exchange_->Run(std::move(parser_->get().body()), *this);
  }

  // Both return whether to go on parsing.
  bool OnHead() {
    const auto& head = parser_->get();
    // A proxy in front might frame such a request differently.
    if (head.count(http::field::transfer_encoding) > 0 && !parser_->chunked()) {
      RefuseAsMalformed();
      return false;
    }
    const std::pair<std::string, std::string> target =
        absl::StrSplit(std::string(head.target()), absl::MaxSplits('?', 1));
    HttpRequest request{
        std::string(head.method_string()), target.first, {}, peer_.address, target.second};
    request.is_public = port_.options.is_public;
    for (const auto& field : head) {
      request.headers.emplace_back(field.name_string(), field.value());
      absl::AsciiStrToLower(&request.headers.back().first);
    }
    Enter(State::kBody, port_.limits.body_timeout);

    HttpReply reply = port_.options.handler(request);
    if (const auto* response = std::get_if<HttpResponse>(&reply)) {
      Send(*response);
      return false;
    }
    exchange_ = std::get<std::unique_ptr<HttpExchange>>(std::move(reply));
    is_stranger_ = exchange_->IsFromStranger();
    if (!is_stranger_) busy_.emplace(port_.peers, peer_);
    absl::Status size = exchange_->CheckBodySize(parser_->content_length().value_or(0));
    if (!size.ok()) {
      Send(exchange_->Refuse(size));
      return false;
    }
    if (parser_->is_done() || !boost::beast::iequals(head[http::field::expect], "100-continue")) {
      return true;
    }
    output_ = "HTTP/1.1 100 Continue\r\n\r\n";
    Write(&Connection::Parse);
    return false;
  }

  bool OnBodyGrown() {
    size_t size = parser_->get().body().size();
    absl::Status status = exchange_->CheckBodySize(size);
    if (status.ok() && !Hold(size)) {
      status = WithRetryDelay(Error(absl::StatusCode::kResourceExhausted, "QUEUE_FULL",
                                    "the port holds too many requests (limits.buffered_bytes)"),
                              1s);
    }
    if (!status.ok()) Send(exchange_->Refuse(status));
    return status.ok();
  }

  void RefuseAsMalformed() {
    Refuse(400, Error(absl::StatusCode::kInvalidArgument, "MALFORMED_REQUEST",
                      "the request is not HTTP/1.1; gRPC has a port of its own"));
  }

  void Refuse(int http_status, const absl::Status& status) {
    HttpResponse response = exchange_ ? exchange_->Refuse(status) : ConnectError(status);
    if (response.status != 200) response.status = http_status;  // gRPC-Web's errors are in a 200.
    Send(response, /*may_continue=*/false);
  }

  // Whether the next request's start is known. A refused body that has arrived is skipped.
  bool SkipBody() {
    if (parser_->is_done()) return true;
    auto remaining = parser_->content_length_remaining();
    if (!remaining || *remaining > input_.size()) return false;
    Consume(*remaining);
    return true;
  }

  void Send(const HttpResponse& response, bool may_continue = true) {
    const auto age = std::chrono::floor<std::chrono::seconds>(Clock::now() - start_);
    bool keep_alive = may_continue && !loop_.is_draining && age < port_.limits.connection_age &&
                      parser_->keep_alive() && SkipBody();
    output_ = "HTTP/1.1 " + std::to_string(response.status) + " " +
              std::string(http::obsolete_reason(static_cast<http::status>(response.status)));
    auto add = [this](std::string_view name, std::string_view value) {
      output_.append("\r\n").append(name).append(": ").append(value);
    };
    add("date", loop_.date);
    if (!response.content_type.empty()) add("content-type", response.content_type);
    if (response.status != 204) add("content-length", std::to_string(response.body.size()));
    for (const auto& [name, value] : response.headers) add(name, value);
    if (!keep_alive) add("connection", "close");
    if (keep_alive && parser_->get().version() == 10) add("connection", "keep-alive");
    output_ += "\r\n\r\n";
    if (parser_->get().method() != http::verb::head) output_ += response.body;

    exchange_.reset();
    parser_.reset();
    Hold(output_.size());
    if (is_stranger_) busy_.reset();
    Enter(State::kWriting, port_.limits.body_timeout);
    Write(keep_alive ? &Connection::AwaitRequest : &Connection::Linger);
  }

  void Write(void (Connection::*next)()) {
    auto done = [self = shared_from_this(), next](ErrorCode error, size_t /*count*/) {
      std::string().swap(self->output_);
      error ? self->Close() : ((*self).*next)();
    };
    tls_ ? asio::async_write(*tls_, asio::buffer(output_), done)
         : asio::async_write(socket_, asio::buffer(output_), done);
  }

  void Release() {
    Hold(0);
    busy_.reset();
  }

  void AwaitRequest() {
    Release();
    if (input_.capacity() > 8 << 10) input_.shrink_to_fit();
    timed_out_ = false;
    Enter(State::kIdle, port_.limits.idle_timeout);
    Parse();
  }

  // Closing with input unread would reset the connection, and the peer could lose the response.
  void Linger() {
    Release();
    shutdown(socket_.native_handle(), SHUT_WR);
    Enter(State::kDraining, 2s);
    Drain();
  }

  void Drain() {
    socket_.async_read_some(
        input_.prepare(16 << 10), [self = shared_from_this()](ErrorCode error, size_t) {
          error || Clock::now() > self->deadline_ ? self->Close() : self->Drain();
        });
  }

  Port& port_;
  Loop& loop_;
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  const Peer peer_;
  const Clock::time_point start_ = Clock::now();
  std::optional<Peers::Busy> busy_;
  State state_ = State::kIdle;
  Clock::time_point deadline_;
  bool timed_out_ = false;
  boost::beast::flat_buffer input_;
  std::optional<http::request_parser<GrowingBody>> parser_;
  size_t head_bytes_ = 0;
  uint64_t held_bytes_ = 0;
  bool is_stranger_ = true;
  std::unique_ptr<HttpExchange> exchange_;
  std::string output_;
};

// One timer for all connections costs less than two system calls for each request. The loop ends
// when this stops setting it.
void Tick(Loop& loop) {
  Clock::time_point now = Clock::now();
  loop.date = absl::FormatTime("%a, %d %b %Y %H:%M:%S GMT", absl::Now(), absl::UTCTimeZone());
  for (const auto& connection : loop.connections) connection->Tick(now);
  if (loop.stop_by && loop.connections.empty()) return;
  loop.timer.expires_after(loop.stop_by ? 10ms : 250ms);
  loop.timer.async_wait([&loop](ErrorCode) { Tick(loop); });
}

class Server final : public HttpServer {
 public:
  Server(Listener& listener, const TransportSettings& limits, Options options)
      : listener_(listener),
        port_{limits, std::move(options), listener.peers()},
        loops_(port_.options.threads) {
    for (Loop& loop : loops_) {
      Tick(loop);
      loop.thread = std::thread([&loop] { loop.io.run(); });
    }
    listener.Start([this, turn = size_t{0}](int fd, const Peer& peer) mutable {
      Loop& loop = loops_[turn++ % loops_.size()];
      asio::post(loop.io, [this, &loop, fd, peer] {
        std::make_shared<Connection>(port_, loop, fd, peer)->Start();
      });
    });
  }
  ~Server() override {
    BeginStop(0s);
    AwaitStop();
  }

  void Drain() override {
    for (Loop& loop : loops_) asio::post(loop.io, [&loop] { loop.is_draining = true; });
  }

  void BeginStop(std::chrono::seconds grace) override {
    listener_.Stop();
    Drain();
    for (Loop& loop : loops_) {
      asio::post(loop.io, [&loop, grace] {
        if (!loop.stop_by) loop.stop_by = Clock::now() + grace;
        loop.timer.cancel();
      });
    }
  }

  void AwaitStop() override {
    for (Loop& loop : loops_) {
      if (loop.thread.joinable()) loop.thread.join();
    }
  }

 private:
  Listener& listener_;
  Port port_;
  std::vector<Loop> loops_;
};

}  // namespace

std::unique_ptr<HttpServer> HttpServer::Start(Listener& listener, const TransportSettings& limits,
                                              Options options) {
  return std::make_unique<Server>(listener, limits, std::move(options));
}

}  // namespace curvet
