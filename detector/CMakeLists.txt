function(glob_sources variable)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} "${sources}" PARENT_SCOPE)
endfunction()

# The core keeps to the standard library, because vendoring projects compile it while configuring.
glob_sources(core_sources base host binary search packages packages/known decide)
add_library(clusterdetect_core STATIC ${core_sources})
target_include_directories(clusterdetect_core PUBLIC .)

find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

glob_sources(tool_sources process checks verify cluster cli)
list(FILTER tool_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(clusterdetect_tool STATIC ${tool_sources})
target_link_libraries(
  clusterdetect_tool
  PUBLIC
    clusterdetect_core
    Boost::headers
    CLI11::CLI11
    fmt::fmt-header-only
    nlohmann_json::nlohmann_json
    Threads::Threads
)
# Header-only, so that `detect` can be linked statically.
target_include_directories(
  clusterdetect_tool
  SYSTEM
  PUBLIC $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>
)
