// Reads the elements of a target's lists, which may be generator expressions or several flags.
#pragma once

#include "core/base/text.h"

namespace clusterdetect {

struct ElementValue {
  std::size_t position = 0;  // in the element
  std::string text;
};

// What an element may stand for, from left to right: `ibverbs` for $<LINK_ONLY:ibverbs>, both
// branches of an $<IF:...>, and nothing where a condition is plainly false.
std::vector<ElementValue> values_of(const std::string& element);
// The words of the options and flags among these elements, as the shell would split them.
Strings flag_words(const Strings& elements);
// The same words as the linker sees them: `-Wl,-L,dir,-lname` gives `-Ldir` and `-lname`. Of the
// words behind -Wl, only those that bear on libraries are kept.
Strings linker_words(const Strings& words);
// Text as it must be written inside a generator expression.
std::string in_generator_expression(const std::string& text);

}  // namespace clusterdetect
