target_sources(pcsample_analysis PRIVATE
  change.cpp diff.cpp gate.cpp kernel_match.cpp line_match.cpp pairing.cpp remarks.cpp)
