#pragma once

#include "core/configure/request.h"

namespace clusterdetect {

// What we tell CMake: a list of calls, with quoted arguments, to the functions of
// cmake/detail/reply.cmake.
class Reply {
 public:
  explicit Reply(const Settings& settings) : settings_(settings) {}

  // Calls _clusterdetect_<function>().
  void call(const std::string& function, const Strings& arguments);
  void say(const Strings& lines);
  void warn(const Strings& warnings);
  void fail(const Strings& errors);

  // Brings the cache in line with the report, as far as the entries are not somebody else's.
  void write_entries(const Report& report);
  // The same for the switches alone.
  void write_switches(const Report& report);
  // Lets the build tool notice when the install is replaced.
  void depend_on(const Package& package, const Install& install);
  // Clears what CMake's own module worked out from another copy than this outcome's.
  void refresh_derived_entries(const Outcome& outcome);
  // Has CMake write the files that the install's options name.
  void provide_files(const Package& package, const Install& install);
  // Comes before find_package(name) reads the install's own Config file.
  void prepare_for_config(const std::string& name, const Package& package, const Install& install);
  void remember(const Report& report);

  [[nodiscard]] const std::string& code() const { return code_; }

 private:
  void write_entry(const Report& report, const CacheEntry& entry);
  [[nodiscard]] std::string with_changes(const std::string& cause) const;

  const Settings& settings_;
  std::string code_;
};

// The reply that stops a configure over a setting that is mistyped.
std::string failure_reply(const std::string& error);

// Changes whenever the install's files do.
std::string fingerprint_of(Host& host, const Package& package, const Install& install);

// Gives what `answer` gives, or the reply to its InputError. Mounts that do not answer are skipped,
// and the configure's later questions do not wait for them again.
std::string watched_reply(Host& host, const Variables& request,
                          const std::function<std::string()>& answer);

}  // namespace clusterdetect
