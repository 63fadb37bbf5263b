add_library(test_support STATIC sandbox.cpp)
target_link_libraries(test_support PUBLIC pcsample_store pcsample_analysis GTest::gmock)
add_dependencies(test_support pcsample)
