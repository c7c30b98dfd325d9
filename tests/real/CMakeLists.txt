foreach(
  subject
  IN
  ITEMS gloo libraries toolchains described mounts stand_in
)
  add_script_test(real.${subject} test_${subject}.py real)
endforeach()
foreach(
  subject
  IN
  ITEMS cuda gpu_libraries link_matrix loads other_builds projects packages torch upgrade
)
  add_script_test(slow.${subject} test_${subject}.py slow)
endforeach()
