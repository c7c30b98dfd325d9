// What a configure under `detect run` talks to. docs/protocol.md lists the questions.
#pragma once

#include "core/host/host.h"

namespace clusterdetect {

// Gives the reply's code. Throws std::invalid_argument for a question that there is not.
std::string answer_run_question(Host& host, const std::string& question, const Variables& request,
                                const Variables& details);

}  // namespace clusterdetect
