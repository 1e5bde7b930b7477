#include "transport/grpc_server.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/sync_stream.h>

#include <random>

#include "base/processors.h"
#include "server/rpc/probe_fixture.h"
#include "transport/listener.h"

namespace curvet {
namespace {

using namespace std::chrono_literals;

class GrpcStreamTest : public ProbeFixture {
 protected:
  using Stream = grpc::ClientReaderWriter<v1::Probe, v1::Probe>;

  void SetUp() override {
    ASSERT_TRUE(CreateDispatcher().ok());
    listener_ = Listener::Bind("grpc", "127.0.0.1:0", config_, metrics_).value();
    server_ = GrpcServer::Start(*listener_, *dispatcher_, nullptr, ready_, config_).value();
    grpc::ChannelArguments direct;
    direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    channel_ =
        grpc::CreateCustomChannel(listener_->address(), grpc::InsecureChannelCredentials(), direct);
    stream_ = Open(context_);
  }

  std::unique_ptr<Stream> Open(grpc::ClientContext& context) {
    context.AddMetadata("authorization", "Bearer good");
    return std::unique_ptr<Stream>(
        grpc::internal::ClientReaderWriterFactory<v1::Probe, v1::Probe>::Create(
            channel_.get(),
            {"/curvet.v1.ProbeService/EchoEach", grpc::internal::RpcMethod::BIDI_STREAMING},
            &context));
  }

  void TearDown() override {
    server_->Stop(0s);
    dispatcher_->Stop();
  }

  void Send(const std::string& text, grpc::WriteOptions options = {}) {
    v1::Probe probe;
    probe.set_text(text);
    ASSERT_TRUE(stream_->Write(probe, options));
  }

  std::string Receive() {
    v1::Probe probe;
    return stream_->Read(&probe) ? probe.text() : "the end";
  }

  std::atomic<bool> ready_ = true;
  std::unique_ptr<Listener> listener_;
  std::unique_ptr<GrpcServer> server_;
  std::shared_ptr<grpc::Channel> channel_;
  grpc::ClientContext context_;
  std::unique_ptr<Stream> stream_;
};

TEST_F(GrpcStreamTest, AnswersEachRequestInOrder) {
  for (int i = 0; i < 100; i++) Send(std::to_string(i));
  stream_->WritesDone();
  for (int i = 0; i < 100; i++) EXPECT_EQ(Receive(), std::to_string(i));
  EXPECT_EQ(Receive(), "the end");
  EXPECT_TRUE(stream_->Finish().ok());
}

// Requests arrive in bursts. Some are instant, some need a queue, and some are too large to try.
TEST_F(GrpcStreamTest, HandlesEachOfAMixOnceAndInOrder) {
  std::mt19937 random(22);  // NOLINT(cert-msc*,bugprone-random-generator-seed)
  const std::string kinds[] = {"compute", std::string(Dispatcher::kLargestInstantRequest, 'x')};
  std::vector<std::string> texts(2000);
  for (size_t i = 0; i < texts.size(); i++) {
    texts[i] = (random() % 40 == 0 ? kinds[random() % 2] : "") + std::to_string(i);
  }
  std::jthread writer([&] {
    for (const std::string& text : texts) {
      Send(text,
           random() % 100 == 0 ? grpc::WriteOptions() : grpc::WriteOptions().set_buffer_hint());
    }
    stream_->WritesDone();
  });
  for (const std::string& text : texts) EXPECT_EQ(Receive(), text);
  EXPECT_EQ(Receive(), "the end");
  writer.join();
  EXPECT_TRUE(stream_->Finish().ok());
  EXPECT_EQ(handled_, texts.size());
}

TEST_F(GrpcStreamTest, SendsTheAnswersThatComeBeforeAnError) {
  for (const char* text : {"one", "two", "throw"})
    Send(text, grpc::WriteOptions().set_buffer_hint());
  Send("never");
  EXPECT_EQ(Receive(), "one");
  EXPECT_EQ(Receive(), "two");
  EXPECT_EQ(Receive(), "the end");
  const grpc::Status status = stream_->Finish();
  EXPECT_EQ(status.error_code(), grpc::StatusCode::INTERNAL);
  EXPECT_EQ(status.error_message().find("private"), std::string::npos);
}

// As a write to the signing log may, on a disk that hangs.
TEST_F(GrpcStreamTest, ServesOthersWhileAnInstantCallHangs) {
  Send("hang");
  ASSERT_TRUE(Eventually([&] { return handled_ == 1; }));
  Send("behind");
  for (size_t i = 0; i < 2 * IoThreadCount(); i++) {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + 8s);  // "hang" gives up after 10
    const std::unique_ptr<Stream> other = Open(context);
    v1::Probe probe;
    other->WriteLast(probe, {});
    EXPECT_TRUE(other->Read(&probe));
    EXPECT_TRUE(other->Finish().ok());
  }
  released_ = true;
  EXPECT_EQ(Receive(), "hang");
  EXPECT_EQ(Receive(), "behind");
}

TEST_F(GrpcStreamTest, EndsWhenItsTokenIsRevoked) {
  Send("before");
  EXPECT_EQ(Receive(), "before");
  revoked_ = true;
  Send("after");
  EXPECT_EQ(Receive(), "the end");
  EXPECT_EQ(stream_->Finish().error_code(), grpc::StatusCode::UNAUTHENTICATED);
}

TEST_F(GrpcStreamTest, TheHandlerSeesACancellation) {
  Send("wait");
  ASSERT_TRUE(Eventually([&] { return handled_ == 1; }));
  context_.TryCancel();
  EXPECT_EQ(stream_->Finish().error_code(), grpc::StatusCode::CANCELLED);
  EXPECT_TRUE(Eventually([&] { return saw_cancellation_.load(); }));
}

TEST_F(GrpcStreamTest, AStopLetsTheRequestInHandFinish) {
  Send("wait");
  ASSERT_TRUE(Eventually([&] { return handled_ == 1; }));
  std::jthread stop([&] { server_->Stop(60s); });
  std::this_thread::sleep_for(50ms);
  released_ = true;
  EXPECT_EQ(Receive(), "wait");
  EXPECT_EQ(stream_->Finish().error_message(), "the server is stopping");
}

TEST_F(GrpcStreamTest, AStopEndsAStreamThatAlwaysHasAnotherRequest) {
  Send("wait", grpc::WriteOptions().set_buffer_hint());
  for (int i = 0; i < 10; i++) Send("more");
  ASSERT_TRUE(Eventually([&] { return handled_ == 1; }));
  std::jthread stop([&] { server_->Stop(60s); });
  std::this_thread::sleep_for(50ms);
  released_ = true;
  EXPECT_EQ(Receive(), "wait");
  EXPECT_EQ(Receive(), "the end");
  EXPECT_EQ(stream_->Finish().error_message(), "the server is stopping");
}

TEST_F(GrpcStreamTest, AStopOutwaitsAHandlerThatIgnoresIt) {
  Send("persist");
  ASSERT_TRUE(Eventually([&] { return handled_ == 1; }));
  std::jthread stop([&] { server_->Stop(0s); });
  EXPECT_FALSE(stream_->Finish().ok());
  std::this_thread::sleep_for(50ms);
  released_ = true;
}

}  // namespace
}  // namespace curvet
