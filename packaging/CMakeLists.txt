# Lays the build tree out as an install, so that both behave alike, and then installs that.
set(modules share/cmake/ClusterDetect)
set(stage "${PROJECT_BINARY_DIR}")
set_target_properties(detect PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${stage}/bin")
set_target_properties(
  probe
  stand-in
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${stage}/libexec/ClusterDetect"
)

file(GLOB staged "${stage}/${modules}/*/*")
list(FILTER staged EXCLUDE REGEX "/probe_inputs\\.cmake$")
if(staged)
  file(REMOVE_RECURSE ${staged})
endif()
file(
  GLOB_RECURSE files
  CONFIGURE_DEPENDS
  RELATIVE "${PROJECT_SOURCE_DIR}"
  ../cmake/*
  ../modules/*
  ../catalog/*
  ../templates/*/*
)
list(
  FILTER files
  EXCLUDE
  REGEX "/(build_probe|compile_probe|embed_catalog|vendor|version)\\.cmake$"
)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^cmake/" "" destination "${file}")
  configure_file("../${file}" "${stage}/${modules}/${destination}" COPYONLY)
endforeach()
configure_file(
  ../templates/installed_probe.cmake.in
  "${stage}/${modules}/detail/installed_probe.cmake"
  COPYONLY
)

include(../cmake/detail/catalog.cmake)
_clusterdetect_package_names("${PROJECT_SOURCE_DIR}/catalog/packages" names)
_clusterdetect_write_modules("${names}" "${stage}/${modules}/modules" [["${CMAKE_CURRENT_LIST_DIR}/../detail/include.cmake"]])

include(CMakePackageConfigHelpers)
write_basic_package_version_file(
  "${stage}/${modules}/ClusterDetectConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion
  ARCH_INDEPENDENT
)

set(inputs "${stage}/${modules}/detail/probe_inputs.cmake")
add_custom_command(OUTPUT "${inputs}" COMMAND probe --inputs > "${inputs}" DEPENDS probe VERBATIM)
add_custom_target(probe_inputs ALL DEPENDS "${inputs}")
add_dependencies(detect probe_inputs stand-in)

file(MAKE_DIRECTORY "${stage}/libexec/ClusterDetect/shim")
file(CREATE_LINK ../../../bin/detect "${stage}/libexec/ClusterDetect/shim/cmake" SYMBOLIC)
file(CREATE_LINK ../../bin/detect "${stage}/libexec/ClusterDetect/answerer" SYMBOLIC)

install(TARGETS detect DESTINATION bin)
install(TARGETS probe stand-in DESTINATION libexec/ClusterDetect)
install(DIRECTORY "${stage}/libexec/ClusterDetect/shim" DESTINATION libexec/ClusterDetect)
install(FILES "${stage}/libexec/ClusterDetect/answerer" DESTINATION libexec/ClusterDetect)
install(DIRECTORY "${stage}/${modules}" DESTINATION share/cmake)
install(FILES detect.1 DESTINATION share/man/man1)
install(FILES detect.bash DESTINATION share/bash-completion/completions RENAME detect)
install(FILES ../LICENSE ../README.md DESTINATION share/doc/clusterdetect)
install(DIRECTORY ../examples/sites DESTINATION share/doc/clusterdetect/examples)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME clusterdetect)
set(CPACK_PACKAGE_FILE_NAME "clusterdetect-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The ClusterDetect authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.21)")
include(CPack)
