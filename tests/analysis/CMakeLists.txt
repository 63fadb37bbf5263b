pcsample_test(analysis_test
  SOURCES analysis_test.cpp confidence_test.cpp health_test.cpp selection_test.cpp
  LIBRARIES pcsample_analysis pcsample_policy pcsample_store)
target_compile_definitions(analysis_test PRIVATE FIXTURE_DIR="${PROJECT_SOURCE_DIR}/tests/fixtures")
