// The handlers of this feature's services. Each is a class in its own file, which keeps the
// generated headers out of all others.
#pragma once

#include "keys/settings.h"
#include "rpc/module.h"

namespace curvet {

class Encryptions;
class Evaluations;
class KeyManager;
class Keys;
class Macs;
class Signatures;
class SigningLog;

void ServeKeyManager(Host& host, KeyManager& keys);
void ServeKeyUses(Host& host, SigningLog& log);
void ServeSigning(Host& host, Signatures& signatures);
void ServeJwks(Host& host, const KeySettings& settings);
void ServeBls(Host& host, Signatures& signatures);
void ServeAgreement(Host& host, Keys& keys, const KeySettings& settings);
void ServeEncryption(Host& host, Encryptions& encryptions);
void ServeMacs(Host& host, Macs& macs);
void ServeOprf(Host& host, Evaluations& evaluations);

}  // namespace curvet
