#include "support/vectors.h"

#include <fstream>
#include <nlohmann/json.hpp>

namespace curvet::test {

std::filesystem::path VectorPath(const std::string& relative) {
  return std::filesystem::path("../shared/vectors") / relative;
}

Vector Vector::Load(const std::string& relative) {
  std::ifstream file(VectorPath(relative));
  if (!file) throw std::runtime_error("cannot read " + VectorPath(relative).string());
  return Vector(std::make_shared<const nlohmann::json>(nlohmann::json::parse(file)));
}

Vector Vector::operator[](const char* member) const {
  return Vector({value_, &value_->at(member)});
}

bool Vector::Has(const char* member) const { return value_->contains(member); }

bool Vector::IsNull() const { return value_->is_null(); }

std::vector<Vector> Vector::Items() const {
  if (!value_->is_structured() || value_->empty()) throw std::runtime_error("expected some items");
  std::vector<Vector> items;
  for (const nlohmann::json& item : *value_) items.push_back(Vector({value_, &item}));
  return items;
}

size_t Vector::Size() const { return value_->size(); }

std::string Vector::Text() const { return value_->get<std::string>(); }

int64_t Vector::Number() const { return value_->get<int64_t>(); }

bool Vector::Bool() const { return value_->get<bool>(); }

}  // namespace curvet::test
