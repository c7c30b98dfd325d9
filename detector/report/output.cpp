#include "report/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/host/file.h"

namespace clusterdetect {

namespace fs = std::filesystem;

namespace {

void write_stream(const std::string& path, std::string_view content) {
  // Opened anew, a redirected standard output would have a position of its own.
  if (path == "/dev/stdout") return print_result(content);
  // Without a reader, a FIFO is refused and not waited for.
  const int stream = ::open(path.c_str(), O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC);
  if (stream < 0 && errno == ENXIO) throw InputError("cannot write " + path + ": nothing reads it");
  const bool is_open = stream >= 0 && ::fcntl(stream, F_SETFL, O_APPEND) == 0;
  std::FILE* file = is_open ? ::fdopen(stream, "a") : nullptr;
  if (file == nullptr) throw_write_error("cannot write " + path, errno);
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) != 0 || !written) throw_write_error("cannot write " + path, errno);
}

}  // namespace

void throw_write_error(const std::string& what, int cause) {
  for (const int bad_path :
       {EACCES, EPERM, EROFS, ENOENT, ENOTDIR, EISDIR, EEXIST, ELOOP, ENAMETOOLONG}) {
    if (cause == bad_path) throw InputError(fmt::format("{}: {}", what, std::strerror(cause)));
  }
  throw std::system_error(cause, std::generic_category(), what);
}

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void print_remark(std::string_view text) {
  const std::string line = fmt::format("detect: {}\n", text);
  (void)std::fwrite(line.data(), 1, line.size(), stderr);
}

bool use_colour() {
  const char* refused = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDOUT_FILENO) != 0 && (refused == nullptr || *refused == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void show_progress(std::string_view text) {
  const char* terminal = std::getenv("TERM");
  if (::isatty(STDERR_FILENO) == 0 || (terminal != nullptr && std::string_view(terminal) == "dumb"))
    return;
  fmt::print(stderr, "\r\x1b[K{}", text);
}

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_fifo(path, ignored) || fs::is_character_file(path, ignored) ||
         path == "/dev/stdout" || path == "/dev/stderr" || starts_with(path, "/dev/fd/") ||
         starts_with(path, "/proc/self/fd/");
}

void refuse_foreign_file(const std::string& path, std::string_view marker) {
  std::error_code ignored;
  if (is_stream(path) || !fs::exists(fs::symlink_status(path, ignored))) return;
  File existing(path);
  if (existing.error() != 0 || (existing.size() > 0 && !contains(existing.read(0, 4096), marker))) {
    throw InputError(fmt::format(
        "{} exists and is not a file that this command wrote; move it or give another name", path));
  }
}

void write_own_file(const std::string& path, std::string_view content, std::string_view marker) {
  refuse_foreign_file(path, marker);
  if (is_stream(path)) return write_stream(path, content);
  std::error_code ignored;
  // Through a link, it is the file behind it that is replaced.
  const std::string target = fs::is_symlink(path, ignored) ? fs::canonical(path).string() : path;
  const std::string draft = fmt::format("{}.{}.part", target, ::getpid());
  const std::string failure = "cannot write " + path;
  std::FILE* file = std::fopen(draft.c_str(), "wxe");
  if (file == nullptr) throw_write_error(failure, errno);
  // Before anything is in it, the draft is as private as the file that it replaces.
  struct stat old {};
  const bool has_mode =
      ::stat(target.c_str(), &old) != 0 || ::fchmod(::fileno(file), old.st_mode & ACCESSPERMS) == 0;
  const bool written =
      has_mode && std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) != 0 || !written || std::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    fs::remove(draft, ignored);
    throw_write_error(failure, cause);
  }
}

}  // namespace clusterdetect
