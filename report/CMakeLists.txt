add_library(pcsample_report STATIC
  annotation.cpp gaps.cpp gzip.cpp json.cpp libraries.cpp listing.cpp measurements.cpp paragraphs.cpp
  rankings.cpp report.cpp screen.cpp sources.cpp table.cpp terminal.cpp text.cpp trace_tables.cpp
  words.cpp)
target_link_libraries(pcsample_report
  PUBLIC pcsample_analysis
  PRIVATE pcsample_names nlohmann_json::nlohmann_json dep::utf8proc dep::zlib)

add_subdirectory(diff)
add_subdirectory(exports)
add_subdirectory(page)
