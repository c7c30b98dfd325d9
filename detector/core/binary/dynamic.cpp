#include "core/binary/dynamic.h"

#include <algorithm>
#include <tuple>

namespace clusterdetect {
namespace {

constexpr std::uint64_t kPtLoad = 1, kPtDynamic = 2, kPtInterp = 3;
constexpr std::uint64_t kDtNeeded = 1, kDtHash = 4, kDtStrtab = 5, kDtSymtab = 6, kDtStrsz = 10,
                        kDtSoname = 14, kDtRpath = 15, kDtRunpath = 29, kDtGnuHash = 0x6ffffef5,
                        kDtVersym = 0x6ffffff0, kDtFlags1 = 0x6ffffffb, kDtVerdef = 0x6ffffffc,
                        kDtVerneed = 0x6ffffffe;
constexpr std::uint64_t kExecutable = 2, kShared = 3;
constexpr std::uint64_t kFlagNoDefaultLib = 0x800, kFlagPie = 0x8000000;
constexpr std::size_t kMostEntries = 4096;  // dynamic tags, and versions of each kind

// Follows a chain of records, each of which gives the distance to the next.
std::uint64_t next_record(std::uint64_t offset, std::uint64_t distance, std::size_t& count) {
  if (++count > kMostEntries) throw Damage("its table of symbol versions has no end");
  return distance == 0 ? 0 : offset + distance;
}

}  // namespace

std::uint32_t gnu_hash_of(std::string_view name) {
  std::uint32_t code = 5381;
  for (const char c : name) code = code * 33 + static_cast<unsigned char>(c);
  return code;
}

DynamicElf::DynamicElf(const Elf& elf) : elf_(elf) {
  const unsigned word = elf.word();
  const std::uint64_t w = word;
  const std::uint64_t entry_size = elf.is_64_bit() ? 56 : 32;
  const std::string headers =
      elf.read({elf.header(28, 32, word), elf.header(44, 56, 2) * entry_size});
  Extent dynamic;
  Extent interpreter;
  for (std::uint64_t at = 0; at < headers.size(); at += entry_size) {
    const auto type = elf.number(headers, at, 4);
    const Extent extent = {elf.number(headers, at + w, word),
                           elf.number(headers, at + 4 * w, word)};
    if (type == kPtDynamic) dynamic = extent;
    if (type == kPtInterp) interpreter = extent;
    if (type == kPtLoad) {
      elf.require_whole(extent);
      segments_.push_back({elf.number(headers, at + 2 * w, word), extent});
    }
  }
  elf.require_whole(elf.section_table());
  if (interpreter.size > 0) interpreter_ = elf.read_string(interpreter.offset);
  const std::string entries =
      elf.read({dynamic.offset, std::min(dynamic.size, kMostEntries * 2 * w)});
  for (std::uint64_t at = 0; at + 2 * w <= entries.size(); at += 2 * w) {
    const auto name = elf.number(entries, at, word);
    if (name == 0) break;
    tags_.emplace_back(name, elf.number(entries, at + w, word));
  }
}

std::optional<std::uint64_t> DynamicElf::tag(std::uint64_t wanted) const {
  for (const auto& [name, value] : tags_) {
    if (name == wanted) return value;
  }
  return {};
}

std::optional<std::uint64_t> DynamicElf::offset_of(std::uint64_t address) const {
  for (const auto& segment : segments_) {
    if (address >= segment.address && address - segment.address < segment.extent.size) {
      return segment.extent.offset + (address - segment.address);
    }
  }
  return {};
}

std::uint64_t DynamicElf::table(std::uint64_t wanted) const {
  const auto address = tag(wanted);
  if (!address) return 0;
  const auto offset = offset_of(*address);
  if (!offset) throw Damage("its dynamic section points outside the file");
  return *offset;
}

std::uint64_t DynamicElf::read_number(std::uint64_t offset, unsigned width) const {
  return elf_.number(elf_.read({offset, width}), 0, width);
}

std::string DynamicElf::name_at(std::uint64_t index) const {
  if (index >= tag(kDtStrsz).value_or(0)) throw Damage("a name lies outside its string table");
  return elf_.read_string(table(kDtStrtab) + index);
}

std::string DynamicElf::string_at_address(std::uint64_t address) const {
  const auto offset = offset_of(address);
  return offset ? elf_.read_string(*offset) : "";
}

std::vector<DynamicElf::VersionName> DynamicElf::version_names(bool with_weak) const {
  constexpr std::uint64_t kBase = 1, kWeak = 2, kIndexBits = 0x7fff;
  std::vector<VersionName> names;
  std::size_t count = 0;
  for (auto at = table(kDtVerdef); at != 0;) {
    const std::string record = elf_.read({at, 20});
    if ((elf_.number(record, 2, 2) & kBase) == 0) {
      names.push_back({elf_.number(record, 4, 2) & kIndexBits,
                       read_number(at + elf_.number(record, 12, 4), 4), 0});
    }
    at = next_record(at, elf_.number(record, 16, 4), count);
  }
  count = 0;
  for (auto at = table(kDtVerneed); at != 0;) {
    const std::string record = elf_.read({at, 16});
    for (auto item_at = at + elf_.number(record, 8, 4); item_at != 0;) {
      const std::string item = elf_.read({item_at, 16});
      if (with_weak || (elf_.number(item, 4, 2) & kWeak) == 0) {
        names.push_back({elf_.number(item, 6, 2) & kIndexBits, elf_.number(item, 8, 4),
                         elf_.number(record, 4, 4)});
      }
      item_at = next_record(item_at, elf_.number(item, 12, 4), count);
    }
    at = next_record(at, elf_.number(record, 12, 4), count);
  }
  return names;
}

bool DynamicElf::is_program() const {
  return elf_.header(16, 16, 2) == kExecutable || (tag(kDtFlags1).value_or(0) & kFlagPie) != 0;
}

DynamicElf::Tables DynamicElf::read_tables() const {
  Tables tables;
  const auto count = symbol_count();
  tables.symbol_size = symbol_size();
  tables.is_big_endian = elf_.is_big_endian();
  tables.is_program = is_program();
  if (tag(kDtGnuHash)) {
    const GnuHash hash = gnu_hash();
    tables.first_hashed = hash.first_symbol;
    tables.buckets = elf_.read({hash.buckets, 4 * hash.bucket_count});
    if (tables.buckets.find_first_not_of('\0') != std::string::npos)
      tables.chains = elf_.read({hash.chains, 4 * (count - std::min(count, hash.first_symbol))});
  }
  tables.symbols = elf_.read({table(kDtSymtab), count * symbol_size()});
  tables.names = elf_.read({table(kDtStrtab), tag(kDtStrsz).value_or(0)});
  tables.versions = elf_.read({table(kDtVersym), tag(kDtVersym) ? 2 * count : 0});
  tables.version_names = version_names(true);
  return tables;
}

DynamicElf::Relocated DynamicElf::relocated_symbols() const {
  constexpr std::uint64_t kPltSize = 2, kRela = 7, kRelaSize = 8, kRel = 17, kRelSize = 18,
                          kPltKind = 20, kPlt = 23;
  const std::string architecture = elf_.architecture();
  const std::uint64_t copy_type = architecture == "aarch64"              ? 1024
                                  : starts_with(architecture, "powerpc") ? 19
                                  : architecture == "x86_64"             ? 5
                                                                         : UINT64_MAX;
  const unsigned type_bits = elf_.is_64_bit() ? 32 : 8;
  Relocated relocated;
  for (const auto& [start, size, kind] : {std::tuple{kRela, kRelaSize, kRela},
                                          {kRel, kRelSize, kRel},
                                          {kPlt, kPltSize, tag(kPltKind).value_or(kRela)}}) {
    const std::uint64_t entry_size = std::uint64_t{elf_.word()} * (kind == kRela ? 3 : 2);
    const std::string entries = elf_.read({table(start), tag(size).value_or(0)});
    for (std::uint64_t at = 0; at + entry_size <= entries.size(); at += entry_size) {
      const auto info = elf_.number(entries, at + elf_.word(), elf_.word());
      const auto symbol = info >> type_bits;
      if (symbol == 0) continue;
      relocated.all.insert(symbol);
      if (info - (symbol << type_bits) == copy_type) relocated.copied.insert(symbol);
    }
  }
  return relocated;
}

Binary DynamicElf::describe() const {
  const auto type = elf_.header(16, 16, 2);
  if (type != kExecutable && type != kShared) throw Damage("it is neither a library nor a program");
  const auto flags = tag(kDtFlags1).value_or(0);
  Binary binary;
  binary.kind = is_program() ? BinaryKind::kProgram : BinaryKind::kShared;
  if (binary.kind == BinaryKind::kShared && tags_.empty())
    throw Damage("it has no dynamic section");
  binary.architecture = elf_.architecture();
  binary.interpreter = interpreter_;
  binary.skips_default_directories = (flags & kFlagNoDefaultLib) != 0;
  // Names are read afterwards, so that reading does not jump between two parts of the file.
  for (const auto& version : version_names(false)) {
    if (version.library == 0) {
      binary.versions_defined.push_back(name_at(version.name));
    } else {
      binary.versions_needed.push_back({name_at(version.library), name_at(version.name)});
    }
  }
  for (const auto& [name, value] : tags_) {
    if (name == kDtNeeded) binary.needed.push_back(name_at(value));
    if (name == kDtSoname) binary.soname = name_at(value);
    if (name == kDtRpath) binary.rpath = name_at(value);
    if (name == kDtRunpath) binary.runpath = name_at(value);
  }
  return binary;
}

DynamicElf::Symbol DynamicElf::decode_symbol(std::string_view bytes, std::uint64_t version) const {
  constexpr std::uint64_t kLocal = 0, kNotDefaultVersion = 0x8000;
  const bool wide = elf_.is_64_bit();
  const auto binding = elf_.number(bytes, wide ? 4 : 12, 1) >> 4U;
  const bool is_defined = elf_.number(bytes, wide ? 6 : 14, 2) != 0;
  return {elf_.number(bytes, 0, 4), elf_.number(bytes, elf_.word(), elf_.word()),
          is_defined && binding != kLocal && (version & kNotDefaultVersion) == 0};
}

DynamicElf::GnuHash DynamicElf::gnu_hash() const {
  const auto start = table(kDtGnuHash);
  const std::string header = elf_.read({start, 16});
  GnuHash hash = {elf_.number(header, 0, 4), elf_.number(header, 4, 4)};
  if (hash.bucket_count == 0) throw Damage("its symbol hash table is empty");
  hash.buckets = start + 16 + elf_.number(header, 8, 4) * elf_.word();
  hash.chains = hash.buckets + 4 * hash.bucket_count;
  return hash;
}

std::uint64_t DynamicElf::symbol_count() const {
  if (!tag(kDtGnuHash)) return tag(kDtHash) ? read_number(table(kDtHash) + 4, 4) : 0;
  const GnuHash hash = gnu_hash();
  const std::string buckets = elf_.read({hash.buckets, 4 * hash.bucket_count});
  std::uint64_t last = 0;
  for (std::size_t at = 0; at < buckets.size(); at += 4) {
    last = std::max(last, elf_.number(buckets, at, 4));
  }
  if (last < hash.first_symbol) {
    // Nothing is exported, and the table does not count imports. Linkers put the strings next.
    const auto symbols = table(kDtSymtab);
    const auto names = table(kDtStrtab);
    return hash.first_symbol == 1 && names > symbols ? (names - symbols) / symbol_size()
                                                     : hash.first_symbol;
  }
  for (std::size_t steps = 0; steps < kMostEntries; ++steps, ++last) {
    if ((read_number(hash.chains + 4 * (last - hash.first_symbol), 4) & 1U) != 0) return last + 1;
  }
  throw Damage("its symbol hash table has no end");
}

void DynamicElf::walk_symbols(
    const std::function<void(std::string_view, const Symbol&)>& visit) const {
  const auto count = symbol_count();
  const std::string symbols = elf_.read({table(kDtSymtab), count * symbol_size()});
  const std::string names = elf_.read({table(kDtStrtab), tag(kDtStrsz).value_or(0)});
  const std::string versions = elf_.read({table(kDtVersym), tag(kDtVersym) ? 2 * count : 0});
  for (std::uint64_t i = 1; i < count; ++i) {
    const Symbol symbol = decode_symbol(std::string_view(symbols).substr(i * symbol_size()),
                                        versions.empty() ? 0 : elf_.number(versions, 2 * i, 2));
    visit(string_at(names, symbol.name), symbol);
  }
}

void DynamicElf::each_symbol(const std::function<void(std::string_view)>& visit) const {
  walk_symbols([&](std::string_view name, const Symbol& symbol) {
    if (symbol.is_exported) visit(name);
  });
}

std::optional<std::uint64_t> DynamicElf::find_symbol(const std::string& name) const {
  std::optional<std::uint64_t> address;
  if (!tag(kDtGnuHash)) {
    walk_symbols([&](std::string_view found, const Symbol& symbol) {
      if (symbol.is_exported && found == name) address = symbol.address;
    });
    return address;
  }
  const std::uint32_t code = gnu_hash_of(name);
  const GnuHash hash = gnu_hash();
  auto index = read_number(hash.buckets + 4 * (code % hash.bucket_count), 4);
  if (index == 0 || index < hash.first_symbol) return {};
  for (std::size_t steps = 0; steps < kMostEntries; ++steps, ++index) {
    const auto link = read_number(hash.chains + 4 * (index - hash.first_symbol), 4);
    if ((link | 1U) == (code | 1U)) {
      const Symbol symbol =
          decode_symbol(elf_.read({table(kDtSymtab) + index * symbol_size(), symbol_size()}),
                        tag(kDtVersym) ? read_number(table(kDtVersym) + 2 * index, 2) : 0);
      if (symbol.is_exported && name_at(symbol.name) == name) return symbol.address;
    }
    if ((link & 1U) != 0) break;
  }
  return {};
}

}  // namespace clusterdetect
