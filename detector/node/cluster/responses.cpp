#include "node/cluster/responses.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "node/cluster/host_ranges.h"
#include "node/framework/reading.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

struct Responder {
  Greeting greeting;
  const Sender* sender = nullptr;
};

std::vector<Responder> responders_of(const StreamReader& reader,
                                     const ExpectedNodes& expected_nodes) {
  std::vector<Responder> heard;
  for (const auto& [id, sender] : reader.senders()) {
    Greeting greeting = parse_greeting(sender.greeting);
    if (expected_nodes.labels_name_nodes && ends_with(sender.label, ":")) {
      // A rank that the nodes report then belongs to an outer job, in which the launcher runs.
      greeting = {sender.label.substr(0, sender.label.size() - 1), {}, {}, {}};
    }
    if (greeting.host.empty()) greeting.host = "unnamed";
    heard.push_back({greeting, &sender});
  }
  std::sort(heard.begin(), heard.end(), [](const Responder& a, const Responder& b) {
    return std::tie(a.greeting.host, a.greeting.rank) < std::tie(b.greeting.host, b.greeting.rank);
  });
  return heard;
}

// Names each process by its host. Several on one host get their rank, or else a number, added.
std::vector<NodeResponse> responses_of(const std::vector<Responder>& heard) {
  std::map<std::string, std::size_t> processes;
  for (const auto& one : heard) ++processes[one.greeting.host];
  std::map<std::string, std::size_t> uses;
  std::vector<NodeResponse> answers;
  for (const auto& [greeting, sender] : heard) {
    std::string name = greeting.host;
    if (processes[name] > 1 && greeting.rank) name += fmt::format(":rank{}", *greeting.rank);
    if (const auto use = ++uses[name]; use > 1) name += fmt::format(":{}", use);
    std::string why;
    if (sender->report.empty()) {
      why = sender->pieces.empty() ? "started, then hung or died"
                                   : "only a part of its report arrived";
    }
    answers.push_back({name, greeting.host, sender->report, why});
  }
  return answers;
}

std::string without_domain(const std::string& host) {
  return lower(host.substr(0, host.find('.')));
}

// Works out who is missing from the best source there is: the list of hosts, then the size of the
// job and the ranks that answered, and last the bare count of --expect.
std::vector<NodeResponse> missing_nodes(const std::vector<Responder>& heard,
                                        const ExpectedNodes& expected_nodes) {
  std::set<std::string> hosts;
  std::set<std::uint64_t> ranks;
  std::uint64_t size = 0;
  std::string job_hosts;
  for (const auto& [greeting, sender] : heard) {
    hosts.insert(is_digit(greeting.host[0]) ? greeting.host : without_domain(greeting.host));
    if (greeting.rank) ranks.insert(*greeting.rank);
    size = std::max(size, std::min<std::uint64_t>(greeting.size.value_or(0), kMostNodes));
    if (!greeting.job_hosts.empty()) job_hosts = greeting.job_hosts;
  }
  constexpr const char* kWhy = "never answered";
  std::vector<NodeResponse> missing;
  for (const auto& host :
       expected_nodes.hosts.empty() ? unfold_hosts(job_hosts) : expected_nodes.hosts) {
    if (hosts.count(host) == 0 && hosts.count(without_domain(host)) == 0)
      missing.push_back({host, host, {}, kWhy});
  }
  // Hosts are the better names, if they account for every missing rank.
  if (heard.size() + missing.size() < size) {
    for (std::uint64_t rank = 0; rank < size; ++rank) {
      if (ranks.count(rank) == 0) missing.push_back({fmt::format("rank{}", rank), "", {}, kWhy});
    }
  }
  for (std::size_t n = 1; heard.size() + missing.size() < expected_nodes.count; ++n) {
    missing.push_back({fmt::format("unknown{}", n), "", {}, kWhy});
  }
  return missing;
}

}  // namespace

std::string greeting_text(const Greeting& greeting) {
  const auto number = [](const auto& value) { return value ? std::to_string(*value) : ""; };
  // It must fit one frame, and a list that is cut would name the wrong hosts.
  const bool fits = greeting.host.size() + greeting.job_hosts.size() < 300;
  return fmt::format("host={}\nrank={}\nsize={}\njob={}", greeting.host, number(greeting.rank),
                     number(greeting.size), fits ? greeting.job_hosts : "");
}

Greeting parse_greeting(std::string_view text) {
  Variables fields = parse_assignments(text);
  return {printable(fields["host"]), whole_number(fields["rank"]), whole_number(fields["size"]),
          printable(fields["job"])};
}

std::vector<NodeResponse> collect_responses(const StreamReader& reader,
                                            const ExpectedNodes& expected_nodes,
                                            const std::string& trouble) {
  const auto heard = responders_of(reader, expected_nodes);
  auto answers = responses_of(heard);
  for (const auto& one : missing_nodes(heard, expected_nodes)) answers.push_back(one);
  const bool is_accounted_for = std::any_of(
      answers.begin(), answers.end(), [](const NodeResponse& one) { return one.report.empty(); });
  if (!is_accounted_for && (!trouble.empty() || answers.empty())) {
    answers.push_back(
        {"unknown",
         "",
         {},
         trouble.empty() ? "the launcher started no node" : "the launcher " + trouble});
  }
  return answers;
}

}  // namespace clusterdetect
