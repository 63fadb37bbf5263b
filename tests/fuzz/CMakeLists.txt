# scripts/fuzz runs these in the sanitized tree. In any other the targets are only compiled.
if(PCSAMPLE_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(fuzzer targets.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT targets.cpp)
endif()
target_link_libraries(fuzzer PRIVATE pcsample_report pcsample_store pcsample_symbolizer)

add_executable(fuzz_seeds seeds.cpp)
target_link_libraries(fuzz_seeds PRIVATE pcsample_symbolizer)
add_dependencies(fuzz_seeds symbolizer_cubins)
