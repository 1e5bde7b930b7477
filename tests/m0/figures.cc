#include "m0/figures.h"

#include <map>

namespace curvet::m0 {
namespace {

auto& Groups() {
  static std::map<std::string, std::vector<Figure> (*)(int)> groups;
  return groups;
}

}  // namespace

FigureGroup::FigureGroup(const char* prefix, std::vector<Figure> (*measure)(int)) noexcept {
  Groups().emplace(prefix, measure);
}

std::vector<Figure> MeasureFigures(const std::string& prefix, int inputs) {
  std::vector<Figure> figures;
  for (const auto& [group, measure] : Groups()) {
    if (!group.starts_with(prefix) && !prefix.starts_with(group)) continue;
    for (Figure& figure : measure(inputs)) {
      if (figure.name.starts_with(prefix)) figures.push_back(std::move(figure));
    }
  }
  return figures;
}

}  // namespace curvet::m0
