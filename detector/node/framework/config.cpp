#include "node/framework/config.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/path.h"

namespace clusterdetect {
namespace {

[[noreturn]] void refuse(const toml::source_region& where, std::string_view why) {
  throw InputError(fmt::format("{}, line {}: {}", *where.path, where.begin.line, why));
}

// One table of the file. It remembers which keys were asked for, so that any other is refused.
class Section {
 public:
  Section(const toml::table* table, std::string name) : table_(table), name_(std::move(name)) {}

  Section section(const std::string& key) {
    const toml::node* node = find(key, "a table", [](auto& n) { return n.is_table(); });
    return {node == nullptr ? nullptr : node->as_table(), key + "."};
  }

  const toml::array* tables(const std::string& key) {
    const toml::node* node = find(key, "a list of tables, each under [[" + key + "]]",
                                  [](auto& n) { return n.is_array_of_tables(); });
    return node == nullptr ? nullptr : node->as_array();
  }

  std::optional<std::uint64_t> count(const std::string& key) {
    return value<std::uint64_t>(key, "a whole number, 0 or more", [](const toml::node& node) {
      return node.is_integer() && node.as_integer()->get() >= 0;
    });
  }

  std::optional<double> amount(const std::string& key, double least = 0, double most = HUGE_VAL) {
    const auto kind = std::isinf(most) ? fmt::format("a number, {} or more", least)
                                       : fmt::format("a number from {} to {}", least, most);
    return value<double>(key, kind, [&](const toml::node& node) {
      const double number = node.value_or(-1.0);
      return node.is_number() && std::isfinite(number) && number >= least && number <= most;
    });
  }

  std::optional<bool> flag(const std::string& key) {
    return value<bool>(key, "true or false", [](auto& node) { return node.is_boolean(); });
  }

  std::string text(const std::string& key) {
    return text_that(key, "text in quotes", [](const std::string&) { return true; });
  }

  // Trimmed.
  template <class Test>
  std::string text_that(const std::string& key, const std::string& kind, Test test) {
    const auto found = value<std::string>(key, kind, [&](const toml::node& node) {
      return node.is_string() && test(std::string(trim(node.as_string()->get())));
    });
    return std::string(trim(found.value_or("")));
  }

  // A list of texts, or one text that `split_text` makes a list of.
  template <class Test>
  Strings texts(const std::string& key, const std::string& kind,
                Strings (*split_text)(std::string_view), Test test) {
    Strings items;
    find(key, kind, [&](const toml::node& node) {
      if (node.is_string()) items = split_text(node.as_string()->get());
      if (node.is_array() && node.is_homogeneous(toml::node_type::string)) {
        for (const auto& item : *node.as_array()) items.push_back(item.as_string()->get());
      }
      return !items.empty() && test(items);
    });
    return items;
  }

  void refuse_other_keys() const {
    if (table_ == nullptr) return;
    for (const auto& [key, node] : *table_) {
      if (has(known_, key.str())) continue;
      refuse(key.source(), fmt::format("unknown key {}{}; the keys here are {}", name_, key.str(),
                                       join(known_, ", ")));
    }
  }

 private:
  template <class Test>
  const toml::node* find(const std::string& key, const std::string& kind, Test test) {
    known_.push_back(key);
    const toml::node* node = table_ == nullptr ? nullptr : table_->get(key);
    if (node != nullptr && !test(*node)) {
      refuse(node->source(), fmt::format("{}{} must be {}", name_, key, kind));
    }
    return node;
  }

  template <class Value, class Test>
  std::optional<Value> value(const std::string& key, const std::string& kind, Test test) {
    const toml::node* node = find(key, kind, test);
    return node == nullptr ? std::nullopt : node->value<Value>();
  }

