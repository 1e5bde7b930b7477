// The signing log's half of `curvet audit verify`.
#pragma once

#include <string>
#include <vector>

#include "command.h"
#include "curvet/v1/key_use.pb.h"

namespace curvet::cli {

struct SigningLogOptions {
  std::vector<std::string> replicas, gone;
  bool archives_moved = false;

  Command& AddTo(Command& command);
};

// One report for all the replicas that are asked. Its checkpoints take the place of `kept`.
// It is not valid if it has problems, or if a log was neither seen nor named as gone.
v1::SigningLogReport VerifySigningLogs(
    const Context& context, const SigningLogOptions& options,
    const google::protobuf::RepeatedPtrField<v1::SigningLogCheckpoint>& kept);

std::string DescribeReport(const v1::SigningLogReport& report, const SigningLogOptions& options);

}  // namespace curvet::cli
