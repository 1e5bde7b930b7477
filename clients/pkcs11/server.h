// Calls to the server that the CLI's variables name. Any thread may make them, in a forked child
// too.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace curvet::pkcs11 {

// `method` is "KeyService/ListKeys" or the like. Throws native::Failure.
nlohmann::json CallServer(const std::string& method, const nlohmann::json& request);

void CloseConnections();

// The bytes in a reply's base64.
std::string BytesIn(const nlohmann::json& text);

}  // namespace curvet::pkcs11
