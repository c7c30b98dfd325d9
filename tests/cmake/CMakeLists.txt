foreach(version IN ITEMS 3.21 system 4)
  foreach(
    subject
    IN
    ITEMS
      cache
      modules
      inject
      vendored
      lookups
      choices
      differential
      history
      catalog
      linking
      side_effects
  )
    add_script_test(cmake.${subject}.${version} test_${subject}.py cmake "TEST_CMAKE=${version}")
  endforeach()
endforeach()
add_script_test(cmake.probe_build test_probe_build.py cmake)
add_script_test(cmake.parity test_parity.py cmake)
add_script_test(cmake.order test_order.py cmake)
add_script_test(cmake.gpu_reports test_gpu_reports.py cmake)
