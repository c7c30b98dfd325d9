# Sets _cd_sources to all of the probe but its main(), given _cd_detector.
set(
  _cd_sources
  base
  host
  binary
  search
  packages
  packages/known
  decide
)
list(TRANSFORM _cd_sources PREPEND "${_cd_detector}/")
list(TRANSFORM _cd_sources APPEND "/*.cpp")
foreach(_cd_renderer IN ITEMS cmake configure summary)
  list(APPEND _cd_sources "${_cd_detector}/render/${_cd_renderer}.cpp")
endforeach()
file(GLOB _cd_sources ${_cd_glob_options} ${_cd_sources})
