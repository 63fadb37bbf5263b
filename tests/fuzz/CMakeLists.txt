# scripts/fuzz runs these. It builds the fuzzer in a tree of its own, with clang and the sanitizers;
# in any other tree the targets are only compiled.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzzer targets.cpp)
  # Older sanitizers fail at random where the kernel spreads position-independent programs widely.
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer -no-pie)
else()
  add_library(fuzzer OBJECT targets.cpp)
endif()
target_link_libraries(fuzzer PRIVATE pcsample_parsers)

add_executable(fuzz_seeds seeds.cpp)
target_link_libraries(fuzz_seeds PRIVATE pcsample_symbolizer)
add_dependencies(fuzz_seeds symbolizer_cubins)
