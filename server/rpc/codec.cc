#include "rpc/codec.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver.h>
#include <google/protobuf/util/type_resolver_util.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "base/json_depth.h"
#include "base/text.h"
#include "rpc/json_printer.h"

namespace curvet {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

absl::Status Malformed(std::string_view problem) {
  return Error(absl::StatusCode::kInvalidArgument, "MALFORMED_REQUEST", problem);
}

absl::Status UnknownField(const pb::Descriptor& type, const std::string& name,
                          const std::string& hint = "") {
  return Error(absl::StatusCode::kInvalidArgument, "UNKNOWN_FIELD",
               std::string(type.name()) + " has no field " + name + hint, name);
}

WireType WireTypeOf(const Field& field) {
  switch (field.type()) {
    case Field::TYPE_STRING:
    case Field::TYPE_BYTES:
    case Field::TYPE_MESSAGE:
      return kDelimited;
    case Field::TYPE_DOUBLE:
    case Field::TYPE_FIXED64:
    case Field::TYPE_SFIXED64:
      return kFixed64;
    case Field::TYPE_FLOAT:
    case Field::TYPE_FIXED32:
    case Field::TYPE_SFIXED32:
      return kFixed32;
    default:
      return kVarint;
  }
}

// Takes one value off the front of `bytes`, and returns what it holds if it has a length.
std::optional<std::string_view> TakeValue(std::string_view& bytes, uint32_t wire_type) {
  pb::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                 static_cast<int>(bytes.size()));
  uint64_t length = wire_type == kFixed64 ? 8 : 4;
  if ((wire_type == kVarint || wire_type == kDelimited) && !input.ReadVarint64(&length)) {
    return std::nullopt;
  }
  if (wire_type == kVarint) length = 0;
  bytes.remove_prefix(input.CurrentPosition());
  if (length > bytes.size()) return std::nullopt;
  std::string_view value = bytes.substr(0, length);
  bytes.remove_prefix(length);
  return value;
}

