# The part format is a target of its own, which keeps SQLite out of the profiled program.
add_library(pcsample_part STATIC occupancy.cpp part.cpp trace.cpp)
target_link_libraries(pcsample_part PUBLIC pcsample_base)

file(READ schema.sql schema_sql)
configure_file(schema.cpp.in schema.cpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS schema.sql)

add_library(pcsample_store STATIC
  compaction.cpp history.cpp merger.cpp packing.cpp profile_reader.cpp profile_writer.cpp sqlite.cpp
  trace_tables.cpp ${CMAKE_CURRENT_BINARY_DIR}/schema.cpp)
target_link_libraries(pcsample_store PUBLIC pcsample_part PRIVATE dep::sqlite dep::zstd Threads::Threads)
