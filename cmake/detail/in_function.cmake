# A function that includes us takes its CMAKE_MODULE_PATH with it when it returns. So each
# find_package() for one of our packages gets the modules at the moment that it starts.
function(_clusterdetect_offer_modules_later)
  get_property(_cd_modules GLOBAL PROPERTY ClusterDetect__MODULES)
  get_property(_cd_packages GLOBAL PROPERTY ClusterDetect__PACKAGES)
  if(_cd_modules)
    foreach(_cd_package IN LISTS _cd_packages)
      _clusterdetect_watch_once(CMAKE_DISABLE_FIND_PACKAGE_${_cd_package} _clusterdetect_on_find)
    endforeach()
  endif()
endfunction()

function(_clusterdetect_on_find)
  if(NOT _cd_is_busy)
    _clusterdetect_offer_modules()
    set(CMAKE_MODULE_PATH "${CMAKE_MODULE_PATH}" PARENT_SCOPE)
  endif()
endfunction()
