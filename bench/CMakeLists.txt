find_package(benchmark REQUIRED)

add_executable(symbolizer_bench symbolizer_bench.cpp)
target_link_libraries(symbolizer_bench PRIVATE
  pcsample_symbolizer pcsample_store pcsample_cupti_headers CUDA::cupti benchmark::benchmark)

add_library(bare_cupti MODULE bare_cupti.cpp)
target_link_libraries(bare_cupti PRIVATE pcsample_cupti_headers CUDA::cupti Threads::Threads)
target_link_options(bare_cupti PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(bare_cupti PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/bin)
