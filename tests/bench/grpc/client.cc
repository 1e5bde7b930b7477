#include "bench/grpc/client.h"

#include <grpcpp/create_channel.h>

#include <memory>
#include <stdexcept>

namespace curvet::bench {
namespace {

grpc::ByteBuffer BufferOf(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  return {&slice, 1};
}

void Require(const grpc::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.error_message());
}

std::string BytesOf(const grpc::ByteBuffer& buffer) {
  grpc::Slice slice;
  Require(buffer.DumpToSingleSlice(&slice));
  return {slice.begin(), slice.end()};
}

}  // namespace

Client::Client(const Server& server)
    : authorization_("Bearer " + server.token()),
      stub_(grpc::CreateChannel("127.0.0.1:" + std::to_string(server.grpc_port()),
                                grpc::InsecureChannelCredentials())) {}

void* Client::Next() {
  void* tag = nullptr;
  bool ok = false;
  if (!queue_.Next(&tag, &ok) || !ok) throw std::runtime_error("a stream has ended");
  return tag;
}

std::vector<std::string> Client::Call(const std::string& method,
                                      std::span<const std::string> requests, size_t in_flight) {
  struct Open {
    size_t index = 0;
    grpc::ClientContext context;
    grpc::ByteBuffer reply;
    grpc::Status status;
  };
  const std::string path = "/curvet.v1." + method;
  std::vector<std::string> replies(requests.size());
  for (size_t sent = 0, answered = 0; answered < requests.size(); answered++) {
    for (; sent < std::min(requests.size(), answered + in_flight); sent++) {
      Open* call = std::make_unique<Open>().release();
      call->index = sent;
      call->context.AddMetadata("authorization", authorization_);
      const auto reader =
          stub_.PrepareUnaryCall(&call->context, path, BufferOf(requests[sent]), &queue_);
      reader->StartCall();
      reader->Finish(&call->reply, &call->status, call);
    }
    const std::unique_ptr<Open> call(static_cast<Open*>(Next()));
    Require(call->status);
    replies[call->index] = BytesOf(call->reply);
  }
  return replies;
}

std::vector<std::string> Client::Stream(const std::string& method,
                                        std::span<const std::string> requests, size_t in_flight) {
  grpc::ClientContext context;
  context.AddMetadata("authorization", authorization_);
  const auto stream = stub_.PrepareCall(&context, "/curvet.v1." + method, &queue_);
  stream->StartCall(nullptr);
  Next();

  std::vector<std::string> replies;
  grpc::ByteBuffer reply;
  stream->Read(&reply, &reply);
  bool is_writing = false;
  for (size_t sent = 0; is_writing || replies.size() < requests.size();) {
    if (!is_writing && sent < std::min(requests.size(), replies.size() + in_flight)) {
      stream->Write(BufferOf(requests[sent++]), nullptr);
      is_writing = true;
    }
    if (Next() == nullptr) {
      is_writing = false;
      continue;
    }
    replies.push_back(BytesOf(reply));
    if (replies.size() < requests.size()) stream->Read(&reply, &reply);
  }
  stream->WritesDone(nullptr);
  Next();
  grpc::Status status;
  stream->Finish(&status, nullptr);
  Next();
  Require(status);
  return replies;
}

}  // namespace curvet::bench
