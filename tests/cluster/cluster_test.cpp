#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "node/cluster/host_ranges.h"
#include "node/cluster/launcher.h"
#include "node/cluster/request.h"
#include "node/cluster/responses.h"

namespace clusterdetect {
namespace {

TEST(HostRanges, NamesFoldIntoRanges) {
  EXPECT_EQ(fold_hosts({"gpu10", "gpu09", "gpu08", "gpu17", "login"}), "gpu[08-10,17],login");
  EXPECT_EQ(fold_hosts({"n9", "n10", "n11", "n1"}), "n[1,9-11]");
  EXPECT_EQ(fold_hosts({"r1n1.dc2.example", "r1n2.dc2.example", "r2n1"}),
            "r1n[1-2].dc2.example,r2n1");
  EXPECT_EQ(fold_hosts({"n7:rank0", "n7:rank1"}), "n7:rank[0-1]");
}

TEST(HostRanges, RangesUnfoldIntoNames) {
  EXPECT_EQ(unfold_hosts("a[08-10,3], b,,r[1-2]n[1]"),
            (Strings{"a08", "a09", "a10", "a3", "b", "r1n1", "r2n1"}));
  for (const char* bad : {"a[1", "a[2-1]", "a[x]", "a[0-999999999]", "a[1-999][1-999]"}) {
    EXPECT_TRUE(unfold_hosts(bad).empty()) << bad;
  }
}

TEST(HostRanges, AnySetSurvivesFolding) {
  std::mt19937 random(1);
  const Strings starts = {"", "n", "n0", "gpu-00", "r1n", "a.b"};
  const Strings ends = {"", "", "-ib", ".dc1"};
  for (int round = 0; round < 300; ++round) {
    std::set<std::string> names;
    for (int i = 0; i < 200; ++i) {
      names.insert(starts[random() % starts.size()] + std::to_string(random() % 120) +
                   ends[random() % ends.size()]);
    }
    const Strings sorted(names.begin(), names.end());
    Strings unfolded = unfold_hosts(fold_hosts(sorted));
    std::sort(unfolded.begin(), unfolded.end());
    ASSERT_EQ(unfolded, sorted);
  }
}

TEST(Launcher, ARemoteShellGetsEachWordAsItIs) {
  Host host(Facts{{"stat /bin/ssh", {"file", "", "1:1", "493", "0"}}});
  const LaunchPlan plan =
      plan_launch(host, {"/bin/ssh", "n1"}, {"a=b/detect", "", "it's", "-Da=b"});
  EXPECT_EQ(join(plan.command.words, " "), R"(/bin/ssh n1 'a=b/detect' '' 'it'\''s' -Da=b)");
}

TEST(Request, AnyBytesSurvive) {
  const NodeRequest request{
      {{"NCCL_ROOT", "/a b/\xff'$(x)%h"}}, "timeout = 3\n", {"rdma.ports"}, 2.5};
  const NodeRequest decoded = decode_request(encode_request(request));
  EXPECT_EQ(decoded.variables, request.variables);
  EXPECT_EQ(decoded.config_text, request.config_text);
  EXPECT_EQ(decoded.timeout, 2.5);
}

// What 16 nodes send, forwarded in pieces of `piece_size` in a random order, with noise between.
Variables send_mixed(StreamReader& reader, std::mt19937& random, std::size_t piece_size) {
  Variables reports;
  Strings streams;
  for (int node = 0; node < 16; ++node) {
    const std::string sender = "s" + std::to_string(node);
    std::string& report = reports[sender];
    for (auto size = 1 + random() % 6000; size > 0; --size) report += static_cast<char>(random());
    streams.push_back(greeting_frames(sender, "host=" + sender) +
                      join(report_frames(sender, report), ""));
  }
  while (!streams.empty()) {
    const auto stream = streams.begin() + static_cast<std::ptrdiff_t>(random() % streams.size());
    reader.feed(random() % 2 == 0 ? "[1,7]<stdout>:" : "warning: user@host @cd1 x\r\n");
    reader.feed(stream->substr(0, piece_size));
    if (stream->erase(0, piece_size).empty()) streams.erase(stream);
  }
  return reports;
}

TEST(Stream, ReportsArriveWholeHoweverALauncherCutsThem) {
  std::mt19937 random(1);
  for (const std::size_t piece_size : {1023U, 1024U, 4095U, 4096U, 65536U}) {
    StreamReader reader;
    for (const auto& [sender, report] : send_mixed(reader, random, piece_size)) {
      EXPECT_EQ(reader.senders().at(sender).report, report) << piece_size;
    }
  }
}

TEST(Stream, AFrameOutlivesTwoCutsInARow) {
  const std::string report(300, 'x');
  const std::string sent = report_frames("s", report).at(0);
  for (std::size_t first = 1; first < sent.size(); first += 37) {
    for (std::size_t second = first; second < sent.size(); second += 37) {
      StreamReader reader;
      reader.feed(std::string(sent).insert(second, "[1,0]:").insert(first, "[1,0]:") + "\n");
      EXPECT_EQ(reader.senders().at("s").report, report) << first << " " << second;
    }
  }
}

TEST(Stream, AShreddedReportIsLostAndNeverGarbled) {
  std::mt19937 random(1);
  StreamReader reader;
  const Variables sent = send_mixed(reader, random, 300);
  const auto nodes = collect_responses(reader, {}, "");
  ASSERT_EQ(nodes.size(), sent.size());
  for (const auto& node : nodes) {
    EXPECT_TRUE(node.report.empty() ? !node.why_lost.empty() : node.report == sent.at(node.name));
  }
}

TEST(Stream, AChangedByteIsNoticed) {
  StreamReader reader;
  reader.feed(replace_all(report_frames("s", "version 2.21").at(0), "2.21", "2.19"));
  EXPECT_TRUE(reader.senders().empty());
}

}  // namespace
}  // namespace clusterdetect
