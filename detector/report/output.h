#pragma once

#include <string>
#include <string_view>

namespace clusterdetect {

// `cause` is an errno value. A path that cannot be used is an InputError; a full disk or any other
// fault of the machine is a std::system_error.
[[noreturn]] void throw_write_error(const std::string& what, int cause);

// Results go to stdout. Throws std::system_error if they cannot be written whole.
void print_result(std::string_view text);
// Remarks go to stderr, a line each.
void print_remark(std::string_view text);
// One line on stderr that each call replaces, if that is a terminal. Empty text clears it.
void show_progress(std::string_view text);
// True if stdout is a terminal and NO_COLOR is not set.
bool use_colour();

// Replaces a file in one step, so that a failure leaves the old one. An existing file is replaced
// only if it is empty or has `marker` in its first 4 KB; otherwise this throws InputError.
void write_own_file(const std::string& path, std::string_view content, std::string_view marker);
// The check of write_own_file alone.
void refuse_foreign_file(const std::string& path, std::string_view marker);

// A pipe, a terminal or an open descriptor, which is written to and never replaced.
bool is_stream(const std::string& path);

}  // namespace clusterdetect
