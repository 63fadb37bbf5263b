pcsample_test(causes_test
  SOURCES recorded_test.cpp
  LIBRARIES pcsample_analysis pcsample_store pcsample_symbolizer
  PROPERTIES TIMEOUT 120)
target_compile_definitions(causes_test PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" CUBIN_DIR="${CMAKE_CURRENT_BINARY_DIR}")
