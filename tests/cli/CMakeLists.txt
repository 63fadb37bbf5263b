pcsample_test(cli_test
  SOURCES doctor_test.cpp job_test.cpp kill_test.cpp package_test.cpp record_test.cpp verbs_test.cpp
  LIBRARIES test_support pcsample_launcher nlohmann_json::nlohmann_json)
add_dependencies(cli_test fake_app)
target_compile_definitions(cli_test PRIVATE FIXTURE_DIR="${PROJECT_SOURCE_DIR}/tests/fixtures"
  CMAKE_COMMAND="${CMAKE_COMMAND}" CPACK_COMMAND="${CMAKE_CPACK_COMMAND}")
