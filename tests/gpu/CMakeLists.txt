# One process at a time can sample a GPU.
pcsample_test(gpu_test SOURCES advice_test.cpp gpu_test.cpp job_test.cpp LIBRARIES test_support
  PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
add_dependencies(gpu_test hotspots pairs workloads)
