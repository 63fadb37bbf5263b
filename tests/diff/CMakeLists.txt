pcsample_test(diff_test SOURCES gate_test.cpp match_test.cpp verb_test.cpp
  LIBRARIES test_support pcsample_report pcsample_symbolizer nlohmann_json::nlohmann_json)
add_dependencies(diff_test fake_app)
target_compile_definitions(diff_test PRIVATE FIXTURE_DIR="${PROJECT_SOURCE_DIR}/tests/fixtures")

pcsample_test(help_test SOURCES help_test.cpp LIBRARIES test_support)
target_compile_definitions(help_test PRIVATE
  FIXTURE_DIR="${PROJECT_SOURCE_DIR}/tests/fixtures" CMAKE_COMMAND="${CMAKE_COMMAND}")
