#include "core/model/reason.h"

#include <algorithm>

namespace clusterdetect {

std::string word_for(Reason reason) {
  switch (reason) {
    case Reason::kNone:
      break;
    case Reason::kNotFound:
      return "not-found";
    case Reason::kDisabled:
      return "disabled";
    case Reason::kRuntimeOnly:
      return "runtime-only";
    case Reason::kNoLibrary:
      return "no-library";
    case Reason::kDanglingLink:
      return "dangling-link";
    case Reason::kUnreadable:
      return "unreadable";
    case Reason::kDamaged:
      return "damaged";
    case Reason::kWrongArchitecture:
      return "wrong-architecture";
    case Reason::kMissingSymbol:
      return "missing-symbol";
    case Reason::kVersionMismatch:
      return "version-mismatch";
    case Reason::kMissingDependency:
      return "missing-dependency";
    case Reason::kAbiMismatch:
      return "abi-mismatch";
    case Reason::kNotPic:
      return "not-pic";
    case Reason::kCudaMismatch:
      return "cuda-mismatch";
    case Reason::kOutsideSysroot:
      return "outside-sysroot";
    case Reason::kTooOld:
      return "too-old";
    case Reason::kTooNew:
      return "too-new";
    case Reason::kMissingFeature:
      return "missing-feature";
    case Reason::kWrongLinkage:
      return "wrong-linkage";
    case Reason::kWrongCompiler:
      return "wrong-compiler";
    case Reason::kOpaqueWrapper:
      return "opaque-wrapper";
    case Reason::kConflictingPins:
      return "conflicting-pins";
    case Reason::kUnsafePath:
      return "unsafe-path";
  }
  return {};
}

bool is_one_of(Reason reason, std::initializer_list<Reason> reasons) {
  return std::find(reasons.begin(), reasons.end(), reason) != reasons.end();
}

}  // namespace clusterdetect
