pcsample_test(cli_test SOURCES record_test.cpp verbs_test.cpp
  LIBRARIES test_support nlohmann_json::nlohmann_json)
add_dependencies(cli_test fake_app)
target_compile_definitions(cli_test PRIVATE
  FIXTURE_DIR="${PROJECT_SOURCE_DIR}/tests/fixtures" CMAKE_COMMAND="${CMAKE_COMMAND}")
