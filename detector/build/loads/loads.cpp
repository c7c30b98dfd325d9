#include "build/loads/loads.h"

#include <fmt/format.h>

#include <set>

#include "build/loads/fixes.h"
#include "build/loads/python.h"
#include "core/host/watchdog.h"

namespace clusterdetect {
namespace {

Loading examine_file(const Inputs& inputs, const std::string& typed) {
  Loading loading = predict_import(inputs, request_for(inputs.host(), typed));
  // Another copy of torch's libraries is no fix, since its Python code would not match them.
  if (!explain_torch_symbols(inputs, loading)) add_fixes(inputs, loading);
  return loading;
}

Loading examine_extensions(const Inputs& inputs, const std::string& typed, const Strings& files) {
  Loading all;
  all.request.file = typed;
  std::set<std::string> listed;
  std::set<std::string> told;
  std::size_t failing = 0;
  for (const auto& file : files) {
    const Loading one = examine_file(inputs, file);
    failing += one.faults.empty() ? 0 : 1;
    for (const auto& library : one.libraries) {
      if (listed
              .insert(library.loaded.name + " " + inputs.host().stat(library.loaded.path).identity)
              .second)
        all.libraries.push_back(library);
    }
    for (const auto& fault : one.faults) {
      if (told.insert(fault.text).second) all.faults.push_back(fault);
    }
    for (const auto& note : one.notes) add_once(all.notes, note);
    for (const auto& fix : one.fixes) add_once(all.fixes, fix);
  }
  all.notes.push_back(fmt::format("{} has {} extension module(s), of which {} will not load", typed,
                                  files.size(), failing));
  return all;
}

}  // namespace

Loading examine_loading(const Inputs& inputs, const std::string& typed) {
  return watched(inputs.host(), [&] {
    const auto files = extensions_named(inputs, typed);
    if (!files) return examine_file(inputs, typed);
    return files->size() == 1 ? examine_file(inputs, files->at(0))
                              : examine_extensions(inputs, typed, *files);
  });
}

}  // namespace clusterdetect
