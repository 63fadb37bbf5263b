pcsample_test(report_test SOURCES annotation_test.cpp report_test.cpp trace_test.cpp
  LIBRARIES pcsample_report test_support nlohmann_json::nlohmann_json)
target_compile_definitions(report_test PRIVATE FIXTURE_DIR="${PROJECT_SOURCE_DIR}/tests/fixtures")
