target_sources(pcsample_report PRIVATE ../gzip.cpp callgrind.cpp folded.cpp pprof.cpp stacks.cpp)
target_link_libraries(pcsample_report PRIVATE dep::protozero dep::zlib)

# Its switch names only the formats that `symbolize` offers.
set_source_files_properties(../listing.cpp
  TARGET_DIRECTORY pcsample_report PROPERTIES COMPILE_OPTIONS -Wno-switch)
