#pragma once

#include "core/binary/elf.h"

namespace clusterdetect {

// The most demanding link that an object file can be part of.
enum class Linkable { kFixedExecutable, kPie, kSharedLibrary };

// Judges x86-64 and AArch64 objects by their relocations; others are taken to fit anywhere.
Linkable linkable_into(const Elf& object);

}  // namespace clusterdetect
