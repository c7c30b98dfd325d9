#pragma once

#include <optional>
#include <string>

#include "core/host/host.h"

namespace clusterdetect {

// Who made a setting. Only the user's can stop a configure.
enum class Owner {
  kUser,
  kProject,    // the project cached it: a default, or the result of its own lookup
  kInherited,  // it was in the tree before we came, or is remembered from an earlier environment
};

// A value that was given, and where: "NCCL_ROOT" for a CMake variable or the environment.
struct Setting {
  std::string name;
  std::string value;
  bool from_environment = false;
  Owner owner = Owner::kUser;

  // "NCCL_ROOT=/opt/nccl in the environment"
  [[nodiscard]] std::string describe() const;
};

// ON, 1, YES, TRUE, Y or OFF, 0, NO, FALSE, N, in any case. Nothing for other text.
std::optional<bool> parse_switch(const std::string& value);

// What the user and the project have said: CMake variables (or -D) and the environment.
// Values come trimmed, and one that is empty or ends in -NOTFOUND is not there.
class Inputs {
 public:
  // `remembered` stands in for environment variables: see policy/memory.h.
  Inputs(Host& host, Variables variables, Variables remembered = {});

  [[nodiscard]] Host& host() const { return host_; }
  [[nodiscard]] std::string variable(const std::string& name) const;
  [[nodiscard]] std::string environment(const std::string& name) const;
  // The variable, then the environment's, as far as they are set.
  [[nodiscard]] std::vector<Setting> all_given(const std::string& name) const;
  [[nodiscard]] std::optional<Setting> given(const std::string& name) const;
  // The value of given(), or nothing.
  [[nodiscard]] std::string value(const std::string& name) const;

  // As given(), but the user's environment beats a variable that is not the user's.
  [[nodiscard]] std::optional<Setting> switch_setting(const std::string& name) const;
  // One of our switches. Throws InputError if the user gave it and it is neither on nor off.
  [[nodiscard]] std::optional<bool> switch_value(const std::string& name) const;
  // One of CMake's own booleans, read as if() reads it.
  [[nodiscard]] bool cmake_flag(const std::string& name, bool otherwise = false) const;

  // A path as typed, made absolute and tidy: quotes, ~, "..", and trailing slashes.
  [[nodiscard]] std::string path(std::string_view typed) const;
  [[nodiscard]] Strings paths(std::string_view list, std::string_view separators = ":;") const;
  // A program by path, or by name on PATH. Empty if there is none.
  [[nodiscard]] std::string program(const std::string& name) const;

 private:
  Host& host_;
  Variables variables_;
  Variables remembered_;
  Strings projects_;
  Strings inherited_;
};

}  // namespace clusterdetect
