#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "node/framework/report.h"

namespace clusterdetect {
namespace {

using boost::property_tree::ptree;

ptree test_case(const CheckReport& report, const CheckResult& result) {
  Strings lines;
  for (const auto& finding : result.verdict.findings) lines.push_back(finding.text);
  const std::string message = lines.empty() ? result.description : lines[0];
  for (const auto& fix : result.fixes) lines.push_back("fix: " + fix);
  ptree element;
  element.put("<xmlattr>.name", result.id);
  element.put("<xmlattr>.classname", report.host);
  const std::map<Status, std::string> tags = {
      {Status::kFail, "failure"}, {Status::kError, "error"}, {Status::kSkip, "skipped"}};
  if (tags.count(result.status) > 0) {
    element.put(tags.at(result.status), join(lines, "\n")).put("<xmlattr>.message", message);
  } else {  // JUnit knows no warnings
    element.put("system-out", status_word(result.status) + (": " + join(lines, "\n")));
  }
  return element;
}

}  // namespace

std::string checks_junit(const CheckReport& report) {
  ptree document;
  ptree& suite = document.put("testsuites.testsuite", "");
  suite.put("<xmlattr>.name", report.title);
  suite.put("<xmlattr>.hostname", report.host);
  std::map<Status, int> counts;
  for (const auto& result : report.results) {
    ++counts[result.status];
    suite.add_child("testcase", test_case(report, result));
  }
  suite.put("<xmlattr>.tests", report.results.size());
  suite.put("<xmlattr>.failures", counts[Status::kFail]);
  suite.put("<xmlattr>.errors", counts[Status::kError]);
  suite.put("<xmlattr>.skipped", counts[Status::kSkip]);
  std::ostringstream stream;
  write_xml(stream, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
  return stream.str();
}

}  // namespace clusterdetect
