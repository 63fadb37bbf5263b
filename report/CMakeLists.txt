add_library(pcsample_report STATIC
  gaps.cpp html.cpp json.cpp listing.cpp rankings.cpp report.cpp screen.cpp sources.cpp table.cpp
  terminal.cpp text.cpp words.cpp)
target_link_libraries(pcsample_report
  PUBLIC pcsample_analysis
  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json dep::zlib)
