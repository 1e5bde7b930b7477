// The signing log's half of `curvet audit verify`.
#pragma once

#include <string>
#include <vector>

#include "command.h"
#include "curvet/v1/key_use.pb.h"

namespace curvet::cli {

struct SigningLogOptions {
  std::vector<std::string> replicas;
  bool archives_moved = false;

  Command& AddTo(Command& command);
};

// One report for all the replicas that are asked. Its checkpoints take the place of `kept`.
v1::SigningLogReport VerifySigningLogs(
    const Context& context, const SigningLogOptions& options,
    const google::protobuf::RepeatedPtrField<v1::SigningLogCheckpoint>& kept);

std::string DescribeReport(const v1::SigningLogReport& report);

}  // namespace curvet::cli
