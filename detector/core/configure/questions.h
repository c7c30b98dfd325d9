// The questions of include(ClusterDetect) and its Find modules.
#pragma once

#include "core/configure/reply.h"

namespace clusterdetect {

enum class Question {
  kInclude,     // the usual packages and the switches
  kDependency,  // the same for another package's Config file, which has no say over switches
  kRequire,     // what a later include names in ClusterDetect_REQUIRE or ClusterDetect_PACKAGES
  kCatalog,     // for the manifest with the user's packages and profiles
  kCuda,        // the project is about to enable the language, or to look for the toolkit
  kFind,        // one package, for a Find module
};

// By the word that CMake passes. Throws std::invalid_argument.
Question question_named(const std::string& word);

// Gives the reply's code. Bad input is a reply that stops with a message.
std::string answer_question(Host& host, Question question, const Variables& request);

}  // namespace clusterdetect
