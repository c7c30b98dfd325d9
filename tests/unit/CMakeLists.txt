file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(core_tests ${sources})
target_link_libraries(core_tests PRIVATE layout GTest::gmock GTest::gtest_main)
add_test(NAME core COMMAND core_tests --gtest_brief=1 --gtest_filter=-Oracle.*)
add_test(NAME core.oracles COMMAND core_tests --gtest_filter=Oracle.*)
# A cost starts it early, so that it does not run alone at the end.
set_tests_properties(core PROPERTIES LABELS unit COST 20)
set_tests_properties(core.oracles PROPERTIES LABELS real)
