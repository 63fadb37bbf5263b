pcsample_test(exports_test SOURCES exports_test.cpp readers.cpp readers_test.cpp
  LIBRARIES test_support pcsample_report)
add_dependencies(exports_test fake_app)
target_compile_definitions(exports_test PRIVATE FIXTURE_DIR="${PROJECT_SOURCE_DIR}/tests/fixtures")
