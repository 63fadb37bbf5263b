pcsample_test(policy_test SOURCES policy_test.cpp LIBRARIES pcsample_policy)

pcsample_test(sampler_test SOURCES sampler_test.cpp scope_test.cpp LIBRARIES test_support)
add_dependencies(sampler_test fake_app)
