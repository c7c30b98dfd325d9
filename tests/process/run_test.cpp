#include "process/run.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

namespace clusterdetect {
namespace {

using Termination = CommandResult::Termination;
using namespace std::chrono_literals;

Command shell(const std::string& script, std::chrono::milliseconds deadline = 20s) {
  return {{"/bin/sh", "-c", script}, deadline};
}

// Gone, or a zombie that nobody here has to reap.
bool dies(const std::string& id) {
  for (int attempt = 0; attempt < 500; ++attempt) {
    const std::string status = File("/proc/" + std::string(trim(id)) + "/stat").read_to_end(512);
    if (status.empty() || contains(status, ") Z ")) return true;
    std::this_thread::sleep_for(10ms);
  }
  return false;
}

TEST(Run, GivesStatusAndBothStreams) {
  const CommandResult finished = run_command(shell("echo out; echo err >&2; exit 3"));
  EXPECT_EQ(finished.ending(), "exited with status 3");
  EXPECT_EQ(finished.output, "out\nerr\n");
}

TEST(Run, ArgumentsStayText) {
  const CommandResult finished =
      run_command({{"/usr/bin/printf", "[%s]", "", "a b", "\"q\"", "$(id);*", "it's\n"}});
  EXPECT_EQ(finished.output, "[][a b][\"q\"][$(id);*][it's\n]");
}

TEST(Run, HasPlainLocaleNoInputAndTheGivenEnvironment) {
  Command command = shell("cat; echo $LC_ALL $ADDED ${HOME-unset}");
  command.environment = {{"ADDED", "a:b"}, {"HOME", ""}};
  EXPECT_EQ(run_command(command).output, "C a:b unset\n");
}

TEST(Run, TellsWhyAProgramDidNotStart) {
  EXPECT_EQ(run_command({{"/no/such/program"}}).ending(),
            "could not be started: No such file or directory");
}

TEST(Run, NamesTheSignal) {
  const CommandResult finished = run_command(shell("kill -SEGV $$"));
  EXPECT_EQ(finished.termination, Termination::kSignalled);
  EXPECT_EQ(finished.code, SIGSEGV);
}

TEST(Run, DeadlineEndsTheWholeGroup) {
  const CommandResult finished = run_command(shell("trap '' TERM; sleep 100 & echo $!; wait", 1s));
  EXPECT_EQ(finished.termination, Termination::kTimedOut);
  ASSERT_FALSE(finished.output.empty());
  EXPECT_TRUE(dies(finished.output));
}

TEST(Run, AGrandchildThatHoldsThePipeIsNotWaitedFor) {
  const CommandResult finished = run_command(shell("sleep 100 & echo $!"));
  EXPECT_TRUE(finished.succeeded());
  EXPECT_TRUE(dies(finished.output));
}

TEST(Run, GraceLetsALauncherCleanUp) {
  Command command = shell("trap 'echo cleaned; exit' TERM; sleep 100 & wait", 1s);
  command.grace = 20s;
  const CommandResult finished = run_command(command);
  EXPECT_EQ(finished.termination, Termination::kTimedOut);
  EXPECT_EQ(finished.output, "cleaned\n");
}

TEST(Run, OutputIsCapped) {
  const CommandResult finished = run_command({{"/usr/bin/yes"}, 20s, 1000});
  EXPECT_EQ(finished.termination, Termination::kTooMuchOutput);
  EXPECT_EQ(finished.output.size(), 1000U);
}

TEST(Run, ThreadsDoNotMixTheirChildren) {
  std::vector<std::future<CommandResult>> runs;
  runs.reserve(32);
  for (int i = 0; i < 32; ++i) {
    runs.push_back(std::async(std::launch::async, run_command, shell("echo " + std::to_string(i))));
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    EXPECT_EQ(runs[i].get().output, std::to_string(i) + "\n");
  }
}

TEST(Run, AChildThatClosesItsOutputStillAnswersOrTimesOut) {
  EXPECT_EQ(run_command(shell("echo answer; exec >&- 2>&-; sleep 0.05")).output, "answer\n");
  EXPECT_EQ(run_command(shell("exec >&- 2>&-; sleep 100", 50ms)).termination,
            Termination::kTimedOut);
}

TEST(Run, OutputThatIsStillInThePipeAtTheExitIsKept) {
  for (int attempt = 0; attempt < 50; ++attempt) {
    ASSERT_EQ(run_command({{"/usr/bin/head", "-c300000", "/dev/zero"}}).output.size(), 300000U);
  }
}

TEST(Run, AChildThatWasKilledIsReaped) {
  const CommandResult finished = run_command(shell("trap '' TERM; echo $$; exec sleep 100", 300ms));
  ASSERT_FALSE(finished.output.empty());
  EXPECT_NE(::kill(std::stoi(finished.output), 0), 0);
}

TEST(Run, AChildLeadsASessionOfItsOwn) {
  EXPECT_TRUE(run_command(shell("set -- $(cat /proc/$$/stat); [ $6 = $$ ]")).succeeded());
}

TEST(AskCommand, IsReplayedAndStartsNothingUnderARoot) {
  const Command command = shell("echo $$; exit 2");
  Host live{Machine()};
  const CommandResult first = ask_command(live, command);
  Host replay(live.facts());
  EXPECT_EQ(ask_command(replay, command).output, first.output);
  EXPECT_EQ(ask_command(replay, command).code, 2);
  Host rooted{Machine(testing::TempDir())};
  EXPECT_EQ(ask_command(rooted, command).termination, Termination::kNotStarted);
}

}  // namespace
}  // namespace clusterdetect
