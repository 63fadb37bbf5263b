target_sources(pcsample_report PRIVATE callgrind.cpp chrome_trace.cpp folded.cpp pprof.cpp stacks.cpp)
target_link_libraries(pcsample_report PRIVATE dep::protozero)
