// The two halves of the talk between cmake/detail/ and the probe.
#pragma once

#include "core/host/host.h"

namespace clusterdetect {

// NAME=VALUE records, each ended by the byte 30.
Variables parse_configure_request(std::string_view text);
// CMake code that sets the request's template: NAME=@NAME@ for each variable that we read. It
// also names the switches whose cached OFF is a project's default, unless -D has just set it.
std::string configure_request_template();

// Detects, and gives the CMake code that applies the result. Bad input is code that stops with a
// message.
std::string answer_configure_request(Host& host, const Variables& request);

}  // namespace clusterdetect
