include(../doctor/node_test.cmake)
add_node_test(verify.programs test_programs.py real)
add_node_test(verify.mpi test_mpi.py real)
add_node_test(verify.soft_roce test_soft_roce.py real)
# A cost starts it early, so that it does not run alone at the end.
set_tests_properties(verify.soft_roce PROPERTIES COST 80)
add_node_test(verify.real_nccl test_real_nccl.py slow)
