pcsample_test(policy_test
  SOURCES call_log_test.cpp launch_cost_test.cpp policy_test.cpp
  LIBRARIES pcsample_policy test_support)

pcsample_test(sampler_test
  SOURCES faults_test.cpp labels_test.cpp sampler_test.cpp scope_test.cpp trace_test.cpp
  LIBRARIES test_support pcsample_cupti_headers)
add_dependencies(sampler_test fake_app)
