foreach(
  subject
  IN
  ITEMS report capture privacy run faults paths docs
)
  add_script_test(cli.${subject} test_${subject}.py cli)
endforeach()
