# A script test that may also import this folder's helpers.
function(add_node_test name file label)
  set(path "${PROJECT_SOURCE_DIR}/tests/support:${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  add_script_test(${name} ${file} ${label} "PYTHONPATH=${path}")
endfunction()
