add_executable(cluster_test cluster_test.cpp)
target_link_libraries(cluster_test PRIVATE clusterdetect_tool GTest::gtest_main)
gtest_discover_tests(cluster_test PROPERTIES LABELS unit TIMEOUT 60)

include(../doctor/node_test.cmake)
add_node_test(cluster.compare test_compare.py cli)
add_node_test(cluster.launchers test_launchers.py real)
add_node_test(cluster.slurm test_slurm.py real)
