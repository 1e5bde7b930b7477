// Reading files and tokens. A path of "-" is stdin. Errors throw Failure.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace curvet::native {

inline constexpr size_t kInputLimit = 256 << 20;

// Stdin can be opened only once.
using InputFile = std::unique_ptr<FILE, int (*)(FILE*)>;
InputFile OpenInput(const std::string& path);

// The bytes as they are.
std::string ReadInput(const std::string& path);

// A token or ticket, without the marks and white space that editors add.
std::string ReadToken(const std::string& path);
std::string ParseToken(std::string_view text, const std::string& source);

}  // namespace curvet::native
