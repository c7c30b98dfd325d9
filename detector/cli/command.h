#pragma once

#include <functional>

#include "report/run_status.h"
#include "report/session.h"

namespace CLI {
class App;
}

namespace clusterdetect {

constexpr int kExitDone = 0;
constexpr int kExitFailed = 1;
constexpr int kExitBadInput = 2;
constexpr int kExitCannotFinish = 3;  // a failed write, or any exception but InputError

constexpr int exit_code(RunStatus status) {
  if (status == RunStatus::kBadInput) return kExitBadInput;
  return status == RunStatus::kFailed ? kExitFailed : kExitDone;
}

// Runs a command once its options are parsed, and gives the exit status.
using Action = std::function<int(const Session&)>;

// A command adds its own options to `app`; main.cpp adds the common ones and lists the commands.
Action setup_report(CLI::App& app);
Action setup_explain(CLI::App& app);
Action setup_loads(CLI::App& app);
Action setup_audit(CLI::App& app);
Action setup_capture(CLI::App& app);
Action setup_emit(CLI::App& app);
Action setup_run(CLI::App& app);
Action setup_doctor(CLI::App& app);
Action setup_verify(CLI::App& app);
Action setup_cluster(CLI::App& app);
Action setup_compare(CLI::App& app);

// When called by the name answerer, from a configure under `detect run`: QUESTION REQUEST DETAILS.
int run_as_answerer(const Strings& arguments);

}  // namespace clusterdetect
