foreach(
  subject
  IN
  ITEMS report capture privacy run stand_in audit faults paths docs
)
  add_script_test(cli.${subject} test_${subject}.py cli)
endforeach()
