#pragma once

#include "core/policy/report.h"

namespace clusterdetect {

// In the first lines of every capture.
constexpr std::string_view kCaptureFormat = "clusterdetect-capture";

struct Capture {
  Variables settings;  // -D and its kin
  Facts facts;
  Variables answer;  // what detection made of them; a replay does not use it, a test does
};

// The variables, and for each package that was not found, why.
Variables answer_of(const Report& report);

// JSON with one fact a line. Texts are percent-encoded, so that any bytes survive.
std::string format_capture(const Capture& capture);
// Both throw InputError, which names the file.
Capture parse_capture(std::string_view text, const std::string& file);
Capture read_capture(const std::string& file);

// In a sentence, for whoever is about to share it.
std::string describe_capture(const Capture& capture);

}  // namespace clusterdetect
