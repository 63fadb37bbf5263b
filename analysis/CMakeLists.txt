add_library(pcsample_analysis STATIC
  analysis.cpp charging.cpp chooser.cpp confidence.cpp cost.cpp evidence.cpp grouping.cpp health.cpp
  incidents.cpp issuing.cpp overhead.cpp paired_runs.cpp selection.cpp stalls.cpp trace_notices.cpp
  trace_summary.cpp workers.cpp)
target_link_libraries(pcsample_analysis
  PUBLIC pcsample_base PRIVATE pcsample_store pcsample_symbolizer Threads::Threads)

add_subdirectory(causes)
add_subdirectory(diff)
