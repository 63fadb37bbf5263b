find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# A GoogleTest program whose tests CTest runs one by one.
function(pcsample_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES;PROPERTIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES ${arg_PROPERTIES})
endfunction()

add_subdirectory(support)
add_subdirectory(fake)
add_subdirectory(store)
add_subdirectory(symbolizer)
add_subdirectory(sampler)
add_subdirectory(analysis)
add_subdirectory(report)
add_subdirectory(cli)
add_subdirectory(gpu)
