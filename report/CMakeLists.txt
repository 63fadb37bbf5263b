add_library(pcsample_report STATIC
  gaps.cpp json.cpp listing.cpp measurements.cpp rankings.cpp report.cpp screen.cpp sources.cpp
  table.cpp terminal.cpp text.cpp words.cpp)
target_link_libraries(pcsample_report
  PUBLIC pcsample_analysis PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)

add_subdirectory(diff)
add_subdirectory(exports)
add_subdirectory(page)
