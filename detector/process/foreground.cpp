// Boost.Process cannot wait for a child and for signals at once, nor tell who sent a signal.
#include "process/foreground.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

namespace clusterdetect {

void exec(Strings command) {
  std::vector<char*> words;
  for (auto& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  ::execvp(words[0], words.data());
  const int error = errno;
  (void)std::fprintf(stderr, "detect: cannot run %s: %s\n", words[0], std::strerror(error));
  std::_Exit(error == ENOENT ? 127 : 126);
}

int run_in_foreground(const std::function<void()>& start) {
  sigset_t awaited;
  sigset_t before;
  ::sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    ::sigaddset(&awaited, number);
  ::pthread_sigmask(SIG_BLOCK, &awaited, &before);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);  // if ignored, there would be no status
  const pid_t child = ::fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void)std::signal(SIGCHLD, on_child);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    start();
    std::_Exit(126);
  }
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t received{};
    const int number = ::sigwaitinfo(&awaited, &received);
    // What the terminal sends has reached the whole group.
    if (number > 0 && number != SIGCHLD && received.si_code != SI_KERNEL) ::kill(child, number);
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return status;
}

void end_like(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    const rlimit no_core = {0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core);
    (void)std::signal(WTERMSIG(wait_status), SIG_DFL);
    (void)std::raise(WTERMSIG(wait_status));
  }
  std::_Exit(WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status));
}

}  // namespace clusterdetect
