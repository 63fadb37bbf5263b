pcsample_test(store_test
  SOURCES history_test.cpp long_run_test.cpp merge_test.cpp occupancy_test.cpp part_test.cpp
    profile_test.cpp
  LIBRARIES test_support)
target_compile_definitions(store_test PRIVATE FIXTURE_DIR="${PROJECT_SOURCE_DIR}/tests/fixtures")
