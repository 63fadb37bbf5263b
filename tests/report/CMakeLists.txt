pcsample_test(report_test
  SOURCES report_test.cpp
  LIBRARIES pcsample_report nlohmann_json::nlohmann_json
  PROPERTIES TIMEOUT 120)
