pcsample_test(page_test
  SOURCES page_test.cpp
  LIBRARIES pcsample_report nlohmann_json::nlohmann_json
  PROPERTIES TIMEOUT 120)
