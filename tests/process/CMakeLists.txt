add_executable(process_test run_test.cpp)
target_link_libraries(process_test PRIVATE clusterdetect_tool GTest::gtest_main)
gtest_discover_tests(process_test PROPERTIES LABELS unit TIMEOUT 60)
