Name: pytorch
Order: 1
Projects: torch caffe2
Builds-Itself: Torch
Bundled-Package: Gloo
Bundled-Dir: third_party/gloo
System-Switches: USE_SYSTEM_GLOO USE_SYSTEM_LIBS
Verbs-Witnesses: torch/csrc/distributed/c10d/GlooDeviceFactory.cpp CMakeLists.txt
