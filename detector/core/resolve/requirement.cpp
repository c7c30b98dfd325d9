#include "core/resolve/requirement.h"

#include "core/base/error.h"
#include "core/binary/binary.h"

namespace clusterdetect {
namespace {

// Blanks separate requirements too, except next to an operator.
Strings requirement_words(const std::string& list) {
  std::string text = join(split(list, " \t"), " ");
  for (const std::string mark : {"<", ">", "=", ":"}) {
    text = replace_all(replace_all(text, " " + mark, mark), mark + " ", mark);
  }
  return split(text, " ;,");
}

bool holds(const Requirement::Bound& bound, const std::string& version) {
  // As for CMake's EXACT, 2.18 stands for every 2.18.x.
  if (bound.relation == "==" && starts_with(version + ".", bound.version + ".")) return true;
  const int order = compare_versions(version, bound.version);
  return contains(bound.relation, order == 0 ? "=" : order < 0 ? "<" : ">");
}

// A word that is neither a component nor close to one is taken for a symbol.
void refuse_mistyped_component(const Package& package, const std::string& typed,
                               const std::string& setting) {
  Strings known = {"static", "shared"};
  append(known, package.features);
  const std::string word = lower(typed);
  if (ends_with(word, "?") || has(known, word) || contains(word, "_")) return;
  const std::string meant = suggestion_for(word, known);
  if (meant.empty()) return;
  throw InputError(setting + ": " + package.name + " has no component '" + typed + "'" + meant);
}

}  // namespace

std::map<std::string, Requirement> parse_requirements(const std::string& list,
                                                      const std::string& setting) {
  std::map<std::string, Requirement> requirements;
  for (const auto& word : requirement_words(list)) {
    const Strings parts = split(word, ":");
    std::string_view rest = parts.empty() ? word : parts[0];
    const auto take_until = [&rest](std::size_t end) {
      std::string taken(rest.substr(0, end));
      rest.remove_prefix(taken.size());
      return taken;
    };
    const Package& package = package_named(take_until(rest.find_first_of("<>=")), setting);
    Requirement& requirement = requirements[package.name];
    while (!rest.empty()) {
      Requirement::Bound bound;
      bound.relation = take_until(rest.find_first_not_of("<>="));
      bound.version = take_until(rest.find_first_of("<>="));
      if (bound.relation == "=") bound.relation = "==";
      if (!has({">=", ">", "<=", "<", "=="}, bound.relation) || bound.version.empty() ||
          bound.version != leading_version(bound.version)) {
        throw InputError(setting + ": cannot read '" + word + "'; write it like NCCL>=2.18");
      }
      requirement.bounds.push_back(bound);
    }
    for (std::size_t i = 1; i < parts.size(); ++i) {
      refuse_mistyped_component(package, parts[i], setting);
      add_once(requirement.components, parts[i]);
    }
  }
  return requirements;
}

void check_requirement(Host& host, const Package& package, const Requirement& requirement,
                       Install& install) {
  const std::string has_it = install.prefix + " has " + package.name + " " + install.version;
  for (const auto& bound : requirement.bounds) {
    if (install.version.empty()) {
      add_once(install.notes,
               "its version cannot be read, so it was not compared with " + bound.version);
    } else if (!holds(bound, install.version)) {
      install.refuse(
          compare_versions(install.version, bound.version) <= 0 && bound.relation[0] != '<'
              ? Reason::kTooOld
              : Reason::kTooNew,
          has_it + ", and " + bound.relation + bound.version + " is required");
    }
  }
  for (const auto& asked : requirement.components) {
    const bool is_optional = ends_with(asked, "?");
    const std::string component = asked.substr(0, asked.size() - (is_optional ? 1 : 0));
    const auto lacks = [&](Reason reason, const std::string& detail) {
      if (!is_optional) install.refuse(reason, detail);
    };
    const std::string feature = lower(component);
    if (has(install.features, component) || has(install.features, feature)) continue;
    if (feature == "static" || feature == "shared") {
      lacks(Reason::kWrongLinkage, "a " + feature + " library is required, and " + install.prefix +
                                       " has only " + install.library);
    } else if (has(package.features, feature)) {
      lacks(Reason::kMissingFeature, std::string(trim(has_it)) + ", built without " + feature);
    } else if (!install.binary.empty() &&
               defines_symbol(host, install.binary, component) == Answer::kNo) {
      lacks(Reason::kTooOld, std::string(trim(has_it)) + ", which lacks the symbol " + component);
    } else {
      install.features.push_back(component);
    }
  }
}

}  // namespace clusterdetect