// `counts` says how often each field of the message has come so far.
absl::Status CheckCount(const Field& field, const uint32_t* counts, const Limits& limits) {
  uint32_t count = counts[field.index()];
  if (field.is_repeated())
    return CheckLimit(field.name(), count, "batch_items", limits.batch_items);
  if (count > 1) return InvalidField(field.name(), "is given twice");
  const pb::OneofDescriptor* oneof = field.containing_oneof();
  for (int i = 0; oneof && i < oneof->field_count(); i++) {
    if (oneof->field(i) != &field && counts[oneof->field(i)->index()] > 0) {
      return InvalidField(field.name(), "cannot go with " + std::string(oneof->field(i)->name()));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckBinary(const pb::Descriptor& type, std::string_view bytes, const Limits& limits,
                         uint32_t depth) {
  constexpr char kNotProtobuf[] = "the request is not a protobuf message";
  RETURN_IF_ERROR(CheckLimit("nesting", depth, "json_depth", limits.json_depth));
  absl::InlinedVector<uint32_t, 16> counts(type.field_count());
  while (!bytes.empty()) {
    pb::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                   static_cast<int>(bytes.size()));
    uint32_t tag = input.ReadTagNoLastTag();
    bytes.remove_prefix(input.CurrentPosition());
    std::optional<std::string_view> value = TakeValue(bytes, tag & 7);
    if (tag == 0 || !value) return Malformed(kNotProtobuf);

    const Field* field = type.FindFieldByNumber(static_cast<int>(tag >> 3));
    if (!field) return UnknownField(type, std::to_string(tag >> 3));
    if ((tag & 7) != WireTypeOf(*field) && !(field->is_packable() && (tag & 7) == kDelimited)) {
      return InvalidField(field->name(), "has the wrong wire type");
    }
    counts[field->index()]++;
    RETURN_IF_ERROR(CheckCount(*field, counts.data(), limits));
    if (field->type() == Field::TYPE_STRING && !IsUtf8(*value)) {
      return InvalidField(field->name(), "is not UTF-8");
    }
    if (field->message_type()) {
      RETURN_IF_ERROR(CheckBinary(*field->message_type(), *value, limits, depth + 1));
    }
  }
  return absl::OkStatus();
}

pb::util::TypeResolver* Resolver() {
  static pb::util::TypeResolver* const resolver = pb::util::NewTypeResolverForDescriptorPool(
      "type.googleapis.com", pb::DescriptorPool::generated_pool());
  return resolver;
}

bool JsonToBinary(std::string& binary, const pb::Descriptor& type, std::string_view json) {
  return pb::util::JsonToBinaryString(Resolver(),
                                      "type.googleapis.com/" + std::string(type.full_name()),
                                      {json.data(), json.size()}, &binary)
      .ok();
}

absl::Status UnknownJsonField(const pb::Descriptor& type, const std::string& name) {
  // What does not look like a field's name may be a value in the wrong place.
  bool is_name = name.size() <= 32 && std::ranges::all_of(name, [](char c) {
                   return absl::ascii_isalnum(c) || c == '_';
                 });
  if (!is_name) return UnknownField(type, "?");
  std::vector<std::string> known(type.field_count());
  for (int i = 0; i < type.field_count(); i++) known[i] = type.field(i)->json_name();
  std::string near = Closest(name, known);
  return UnknownField(type, name, near.empty() ? "" : "; did you mean " + near + "?");
}

// Protobuf's own errors quote values, so this finds the fault again, one member at a time.
absl::Status FindJsonFault(const pb::Descriptor& type, const nlohmann::json& object,
                           const Limits& limits) {
  std::vector<uint32_t> counts(type.field_count());
  for (const auto& [name, value] : object.items()) {
    const Field* field = type.FindFieldByName(name);
    if (!field) field = type.FindFieldByCamelcaseName(name);
    if (!field) return UnknownJsonField(type, name);
    if (value.is_null()) continue;
    counts[field->index()] += field->is_repeated() ? value.size() : 1;
    RETURN_IF_ERROR(CheckCount(*field, counts.data(), limits));

    const pb::Descriptor* inner = field->message_type();
    if (inner && !field->is_map() && inner->file()->package() != "google.protobuf") {
      if (value.is_object()) RETURN_IF_ERROR(FindJsonFault(*inner, value, limits));
      for (size_t i = 0; value.is_array() && i < value.size(); i++) {
        if (value[i].is_object()) RETURN_IF_ERROR(FindJsonFault(*inner, value[i], limits));
      }
    }
    std::string unused;
    if (JsonToBinary(unused, type, nlohmann::json::object({{name, value}}).dump())) continue;
    std::string expected(inner ? inner->name() : field->type_name());
    if (field->type() == Field::TYPE_BYTES) expected = "base64";
    return InvalidField(field->name(),
                        (field->is_repeated() ? "is not a list of " : "is not valid ") + expected);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> BinaryOf(const pb::Descriptor& type, std::string_view json,
                                     const Limits& limits) {
  if (json.starts_with("\xef\xbb\xbf")) json.remove_prefix(3);
  json = Trim(json);
  std::string binary;
  if (json.empty()) return binary;
  RETURN_IF_ERROR(CheckLimit("nesting", JsonDepth(json), "json_depth", limits.json_depth));
  if (json.front() == '{' && JsonToBinary(binary, type, json)) return binary;

  // Protobuf takes a little more than JSON, where the depth above may be wrong; this takes none.
  nlohmann::json object = nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (!object.is_object()) return Malformed("the request is not a JSON object");
  RETURN_IF_ERROR(FindJsonFault(type, object, limits));
  return Malformed("the request gives a field twice");
}

}  // namespace

absl::Status DecodeRequest(pb::Message& request, std::string_view bytes, Encoding encoding,
                           const Limits& limits) {
  const pb::Descriptor& type = *request.GetDescriptor();
  std::string converted;
  if (encoding == Encoding::kJson) {
    ASSIGN_OR_RETURN(converted, BinaryOf(type, bytes, limits));
    bytes = converted;
  }
  RETURN_IF_ERROR(CheckBinary(type, bytes, limits, 1));
  if (request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return absl::OkStatus();
  return Malformed("the request is not a " + std::string(type.name()));
}

absl::StatusOr<std::string> EncodeResponse(const pb::Message& response, Encoding encoding) {
  if (encoding == Encoding::kBinary) return response.SerializeAsString();
  if (std::optional<std::string> json = PrintJson(response)) return *std::move(json);
  return absl::InternalError("cannot print " + std::string(response.GetTypeName()) + " as JSON");
}

}  // namespace curvet