  const toml::table* table_;
  std::string name_;
  Strings known_;
};

bool is_absolute(const std::string& path) {
  return starts_with(path, "/");
}

std::string read_version(Section& section, const std::string& key) {
  const auto bare = [](const std::string& text) {
    return text.substr(starts_with(lower(text), "v") ? 1 : 0);
  };
  return bare(section.text_that(key, "a version in quotes, such as \"1.28\"", [&](auto text) {
    return !bare(text).empty() && leading_version(bare(text)) == bare(text);
  }));
}

Strings read_disk_paths(Section& section) {
  Strings paths;
  const auto as_one = [](std::string_view text) { return Strings{std::string(text)}; };
  section.texts("paths", "a list of absolute paths", as_one, [&](const Strings& items) {
    for (const auto& item : items) add_once(paths, tidy_path(trim(item)));
    return std::all_of(paths.begin(), paths.end(), is_absolute);
  });
  return paths;
}

SiteCheck read_site_check(const toml::table& table) {
  Section section(&table, "check.");
  SiteCheck check;
  check.id = lower(section.text_that("id", "letters, digits, '.', '_' and '-'", [](auto id) {
    return lower(id).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == id.npos;
  }));
  check.description = section.text("description");
  check.fix = section.text("fix");
  check.command = section.texts("command", "a program and its arguments", shell_words,
                                [](const Strings& words) { return !words[0].empty(); });
  check.path = tidy_path(section.text_that("path", "an absolute path", is_absolute));
  const auto status = section.count("expect_status");
  const auto exists = section.flag("expect_exists");
  check.expect_status = status.value_or(0);
  check.expect_exists = exists.value_or(true);
  check.expect_text = section.text("expect_text");
  check.only_warns = lower(section.text_that("severity", R"("fail" or "warn")", [](auto word) {
                       return has({"fail", "warn"}, lower(word));
                     })) == "warn";
  section.refuse_other_keys();

  const auto require = [&](bool holds, std::string_view why) {
    if (!holds) refuse(table.source(), why);
  };
  require(!check.id.empty(), "a check needs an id");
  require(check.command.empty() != check.path.empty(), "a check needs either a command or a path");
  require(!status || check.path.empty(), "expect_status goes with a command, not a path");
  require(!exists || check.command.empty(), "expect_exists goes with a path, not a command");
  require(check.expect_exists || check.expect_text.empty(), "an absent path holds no expect_text");
  if (!starts_with(check.id, "site.")) check.id.insert(0, "site.");
  return check;
}

std::vector<SiteCheck> read_site_checks(const toml::array* tables) {
  constexpr std::size_t kMostChecks = 256;  // they all run at once
  std::vector<SiteCheck> checks;
  if (tables == nullptr) return checks;
  Strings ids;
  for (const auto& node : *tables) {
    if (checks.size() == kMostChecks) {
      refuse(node.source(), fmt::format("more than {} checks", kMostChecks));
    }
    checks.push_back(read_site_check(*node.as_table()));
    const std::string& id = checks.back().id;
    if (has(ids, id)) refuse(node.source(), "a second check has the id " + id);
    ids.push_back(id);
  }
  return checks;
}

Config read_config(const toml::table& file) {
  Config config;
  Section top(&file, "");
  config.timeout = top.amount("timeout", 0.001, kLongestTimeout);
  Section gpu = top.section("gpu");
  config.gpu_count = gpu.count("count");
  config.expects_idle_gpus = gpu.flag("expect_idle").value_or(false);
  Section nvlink = top.section("nvlink");
  config.links_per_gpu = nvlink.count("links_per_gpu");
  config.link_speed = nvlink.amount("link_speed");
  config.tolerated_errors = nvlink.count("tolerated_errors");
  Section rdma = top.section("rdma");
  config.active_ports = rdma.count("active_ports");
  config.port_rate = rdma.amount("port_rate");
  config.tolerated_port_errors = rdma.count("tolerated_errors");
  Section npu = top.section("npu");
  config.npu_count = npu.count("count");
  config.npu_cards = npu.count("cards");
  Section disk = top.section("disk");
  config.min_free_gib = disk.amount("min_free_gib");
  config.disk_paths = read_disk_paths(disk);
  Section kubernetes = top.section("kubernetes");
  config.min_kubernetes = read_version(kubernetes, "min_version");
  config.max_kubernetes = read_version(kubernetes, "max_version");
  config.checks = read_site_checks(top.tables("check"));
  for (const Section* section : {&top, &gpu, &nvlink, &rdma, &npu, &disk, &kubernetes}) {
    section->refuse_other_keys();
  }
  return config;
}

}  // namespace

Config parse_config(std::string_view text, const std::string& file_name) {
  try {
    return read_config(toml::parse(text, std::string_view(file_name)));
  } catch (const toml::parse_error& error) {
    refuse(error.source(), error.description());
  }
}

}  // namespace clusterdetect
