# One process at a time can sample a GPU.
pcsample_test(gpu_test
  SOURCES advice_test.cpp gpu_test.cpp job_test.cpp python_test.cpp soak_test.cpp trace_test.cpp
  LIBRARIES test_support pcsample_report
  PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
add_dependencies(gpu_test hotspots pairs workloads)
