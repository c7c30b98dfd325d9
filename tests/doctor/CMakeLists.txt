add_executable(checks_test checks_test.cpp)
target_link_libraries(checks_test PRIVATE clusterdetect_tool GTest::gtest_main)
gtest_discover_tests(checks_test PROPERTIES LABELS unit TIMEOUT 60)

include(node_test.cmake)
foreach(
  subject
  frame
  rdma
  network
  gpu
  gpu_health
  npu
  mpi
  system
)
  add_node_test(doctor.${subject} test_${subject}.py cli)
endforeach()
add_node_test(doctor.real_nccl test_real_nccl.py slow)
add_node_test(doctor.soft_roce test_soft_roce.py real)
