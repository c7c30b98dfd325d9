#include "process/spawn.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <boost/version.hpp>
#include <csignal>
#include <mutex>
#include <system_error>

#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
namespace bp = boost::process;
#endif

namespace clusterdetect {
namespace {

// Calls `start` with the writing end of a new pipe. One start at a time: a child forked by another
// thread would hold that end, or Boost's own error pipe, open.
Child with_pipe(const std::function<pid_t(int sink)>& start) {
  static std::mutex mutex;
  const std::lock_guard<std::mutex> lock(mutex);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  try {
    const Child child{start(ends[1]), ends[0]};
    ::close(ends[1]);
    return child;
  } catch (...) {
    ::close(ends[0]);
    ::close(ends[1]);
    throw;
  }
}

// A new session rather than only a group: without a terminal, a prompt fails instead of hanging.
void enter_child(int sink) {
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);  // NOLINT(cppcoreguidelines-pro-type-vararg)
  ::dup2(sink, STDOUT_FILENO);
  ::dup2(sink, STDERR_FILENO);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
}

Strings environment_with(Variables changes) {
  changes.emplace("LC_ALL", "C");
  Strings entries;
  for (char** entry = ::environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (changes.count(text.substr(0, text.find('='))) == 0) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) entries.push_back(join({name, value}, "="));
  }
  return entries;
}

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Child spawn_program(const Strings& words, const Variables& environment) {
  Strings arguments = words;
  Strings entries = environment_with(environment);
  auto argv = pointers_to(arguments);
  auto envp = pointers_to(entries);
  return with_pipe([&](int sink) {
    // Boost's own `args` and `env` rewrite quotes and separators, so ours are handed over whole.
    const auto hand_over = [&](auto& executor) {
      executor.cmd_line = argv.data();
      executor.env = envp.data();
      enter_child(sink);
    };
    bp::child child(bp::exe = words.at(0), bp::extend::on_exec_setup = hand_over);
    child.detach();
    return child.id();
  });
}

Child spawn_copy(const std::function<std::string()>& work) {
  return with_pipe([&](int sink) {
    const pid_t id = ::fork();
    if (id < 0) throw std::system_error(errno, std::generic_category());
    if (id > 0) return id;
    enter_child(sink);
    try {
      const std::string result = work();
      const auto written = ::write(sink, result.data(), result.size());
      ::_exit(written == static_cast<ssize_t>(result.size()) ? 0 : 1);
    } catch (...) {
      ::_exit(1);
    }
  });
}

}  // namespace clusterdetect
