#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "core/base/error.h"
#include "node/ascend/ascend_output.h"
#include "node/framework/check.h"
#include "node/framework/wording.h"
#include "node/nvidia/gpu_query.h"
#include "node/nvidia/nvidia_output.h"
#include "node/nvidia/xid_log.h"

namespace clusterdetect {
namespace {

std::string refusal_of(std::string_view text) {
  try {
    parse_config(text, "f");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Config, EachMistakeNamesItsLineAndCause) {
  const Variables cases = {
      {"\n[gpus]", "line 2: unknown key gpus"},
      {"gpu = 8", "line 1: gpu must be a table"},
      {"[gpu]\ncount = '8'", "line 2: gpu.count must be a whole number"},
      {"[gpu]\ncount = -1", "line 2: gpu.count must be"},
      {"[gpu]\ncount = 1.5", "line 2: gpu.count must be"},
      {"timeout = 0", "line 1: timeout must be a number from"},
      {"[rdma]\nport_rate = nan", "line 2: rdma.port_rate must be"},
      {"[disk]\npaths = ['tmp']", "line 2: disk.paths must be a list of absolute paths"},
      {"[kubernetes]\nmin_version = 1.3", "line 2: kubernetes.min_version must be a version"},
      {"[check]", "line 1: check must be a list of tables"},
      {"[[check]]\npath = '/a'", "line 1: a check needs an id"},
      {"[[check]]\nid = 'a'", "line 1: a check needs either"},
      {"[[check]]\nid = 'a'\ncommand = [1]", "line 3: check.command must be"},
      {"[[check]]\nid = 'a'\npath = '/a'\nexpect = 1", "line 4: unknown key check.expect"},
      {"[[check]]\nid = 'a'\npath = '/'\n[[check]]\nid = 'A'\npath = '/'",
       "line 4: a second check"},
      {"\n\n[gpu", "line 3"},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_TRUE(contains(refusal_of(text), expected)) << text << " gave " << refusal_of(text);
  }
  EXPECT_EQ(refusal_of(""), "accepted");
}

struct Broken {
  static constexpr const char* kSubject = "something broken";
  static Broken gather(Gatherer& /*gatherer*/) { throw std::runtime_error("it broke"); }
};

TEST(Frame, ACheckThatBreaksDoesNotStopTheOthers) {
  const Checks checks = {
      make_check(
          "a", "", "", +[](const Broken&) { return Verdict().pass("unreached"); }),
      make_check(
          "b", "", "general", +[](const Config&) {
            return Verdict().pass("fine").warn("odd", "particular").fail("bad");
          })};
  const auto gatherer =
      std::make_shared<Gatherer>(std::make_shared<Host>(Facts{}), Config{}, Variables{}, nullptr);
  const CheckResults results = run_checks(checks, *gatherer);
  EXPECT_EQ(results.at(0).status, Status::kError);
  EXPECT_EQ(results.at(1).status, Status::kFail);
  EXPECT_EQ(results.at(1).verdict.findings.at(0).text, "bad");
  EXPECT_EQ(results.at(1).fixes, (Strings{"general", "particular"}));
}

TEST(Printable, KeepsOneLineOfValidText) {
  EXPECT_EQ(printable("é名😀 a\tb\r\n\x1b[31mc\x1b\x7f"), "é名😀 a b  c??");
  // A stray byte, an overlong slash, a surrogate, a C1 control and a character that is cut short.
  EXPECT_EQ(printable("\xff \xc0\xaf \xed\xa0\x80 \xc2\x9b \xe5\x90"), "? ?? ??? ?? ??");
  EXPECT_EQ(printable("abcdef", 3), "abc...");
  EXPECT_EQ(printable(std::string(4096, 'p')).size(), 4096U);
}

TEST(XidLog, AFloodOfHarmlessLinesDoesNotHideALaterFault) {
  std::string log;
  for (int i = 0; i < 100'000; ++i) log += "NVRM: Xid (PCI:0000:01:00): 13, x\n";
  const Strings lines = xid_lines(log + "NVRM: Xid (PCI:0000:01:00): 79, lost\n");
  const auto events = parse_xids({lines.back()});
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].severity, XidSeverity::kNeedsService);
}

TEST(Wording, ConsecutiveNumbersBecomeRanges) {
  EXPECT_EQ(number_ranges({0, 1, 2, 4, 5, 9}), "0-2, 4, 5, 9");
}

TEST(ToolOutput, LineEndsAndBlanksDoNotMatter) {
  const auto gpus =
      parse_nvlink("GPU 2: Z9 (UUID: x)\r\n   Link 0: 25 GB/s\r\n\tLink 1: <inactive>");
  EXPECT_EQ(gpus.at(2).model, "Z9");
  EXPECT_EQ(gpus.at(2).speeds, (std::map<std::uint64_t, double>{{0, 25}, {1, 0}}));
}

TEST(ToolOutput, ShuffledPiecesGiveBoundedPrintableResults) {
  const Strings pieces = {
      "GPU", "Link", " ", "\n", ":",    "|",          "7",     "99999999999999999999999",
      "NV",  "<",    ">", "</", "GB/s", "CRC Errors", "\x1b[", "\xff",
      "\t",  "\v"};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (int i = 0; i < 80; ++i) text += pieces[random() % pieces.size()];
    for (const auto& [index, gpu] : parse_nvlink(text)) EXPECT_LT(index, 256U);
    EXPECT_LE(parse_topology(text).size(), 256U);
    EXPECT_FALSE(parse_gpu_query(text));
    EXPECT_LE(parse_npu_info(text).chips.size(), 64U);
    EXPECT_FALSE(contains(nlohmann::json(printable(text)).dump(), "\\u00"));
  }
}

}  // namespace
}  // namespace clusterdetect
