#include "core/binary/binary.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/binary/archive.h"
#include "core/binary/dynamic.h"
#include "core/binary/linker_script.h"
#include "core/binary/relocations.h"

namespace clusterdetect {
namespace {

// In the order of BinaryKind.
constexpr std::array<std::string_view, 7> kBinaryWords = {
    "unreadable", "damaged", "shared", "program", "archive", "linker-script", "script"};

bool is_archive(File& file) {
  return Archive::recognises(file.read(0, 8));
}

Binary describe(File& file) {
  constexpr std::uint64_t kLongestScript = 1U << 16U;
  Binary binary;
  const std::string start = file.read(0, 8);
  if (starts_with(start, Elf::kMagic)) {
    const Elf elf(file, {0, file.size()});
    return DynamicElf(elf).describe();
  }
  if (Archive::recognises(start)) return Archive(file).describe();
  if (start.empty()) throw Damage("it is empty");
  binary.kind = starts_with(start, "#!") ? BinaryKind::kScript : BinaryKind::kLinkerScript;
  if (binary.kind == BinaryKind::kScript) return binary;
  if (file.size() <= kLongestScript)
    binary.needed = linker_script_inputs(file.read(0, file.size()));
  if (binary.needed.empty()) throw Damage("it is not an ELF file, an archive or a linker script");
  return binary;
}

// The kind, then one "key value" for each field that is set.
Fact binary_fact(File& file) {
  if (file.error() != 0)
    return {"unreadable", std::string("problem ") + std::strerror(file.error())};
  try {
    const Binary binary = describe(file);
    Fact fact = {std::string(kBinaryWords[static_cast<std::size_t>(binary.kind)])};
    const auto add = [&fact](const char* key, const std::string& value) {
      if (!value.empty()) fact.push_back(key + value);
    };
    add("architecture ", binary.architecture);
    add("soname ", binary.soname);
    add("interpreter ", binary.interpreter);
    add("rpath ", binary.rpath);
    add("runpath ", binary.runpath);
    add("flag ", binary.skips_default_directories ? "nodefaultlib" : "");
    for (const auto& name : binary.needed) add("needs ", name);
    for (const auto& version : binary.versions_defined) add("defines ", version);
    for (const auto& need : binary.versions_needed)
      add("wants ", need.version + " " + need.library);
    return fact;
  } catch (const Damage& damage) {
    return {"damaged", std::string("problem ") + damage.what()};
  }
}

// If the file turns out to be damaged, the answer is empty.
Fact ask_library(Host& host, const std::string& question, const std::string& path,
                 const std::function<Fact(File&)>& read) {
  return host.ask(question + " in " + path, [&](const Machine& machine) {
    File file = machine.open(path);
    try {
      return read(file);
    } catch (const Damage&) {
      return Fact{};
    }
  });
}

void each_export(File& file, const std::function<void(std::string_view)>& visit) {
  if (is_archive(file)) {
    Archive(file).each_symbol([&](std::string_view name, std::uint64_t) { visit(name); });
  } else {
    const Elf elf(file, {0, file.size()});
    DynamicElf(elf).each_symbol(visit);
  }
}

Fact symbol_fact(File& file, const std::string& symbol) {
  const bool is_pattern = ends_with(symbol, "*");
  if (!is_pattern && !is_archive(file)) {
    const Elf elf(file, {0, file.size()});
    return {DynamicElf(elf).find_symbol(symbol) ? "yes" : "no"};
  }
  const std::string start = symbol.substr(0, symbol.size() - (is_pattern ? 1 : 0));
  const std::string versioned = symbol + "@@";
  bool found = false;
  bool hidden_by_lto = false;
  each_export(file, [&](std::string_view name) {
    found = found || name == start || starts_with(name, is_pattern ? start : versioned);
    hidden_by_lto = hidden_by_lto || name == "__gnu_lto_slim";
  });
  if (hidden_by_lto && !found) return {};
  return {found ? "yes" : "no"};
}

Fact scan_strings(File& file, const std::vector<Extent>& extents, const std::string& start,
                  bool needs_digit = true) {
  constexpr std::uint64_t kChunk = 1U << 16U, kLongest = 64, kMostFound = 8;
  std::uint64_t chunks_left = 256;  // never a whole large file
  Fact found;
  for (const Extent& extent : extents) {
    for (std::uint64_t at = 0; at < extent.size && chunks_left > 0; at += kChunk, --chunks_left) {
      const std::string bytes = file.read(
          extent.offset + at, std::min(kChunk + start.size() + kLongest, extent.size - at));
      for (auto hit = bytes.find(start); hit < kChunk; hit = bytes.find(start, hit + 1)) {
        const auto rest = string_at(bytes, hit + start.size()).substr(0, kLongest);
        const bool counts = !needs_digit || (!rest.empty() && is_digit(rest[0]));
        if (counts && found.size() < kMostFound) found.emplace_back(rest);
      }
    }
  }
  return found;
}

// In the Itanium mangling, Ss is the old std::string. Elsewhere those letters are part of a name,
// and a name is a length followed by that many letters.
bool mangles_old_string(std::string_view name) {
  for (std::size_t at = 0; at + 1 < name.size(); ++at) {
    if (name[at] == 'S' && name[at + 1] == 's') return true;
    if ((name[at] == 'S' || name[at] == 'T' || name[at] == 'C' || name[at] == 'D') &&
        is_digit(name[at + 1])) {
      ++at;  // a back-reference, constructor or destructor, not a length
    } else if (is_digit(name[at])) {
      const auto length =
          std::min<std::uint64_t>(leading_number(name.substr(at)).value_or(0), name.size());
      while (at + 1 < name.size() && is_digit(name[at + 1])) ++at;
      if (at + 1 < name.size() && name[at + 1] != '_') at += length;
    }
  }
  return false;
}

}  // namespace

Binary read_binary(Host& host, const std::string& path) {
  const Fact& fact = host.ask("binary " + path, [&](const Machine& machine) {
    File file = machine.open(path);
    return binary_fact(file);
  });
  Binary binary;
  for (std::size_t kind = 0; !fact.empty() && kind < kBinaryWords.size(); ++kind) {
    if (fact[0] == kBinaryWords[kind]) binary.kind = static_cast<BinaryKind>(kind);
  }
  for (const std::string_view line : fact) {
    const auto key = line.substr(0, line.find(' '));
    std::string value(line.substr(std::min(key.size() + 1, line.size())));
    if (key == "defines") {
      binary.versions_defined.push_back(std::move(value));
    } else if (key == "wants") {
      binary.versions_needed.push_back(
          {value.substr(value.find(' ') + 1), value.substr(0, value.find(' '))});
    } else if (key == "needs") {
      binary.needed.push_back(std::move(value));
    } else {
      if (key == "problem") binary.problem = value;
      if (key == "architecture") binary.architecture = value;
      if (key == "soname") binary.soname = value;
      if (key == "interpreter") binary.interpreter = value;
      if (key == "rpath") binary.rpath = value;
      if (key == "runpath") binary.runpath = value;
      if (key == "flag") binary.skips_default_directories = true;
    }
  }
  return binary;
}

Answer defines_symbol(Host& host, const std::string& path, const std::string& symbol) {
  const Fact fact = ask_library(host, "symbol " + symbol, path,
                                [&](File& file) { return symbol_fact(file, symbol); });
  if (fact.empty()) return Answer::kUnknown;
  return fact[0] == "yes" ? Answer::kYes : Answer::kNo;
}

std::string string_variable(Host& host, const std::string& path, const std::string& symbol) {
  const auto read = [&](File& file) {
    const Elf elf(file, {0, file.size()});
    const DynamicElf dynamic(elf);
    const auto address = dynamic.find_symbol(symbol);
    return address ? Fact{dynamic.string_at_address(*address)} : Fact{};
  };
  return join(ask_library(host, "variable " + symbol, path, read), "");
}

Strings strings_after(Host& host, const std::string& path, const std::string& start,
                      const std::string& near_symbol) {
  return ask_library(host, "strings '" + start + "'", path, [&](File& file) {
    if (!is_archive(file))
      return scan_strings(file, Elf(file, {0, file.size()}).read_only_data(), start);
    const Archive archive(file);
    std::uint64_t member = 0;
    archive.each_symbol([&](std::string_view name, std::uint64_t offset) {
      if (name == near_symbol) member = offset;
    });
    const auto object = member == 0 ? std::nullopt : archive.object_at(member);
    return object ? scan_strings(file, object->read_only_data(), start) : Fact{};
  });
}

bool holds_string(Host& host, const std::string& path, const std::string& text) {
  const auto read = [&text](File& file) {
    return scan_strings(file, Elf(file, {0, file.size()}).read_only_data(), text, false);
  };
  return !ask_library(host, "text '" + text + "'", path, read).empty();
}

Strings string_abis(Host& host, const std::string& path, const std::string& mangled_scope) {
  return ask_library(host, "string-abi " + mangled_scope, path, [&](File& file) {
    Fact abis;
    each_export(file, [&](std::string_view name) {
      if (!contains(name, mangled_scope)) return;
      if (contains(name, "7__cxx11") || contains(name, "B5cxx11")) {
        add_once(abis, "cxx11");
      } else if (contains(name, "Ss") && mangles_old_string(name)) {
        add_once(abis, "old");
      }
    });
    return abis;
  });
}

PositionDependence position_dependence(Host& host, const std::string& archive) {
  const Fact fact = ask_library(host, "position-dependence", archive, [](File& file) {
    Fact members(2);
    const Archive objects(file);
    objects.each_object([&](std::uint64_t offset, const Elf& object) {
      const Linkable linkable = linkable_into(object);
      if (linkable == Linkable::kFixedExecutable) members[0] = objects.name_at(offset);
      if (linkable != Linkable::kSharedLibrary && members[1].empty())
        members[1] = objects.name_at(offset);
      return members[0].empty();
    });
    return members;
  });
  if (fact.size() < 2) return {};
  return {fact[0], fact[1]};
}

}  // namespace clusterdetect
