#include "core/binary/archive.h"

#include <algorithm>

namespace clusterdetect {
namespace {

constexpr std::string_view kArchiveMagic = "!<arch>\n";
constexpr std::string_view kThinMagic = "!<thin>\n";
constexpr std::uint64_t kMemberHeader = 60;

std::uint64_t end_of(const Archive::Member& member) {
  return member.extent.offset + member.extent.size + member.extent.size % 2;
}

}  // namespace

bool Archive::recognises(std::string_view first_bytes) {
  return starts_with(first_bytes, kArchiveMagic) || starts_with(first_bytes, kThinMagic);
}

Archive::Archive(File& file)
    : file_(file),
      is_thin_(file.read(0, kThinMagic.size()) == kThinMagic),
      first_object_(kArchiveMagic.size()) {
  for (int special = 0; special < 2 && first_object_ < file.size(); ++special) {
    const Member member = member_at(first_object_);
    if (member.name == "/" || member.name == "/SYM64/") {
      if (member.extent.size > kTableLimit) throw Damage("it claims an index of more than 256 MB");
      index_word_ = member.name == "/" ? 4 : 8;
      index_ = file.read(member.extent.offset, member.extent.size);
    } else if (member.name == "//") {
      long_names_ = member.extent;
    } else {
      break;
    }
    first_object_ = end_of(member);
  }
}

Archive::Member Archive::member_at(std::uint64_t offset) const {
  const std::string header = file_.read(offset, kMemberHeader);
  const std::string cut_short = "it is cut short at " + std::to_string(file_.size()) + " bytes";
  if (header.size() < kMemberHeader) throw Damage(cut_short);
  const auto size = leading_number(header.substr(48, 10));
  if (!size || !ends_with(header, "`\n")) throw Damage("a member's header is not valid");
  Member member = {std::string(trim(header.substr(0, 16))), {offset + kMemberHeader, *size}};
  if (!is_thin_ && *size > file_.size() - member.extent.offset) throw Damage(cut_short);
  return member;
}

void Archive::each_symbol(const std::function<void(std::string_view, std::uint64_t)>& visit) const {
  if (index_.empty()) return;
  const auto count = number_at(index_, 0, index_word_, true);
  if (count > index_.size() / index_word_) throw Damage("its symbol index is not valid");
  std::uint64_t name_at = (count + 1) * index_word_;
  for (std::uint64_t i = 1; i <= count; ++i) {
    const auto name = string_at(index_, name_at);
    visit(name, number_at(index_, i * index_word_, index_word_, true));
    name_at += name.size() + 1;
  }
}

std::optional<Elf> Archive::object_at(std::uint64_t offset) const {
  const Extent extent = member_at(offset).extent;
  if (is_thin_ || file_.read(extent.offset, Elf::kMagic.size()) != Elf::kMagic) return {};
  return Elf(file_, extent);
}

std::string Archive::name_at(std::uint64_t offset) const {
  std::string name = member_at(offset).name;
  if (starts_with(name, "/")) {
    const auto at = std::min(leading_number(name.substr(1)).value_or(0), long_names_.size);
    name = file_.read(long_names_.offset + at, std::min<std::uint64_t>(long_names_.size - at, 255));
  }
  return name.substr(0, name.find('/'));
}

void Archive::each_object(const std::function<bool(std::uint64_t, const Elf&)>& visit) const {
  for (auto offset = first_object_; !is_thin_ && offset < file_.size();) {
    const Member member = member_at(offset);
    const auto object = object_at(offset);
    if (object && !visit(offset, *object)) return;
    offset = end_of(member);
  }
}

Binary Archive::describe() const {
  Binary binary;
  binary.kind = BinaryKind::kArchive;
  if (first_object_ >= file_.size() && index_.empty()) return binary;
  if (index_.empty()) throw Damage("it has no symbol index (ranlib adds one)");
  std::uint64_t first = 0;
  std::uint64_t last = first_object_;
  each_symbol([&](std::string_view, std::uint64_t member) {
    if (first == 0) first = member;
    last = std::max(last, member);
  });
  if (first != 0) {
    if (const auto object = object_at(first)) binary.architecture = object->architecture();
    do {
      last = end_of(member_at(last));
    } while (!is_thin_ && last < file_.size());
  }
  return binary;
}

}  // namespace clusterdetect
