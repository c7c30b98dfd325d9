find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

# A unittest file that drives `detect`, with this folder's helpers importable.
function(add_node_test name file label)
  add_test(NAME ${name} COMMAND "${SYSTEM_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
  set(
    environment
    "DETECT=$<TARGET_FILE:detect>"
    "RIGS=${CMAKE_BINARY_DIR}/rigs"
    "PYTHONPATH=${CMAKE_CURRENT_FUNCTION_LIST_DIR}"
  )
  set_tests_properties(
    ${name}
    PROPERTIES LABELS ${label} TIMEOUT 900 ENVIRONMENT "${environment}"
  )
endfunction()
