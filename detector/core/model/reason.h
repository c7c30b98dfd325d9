#pragma once

#include <initializer_list>
#include <string>

namespace clusterdetect {

// Why a copy cannot be used. docs/reasons.md explains each.
enum class Reason {
  kNone,
  kNotFound,
  kDisabled,
  kRuntimeOnly,
  kNoLibrary,
  kDanglingLink,
  kUnreadable,
  kDamaged,
  kWrongArchitecture,
  kMissingSymbol,
  kVersionMismatch,
  kMissingDependency,
  kAbiMismatch,
  kNotPic,
  kCudaMismatch,
  kOutsideSysroot,
  kTooOld,
  kTooNew,
  kMissingFeature,
  kWrongLinkage,
  kWrongCompiler,
  kOpaqueWrapper,
  kConflictingPins,
  kUnsafePath,
};

// The stable word that users see, such as "not-found". Empty for kNone.
std::string word_for(Reason reason);
bool is_one_of(Reason reason, std::initializer_list<Reason> reasons);

}  // namespace clusterdetect
