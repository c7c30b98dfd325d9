// RFC 1952 describes the header, and RFC 1951 the block.
#include "core/binary/gzip.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/binary/bytes.h"

namespace clusterdetect {
namespace {

using CodeLengths = std::vector<unsigned>;

class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  unsigned take(unsigned count) {
    unsigned value = 0;
    for (unsigned i = 0; i < count; ++i, ++at_)
      value |= static_cast<unsigned>(number_at(bytes_, at_ / 8, 1, false) >> at_ % 8 & 1U) << i;
    return value;
  }

  // Huffman codes of one length are consecutive numbers, in the order of their symbols.
  unsigned symbol(const CodeLengths& lengths) {
    unsigned code = 0;
    for (unsigned length = 1; length < 16; ++length) {
      code = code * 2 + take(1);
      for (unsigned candidate = 0; candidate < lengths.size(); ++candidate) {
        if (lengths[candidate] == length && code-- == 0) return candidate;
      }
    }
    throw Damage("a code is not valid");
  }

 private:
  std::string_view bytes_;
  std::uint64_t at_ = 0;
};

// For literals and for distances.
std::pair<CodeLengths, CodeLengths> read_code_lengths(BitReader& bits, bool is_fixed) {
  if (is_fixed) {
    CodeLengths literals(288, 8);
    std::fill_n(literals.begin() + 144, 112, 9);
    std::fill_n(literals.begin() + 256, 24, 7);
    return {literals, CodeLengths(30, 5)};
  }
  constexpr std::array<unsigned, 19> kOrder = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                               11, 4,  12, 3, 13, 2, 14, 1, 15};
  const unsigned literals = 257 + bits.take(5);
  const unsigned distances = 1 + bits.take(5);
  CodeLengths of_lengths(kOrder.size());
  for (unsigned i = 0, count = 4 + bits.take(4); i < count; ++i)
    of_lengths[kOrder.at(i)] = bits.take(3);
  CodeLengths all;
  while (all.size() < literals + distances) {
    const unsigned symbol = bits.symbol(of_lengths);
    const unsigned length = symbol < 16 ? symbol : symbol == 16 && !all.empty() ? all.back() : 0;
    all.insert(all.end(),
               symbol < 16    ? 1
               : symbol == 18 ? 11 + bits.take(7)
                              : 3 + bits.take(symbol - 14),
               length);
  }
  return {{all.begin(), all.begin() + literals}, {all.begin() + literals, all.end()}};
}

// Lengths and distances come in groups of codes, and each group has one extra bit more.
unsigned with_extra_bits(BitReader& bits, unsigned code, unsigned group) {
  if (code < 2 * group) return code;
  const unsigned extra = code / group - 1;
  return ((group + code % group) << extra) + bits.take(extra);
}

}  // namespace

std::string gunzip_start(std::string_view file, std::size_t length) {
  constexpr unsigned kHasName = 8, kEndOfBlock = 256;
  if (file.size() < 18 || file.substr(0, 3) != "\x1f\x8b\x08") return {};
  const bool has_name = (static_cast<unsigned char>(file[3]) & kHasName) != 0;
  file.remove_prefix(std::min(10 + (has_name ? string_at(file, 10).size() + 1 : 0), file.size()));
  try {
    BitReader bits(file);
    const unsigned kind = bits.take(3) >> 1U;
    if (kind == 0) return std::string(file.substr(std::min<std::size_t>(5, file.size()), length));
    const auto [literals, distances] = read_code_lengths(bits, kind == 1);
    std::string text;
    while (text.size() < length) {
      const unsigned symbol = bits.symbol(literals);
      if (symbol == kEndOfBlock) break;
      if (symbol < kEndOfBlock) {
        text += static_cast<char>(symbol);
        continue;
      }
      const unsigned count = symbol == 285 ? 258 : 3 + with_extra_bits(bits, symbol - 257, 4);
      const unsigned distance = 1 + with_extra_bits(bits, bits.symbol(distances), 2);
      if (distance > text.size()) return {};
      for (unsigned i = 0; i < count; ++i) text += text[text.size() - distance];
    }
    return text.substr(0, length);
  } catch (const Damage&) {
    return {};
  }
}

}  // namespace clusterdetect
