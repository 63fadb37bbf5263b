find_package(benchmark REQUIRED)

add_executable(symbolizer_bench symbolizer_bench.cpp)
target_link_libraries(symbolizer_bench PRIVATE pcsample_symbolizer benchmark::benchmark)
