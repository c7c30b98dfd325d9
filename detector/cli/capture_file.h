#pragma once

#include "host/host.h"

namespace clusterdetect {

// In the first lines of every capture.
constexpr std::string_view kCaptureFormat = "clusterdetect-capture";

struct Capture {
  Variables settings;  // -D and its kin
  Facts facts;
};

// JSON with one fact a line. Texts are percent-encoded, so that any bytes survive.
std::string format_capture(const Capture& capture);
// Both throw InputError, which names the file.
Capture parse_capture(std::string_view text, const std::string& file);
Capture read_capture(const std::string& file);

// In a sentence, for whoever is about to share it.
std::string describe_capture(const Capture& capture);

}  // namespace clusterdetect
