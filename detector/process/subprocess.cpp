// The only user of Boost.Process and Asio, which are slow to compile.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/version.hpp>
#include <csignal>
#include <mutex>
#include <optional>
#include <system_error>

#if BOOST_VERSION >= 108600
#include <boost/process/v1/async_pipe.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/group.hpp>
#include <boost/process/v1/io.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/async_pipe.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/group.hpp>
#include <boost/process/io.hpp>
namespace bp = boost::process;
#endif

#include "process/groups.h"
#include "process/run.h"

namespace clusterdetect {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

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

// The limit that we were started with. Children get this one, whatever we raise ours to.
rlimit original_descriptor_limit() {
  static const rlimit original = [] {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    return limit;
  }();
  return original;
}

bp::child spawn(const Command& command, bp::async_pipe& output) {
  Strings arguments = command.words;
  Strings entries = environment_with(command.environment);
  auto argv = pointers_to(arguments);
  auto envp = pointers_to(entries);
  const rlimit descriptor_limit = original_descriptor_limit();
  // This runs between fork and exec, so it only makes system calls.
  const auto before_exec = [&](auto& executor) {
    // Boost's own `args` and `env` rewrite quotes and separators, so ours are handed over whole.
    executor.cmd_line = argv.data();
    executor.env = envp.data();
    // A new session rather than only a group: without a terminal, a prompt fails and does not hang.
    ::setsid();
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    ::setrlimit(RLIMIT_NOFILE, &descriptor_limit);
  };
  ::fcntl(output.native_source(), F_SETFD, FD_CLOEXEC);
  bp::child child(bp::exe = command.words.at(0), (bp::std_in < bp::null),
                  (bp::std_out & bp::std_err) > output, bp::extend::on_exec_setup = before_exec);
  // Boost would wait for it in the end, but one that is stuck in a driver must be left to init.
  child.detach();
  return child;
}

// A running command. Its process group is killed with this object at the latest.
class Subprocess {
 public:
  explicit Subprocess(const Command& command)
      : command_(command), child_(spawn(command, pipe_)), leader_(child_.id()) {}

  CommandResult wait() {
    read_output();
    const bool has_exited = exits_within(command_.deadline, [this] {
      return is_flooded() || pending_interrupt() != 0 ||
             (command_.is_cancelled && command_.is_cancelled());
    });
    if (has_exited) {
      const bool was_signalled = WIFSIGNALED(child_.native_exit_code());
      result_.termination = was_signalled ? CommandResult::Termination::kSignalled
                                          : CommandResult::Termination::kExited;
      result_.code = child_.exit_code();
    } else {
      result_.code = pending_interrupt();
      result_.termination = result_.code != 0 ? CommandResult::Termination::kSignalled
                                              : CommandResult::Termination::kTimedOut;
      ::killpg(leader_, SIGTERM);
      exits_within(command_.grace);
    }
    std::error_code already_gone;
    group_.terminate(already_gone);
    // A grandchild may hold the pipe open, so take what is in it and do not wait for its end.
    while (!is_flooded() && io_.poll_one() > 0) {
    }
    if (is_flooded()) result_.termination = CommandResult::Termination::kTooMuchOutput;
    exits_within(100ms);  // reaps it, unless it is stuck
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_flooded() const { return received_ > command_.output_limit; }

  void read_output() {
    pipe_.async_read_some(asio::buffer(buffer_), [this](const auto& error, std::size_t size) {
      if (error) {
        poll_interval_ = 1ms;  // the exit usually follows the end of the output at once
        return;
      }
      const std::size_t room = is_flooded() ? 0 : command_.output_limit - received_;
      const std::string_view piece(buffer_.data(), std::min(size, room));
      received_ += size;
      if (command_.on_output) {
        command_.on_output(piece);
      } else {
        result_.output += piece;
      }
      read_output();
    });
  }

  // Reads output meanwhile. Boost's `on_exit` is no use here: it needs a SIGCHLD handler, which
  // would make the reads and writes of other threads fail with EINTR.
  bool exits_within(std::chrono::milliseconds limit, const std::function<bool()>& cancels = {}) {
    const auto keeps_running = asio::make_work_guard(io_);
    const auto deadline = std::chrono::steady_clock::now() + limit;
    io_.restart();
    while (child_.running()) {
      if (std::chrono::steady_clock::now() >= deadline || (cancels && cancels())) return false;
      io_.run_one_for(poll_interval_);
    }
    return true;
  }

  const Command& command_;
  std::array<char, 65536> buffer_{};
  asio::io_context io_;
  bp::async_pipe pipe_{io_};
  bp::child child_;
  pid_t leader_;
  bp::group group_{leader_};
  WatchedGroup watched_{leader_};
  CommandResult result_;
  std::size_t received_ = 0;
  std::chrono::milliseconds poll_interval_ = 10ms;
};

}  // namespace

void raise_descriptor_limit() {
  rlimit limit = original_descriptor_limit();
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

CommandResult run_command(const Command& command) {
  if (pending_interrupt() != 0) return {CommandResult::Termination::kNotStarted, 0, "interrupted"};
  prepare_for_children();
  std::optional<Subprocess> subprocess;
  try {
    // One start at a time, or another thread's child would inherit the pipe and hold it open.
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    subprocess.emplace(command);
  } catch (const std::system_error& error) {
    return {CommandResult::Termination::kNotStarted, 0, error.code().message()};
  } catch (const boost::system::system_error& error) {
    return {CommandResult::Termination::kNotStarted, 0, error.code().message()};
  }
  return subprocess->wait();
}

}  // namespace clusterdetect
