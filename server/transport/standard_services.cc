#include "transport/standard_services.h"

#include <google/protobuf/descriptor.pb.h>

#include <algorithm>

#include "base/errors.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/reflection/v1/reflection.pb.h"

namespace curvet {
namespace {

namespace pb = google::protobuf;
using Files = std::vector<const pb::FileDescriptor*>;
using Question = grpc::reflection::v1::ServerReflectionRequest;
using Answer = grpc::reflection::v1::ServerReflectionResponse;

absl::Status Malformed() {
  return Error(absl::StatusCode::kInvalidArgument, "MALFORMED_REQUEST",
               "the request is not a protobuf message");
}

void AddWithImports(Files& files, const pb::FileDescriptor* file) {
  if (!file || std::ranges::count(files, file) > 0) return;
  files.push_back(file);
  for (int i = 0; i < file->dependency_count(); i++) AddWithImports(files, file->dependency(i));
}

const pb::FileDescriptor* FileInQuestion(const pb::DescriptorPool& pool, const Question& question) {
  if (question.has_file_by_filename()) return pool.FindFileByName(question.file_by_filename());
  if (question.has_file_containing_symbol()) {
    const pb::MethodDescriptor* method = pool.FindMethodByName(question.file_containing_symbol());
    return method ? method->file()
                  : pool.FindFileContainingSymbol(question.file_containing_symbol());
  }
  const auto& wanted = question.file_containing_extension();
  const pb::Descriptor* type = pool.FindMessageTypeByName(wanted.containing_type());
  const auto* extension =
      type ? pool.FindExtensionByNumber(type, wanted.extension_number()) : nullptr;
  return extension ? extension->file() : nullptr;
}

absl::StatusOr<std::string> Reflect(const std::string& request, std::vector<std::string> services) {
  const pb::DescriptorPool& pool = *pb::DescriptorPool::generated_pool();
  Answer answer;
  Question& question = *answer.mutable_original_request();
  if (!question.ParseFromString(request)) return Malformed();
  answer.set_valid_host(question.host());

  if (question.has_list_services()) {
    services.insert(services.end(),
                    {"grpc.health.v1.Health", "grpc.reflection.v1.ServerReflection"});
    for (const std::string& name : services) {
      answer.mutable_list_services_response()->add_service()->set_name(name);
    }
  } else if (auto* type = pool.FindMessageTypeByName(question.all_extension_numbers_of_type())) {
    std::vector<const pb::FieldDescriptor*> extensions;
    pool.FindAllExtensions(type, &extensions);
    auto& numbers = *answer.mutable_all_extension_numbers_response();
    numbers.set_base_type_name(type->full_name());
    for (const auto* extension : extensions) numbers.add_extension_number(extension->number());
  } else if (const pb::FileDescriptor* found = FileInQuestion(pool, question)) {
    Files files;
    AddWithImports(files, found);
    for (const pb::FileDescriptor* file : files) {
      pb::FileDescriptorProto described;
      file->CopyTo(&described);
      file->CopyJsonNameTo(&described);
      answer.mutable_file_descriptor_response()->add_file_descriptor_proto(
          described.SerializeAsString());
    }
  } else {
    answer.mutable_error_response()->set_error_code(static_cast<int>(absl::StatusCode::kNotFound));
    answer.mutable_error_response()->set_error_message("not found");
  }
  return answer.SerializeAsString();
}

}  // namespace

StandardMethod StandardMethodAt(std::string_view path) {
  if (path == "/grpc.health.v1.Health/Check") return StandardMethod::kHealthCheck;
  if (path == "/grpc.health.v1.Health/Watch") return StandardMethod::kHealthWatch;
  // The two versions have the same messages.
  if (path == "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo" ||
      path == "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo") {
    return StandardMethod::kReflection;
  }
  return StandardMethod::kNone;
}

absl::StatusOr<std::string> AnswerStandardMethod(StandardMethod method, const std::string& request,
                                                 const std::vector<std::string>& services,
                                                 bool ready) {
  if (method == StandardMethod::kReflection) return Reflect(request, services);

  using Health = grpc::health::v1::HealthCheckResponse;
  grpc::health::v1::HealthCheckRequest question;
  if (!question.ParseFromString(request)) return Malformed();
  Health health;
  if (question.service().empty() || std::ranges::count(services, question.service()) > 0) {
    health.set_status(ready ? Health::SERVING : Health::NOT_SERVING);
  } else if (method == StandardMethod::kHealthWatch) {
    health.set_status(Health::SERVICE_UNKNOWN);
  } else {
    return Error(absl::StatusCode::kNotFound, "UNKNOWN_SERVICE", "there is no such service");
  }
  return health.SerializeAsString();
}

}  // namespace curvet
