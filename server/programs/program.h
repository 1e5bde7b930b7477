#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rpc/module.h"

namespace curvet {

// A server made of modules, with its command line and its maintenance commands.
class Program {
 public:
  explicit Program(std::string name) : name_(std::move(name)) {}

  template <class M, class... Earlier>
  M& Add(Earlier&... earlier) {
    return static_cast<M&>(*modules_.emplace_back(std::make_unique<M>(earlier...)));
  }

  // Returns the exit status: 2 if a setting or an HSM's PIN is wrong, and 1 for any other failure.
  int Main(const std::vector<std::string>& arguments);

 private:
  const std::string name_;
  std::vector<std::unique_ptr<Module>> modules_;
};

}  // namespace curvet
