#include "rpc/json_printer.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/time_util.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/json_options.h"
#include "base/log.h"

namespace curvet {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using pb::util::TimeUtil;

// Each function gives false at a type that it does not know.
bool AppendMessage(std::string& json, const pb::Message& message);

// `index` is that of an item if the field is repeated.
bool AppendValue(std::string& json, const pb::Message& message, const Field* field, int index) {
  const pb::Reflection& reflection = *message.GetReflection();
  const bool repeated = field->is_repeated();
  switch (field->cpp_type()) {
    case Field::CPPTYPE_STRING: {
      std::string unused;
      const std::string& value =
          repeated ? reflection.GetRepeatedStringReference(message, field, index, &unused)
                   : reflection.GetStringReference(message, field, &unused);
      if (field->type() == Field::TYPE_BYTES) {
        absl::StrAppend(&json, "\"", absl::Base64Escape(value), "\"");
      } else {
        json += JsonString(value);
      }
      return true;
    }
    case Field::CPPTYPE_MESSAGE:
      return AppendMessage(json, repeated ? reflection.GetRepeatedMessage(message, field, index)
                                          : reflection.GetMessage(message, field));
    case Field::CPPTYPE_UINT32:
      absl::StrAppend(&json, repeated ? reflection.GetRepeatedUInt32(message, field, index)
                                      : reflection.GetUInt32(message, field));
      return true;
    case Field::CPPTYPE_BOOL:
      if (!repeated) json += reflection.GetBool(message, field) ? "true" : "false";
      return !repeated;
    default:
      return false;
  }
}

bool AppendField(std::string& json, const pb::Message& message, const Field* field) {
  absl::StrAppend(&json, "\"", field->json_name(), "\":");
  if (!field->is_repeated()) return AppendValue(json, message, field, 0);
  if (field->is_map()) return false;
  json += '[';
  for (int i = 0, size = message.GetReflection()->FieldSize(message, field); i < size; i++) {
    if (i > 0) json += ',';
    if (!AppendValue(json, message, field, i)) return false;
  }
  json += ']';
  return true;
}

bool AppendMessage(std::string& json, const pb::Message& message) {
  const pb::Descriptor& type = *message.GetDescriptor();
  if (type.well_known_type() != pb::Descriptor::WELLKNOWNTYPE_UNSPECIFIED) {
    const auto* time = dynamic_cast<const pb::Timestamp*>(&message);
    if (time == nullptr || time->seconds() < TimeUtil::kTimestampMinSeconds ||
        time->seconds() > TimeUtil::kTimestampMaxSeconds) {
      return false;
    }
    absl::StrAppend(&json, "\"", TimeUtil::ToString(*time), "\"");
    return true;
  }
  json += '{';
  for (int i = 0; i < type.field_count(); i++) {
    const Field* field = type.field(i);
    if (field->has_presence() && !message.GetReflection()->HasField(message, field)) continue;
    if (json.back() != '{') json += ',';
    if (!AppendField(json, message, field)) return false;
  }
  json += '}';
  return true;
}

}  // namespace

std::optional<std::string> PrintJson(const pb::Message& message) {
  std::string json;
  if (AppendMessage(json, message)) return json;
  json.clear();

  if (pb::util::MessageToJsonString(message, &json, ApiJsonOptions()).ok()) return json;
  return std::nullopt;
}

}  // namespace curvet
