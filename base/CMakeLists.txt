add_library(pcsample_base STATIC files.cpp ranges.cpp rank.cpp shell.cpp spawn.cpp)
target_link_libraries(pcsample_base PUBLIC fmt::fmt-header-only dep::xxhash)
