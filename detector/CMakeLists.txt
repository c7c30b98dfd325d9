# The core keeps to the standard library, because vendoring projects compile it while configuring.
file(GLOB core_sources CONFIGURE_DEPENDS core/*/*.cpp)
add_library(clusterdetect_core STATIC ${core_sources})
target_include_directories(clusterdetect_core PUBLIC . PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

include(../cmake/detail/embed_catalog.cmake)
file(GLOB catalog CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/catalog/*/*.p*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalog})
_clusterdetect_embed_catalog("${catalog}" "${CMAKE_CURRENT_BINARY_DIR}")

find_package(Threads REQUIRED)
target_link_libraries(clusterdetect_core PUBLIC Threads::Threads)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

# The stand-in runs for every compiler call, so it is kept apart from the libraries' start-up code.
file(GLOB stand_in_sources CONFIGURE_DEPENDS build/compiler/*.cpp process/foreground.cpp)
add_library(clusterdetect_compiler STATIC ${stand_in_sources})
target_link_libraries(clusterdetect_compiler PUBLIC clusterdetect_core)

file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(
  FILTER tool_sources
  EXCLUDE
  REGEX "^(core/|probe/|cli/main|build/(compiler|stand_in)/|process/foreground)"
)
add_library(clusterdetect_tool STATIC ${tool_sources})
target_compile_definitions(clusterdetect_tool PUBLIC CLUSTERDETECT_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  clusterdetect_tool
  PUBLIC
    clusterdetect_compiler
    Boost::headers
    CLI11::CLI11
    fmt::fmt-header-only
    nlohmann_json::nlohmann_json
)
# Header-only, so that `detect` can be linked statically.
get_target_property(toml_headers tomlplusplus::tomlplusplus INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(clusterdetect_tool SYSTEM PUBLIC ${toml_headers})

# In one unit, as a vendored probe may be: no two of the core's files may use one private name.
set_target_properties(
  clusterdetect_core
  clusterdetect_compiler
  PROPERTIES UNITY_BUILD ${ClusterDetect_UNITY} UNITY_BUILD_BATCH_SIZE 0
)

# Most of the time to compile the rest goes to the libraries' headers, so it is a unit a directory.
foreach(source IN LISTS tool_sources)
  string(REGEX MATCH "^node/(cluster|verify)|^build/(lookups|audit)|^[a-z]+" directory "${source}")
  string(MAKE_C_IDENTIFIER "${directory}" directory)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${directory})
endforeach()
set_target_properties(
  clusterdetect_tool
  PROPERTIES UNITY_BUILD ${ClusterDetect_UNITY} UNITY_BUILD_MODE GROUP
)

add_executable(probe probe/main.cpp)
target_link_libraries(probe PRIVATE clusterdetect_core)
add_executable(stand-in build/stand_in/main.cpp)
target_link_libraries(stand-in PRIVATE clusterdetect_compiler)
add_executable(detect cli/main.cpp)
target_link_libraries(detect PRIVATE clusterdetect_tool)

# Static programs start fastest, run on older systems, and no environment's libstdc++ breaks them.
include(CheckLinkerFlag)
check_linker_flag(CXX -static ClusterDetect_CAN_LINK_STATICALLY)
foreach(program IN ITEMS probe stand-in detect)
  if(ClusterDetect_SANITIZE)
    continue()
  elseif(ClusterDetect_CAN_LINK_STATICALLY)
    target_link_options(${program} PRIVATE -static)
  else()
    target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endforeach()
