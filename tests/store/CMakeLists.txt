pcsample_test(store_test SOURCES part_test.cpp profile_test.cpp LIBRARIES test_support dep::zstd)
target_compile_definitions(store_test PRIVATE FIXTURE_DIR="${PROJECT_SOURCE_DIR}/tests/fixtures")
