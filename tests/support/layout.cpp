#include "support/layout.h"

#include <sys/stat.h>

#include <fstream>
#include <sstream>

#include "core/base/text.h"
#include "process/run.h"

namespace clusterdetect::testing {
namespace {

namespace fs = std::filesystem;

Strings strings_of(const toml::node_view<const toml::node>& node) {
  Strings strings;
  if (const auto* array = node.as_array()) {
    for (const auto& item : *array) strings.push_back(item.value_or(std::string()));
  }
  return strings;
}

void run(Strings words) {
  words.insert(words.begin(), "/usr/bin/env");
  const CommandResult finished = run_command({words});
  if (!finished.succeeded()) throw std::runtime_error(join(words, " ") + ": " + finished.output);
}

// A symbol for each version, so that other files can need it.
std::string version_symbol(const std::string& version) {
  return "in_" + replace_all(version, ".", "_");
}

// NOLINTNEXTLINE(misc-no-recursion): a need is a library without needs
fs::path compile(const toml::table& file) {
  std::ostringstream description;
  description << file;
  fs::path done =
      fs::path(LAYOUT_CACHE) / std::to_string(std::hash<std::string>()(description.str()));
  if (fs::exists(done)) return done;

  const Scratch work;
  const std::string out = work.path() / "out";
  const std::string kind = file["kind"].value_or("shared");
  std::string source = file["c"].value_or(file["cxx"].value_or(std::string()));
  const std::string source_file = work.path() / (file.contains("cxx") ? "member.cpp" : "member.c");
  Strings command = {file["compiler"].value_or("gcc"), "-fPIC", "-w", source_file};
  std::string script;
  for (const auto& version : strings_of(file["versions"])) {
    source += "\nvoid " + version_symbol(version) + "(void) {}";
    script += version + " { global: " + version_symbol(version) + "; };\n";
  }
  for (const auto& need : strings_of(file["needs"])) {
    const Strings parts = split(need, ":");
    toml::table provider{{"soname", parts[0]}, {"compiler", command[0]}};
    if (parts.size() > 1) {
      provider.insert("versions", toml::array{parts[1]});
      const std::string symbol = version_symbol(parts[1]);
      source += "\nvoid " + symbol + "(void); void (*use_" + symbol + ")(void) = " + symbol + ";";
    }
    append(command, {"-Wl,--no-as-needed", compile(provider)});
  }
  if (!script.empty()) {
    std::ofstream(work.path() / "versions") << script;
    command.push_back("-Wl,--version-script=" + (work.path() / "versions").string());
  }
  if (file.contains("soname"))
    command.push_back("-Wl,-soname," + file["soname"].value_or(std::string()));
  std::ofstream(source_file) << source << "\n";
  append(command, split(file["flags"].value_or(""), " "));
  if (kind == "archive") {
    append(command, {"-c", "-o", work.path() / "member.o"});
    run(command);
    run({"ar", file["ar"].value_or("rcs"), out, work.path() / "member.o"});
  } else {
    append(command,
           {"-nostdlib",
            kind == "shared" ? "-shared" : "-Wl,-e,0,-z,undefs,--unresolved-symbols=ignore-all",
            "-o", out});
    run(command);
  }
  fs::create_directories(done.parent_path());
  const fs::path draft = done.string() + work.path().filename().string();
  fs::copy_file(out, draft);
  fs::rename(draft, done);
  return done;
}

void add_file(const fs::path& path, const toml::node& node) {
  fs::create_directories(path.parent_path());
  if (!path.has_filename()) return;
  const toml::table file =
      node.is_table() ? *node.as_table() : toml::table{{"text", node.value_or(std::string())}};
  if (const auto size = file["truncate"].value<std::uintmax_t>())
    return fs::resize_file(path, *size);
  fs::remove_all(path);
  if (file.contains("remove")) return;
  if (file.contains("link")) return fs::create_symlink(file["link"].value_or(""), path);
  if (file.contains("fifo")) return (void)::mkfifo(path.c_str(), 0644);
  if (file.contains("c") || file.contains("cxx")) return (void)fs::copy_file(compile(file), path);
  const std::string text = file["text"].value_or("");
  std::ofstream(path) << text;
  if (starts_with(text, "#!"))
    fs::permissions(path, fs::perms::owner_exec | fs::perms::others_exec, fs::perm_options::add);
}

// The files of one of installs.toml's installs, with its parameters filled in.
toml::table install_files(const toml::table& use) {
  static const toml::table installs = toml::parse_file(CASES_DIRECTORY "/installs.toml");
  const auto install = installs[use["install"].value_or("")];
  std::ostringstream stream;
  stream << *install["files"].as_table();
  std::string text = stream.str();
  for (const auto& [name, fallback] : *install["defaults"].as_table()) {
    const toml::node& value = use.contains(name) ? *use.get(name) : fallback;
    text = replace_all(
        text, "<" + std::string(name.str()) + ">",
        value.is_string() ? value.value_or(std::string()) : std::to_string(value.value_or(0)));
  }
  return toml::parse(text);
}

}  // namespace

void build_layout(const fs::path& root, const toml::table& files) {
  const auto path_of = [&root](std::string_view name) {
    return fs::path(root.string() + "/" + std::string(name));
  };
  // Whole installs first, so that single files can change them.
  for (const auto& [name, node] : files) {
    const toml::array uses = node.is_array()   ? *node.as_array()
                             : node.is_table() ? toml::array{*node.as_table()}
                                               : toml::array{};
    for (const auto& use : uses) {
      if (!use.as_table()->contains("install")) continue;
      for (const auto& [inner, file] : install_files(*use.as_table()))
        add_file(path_of(name) / inner.str(), file);
    }
  }
  for (const auto& [name, node] : files) {
    if (node.is_string() || (node.is_table() && !node.as_table()->contains("install")))
      add_file(path_of(name), node);
  }
}

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "clusterdetect-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = fs::canonical(name);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Scratch::add(std::string_view files) const {
  build_layout(path_, toml::parse(files));
}

}  // namespace clusterdetect::testing
