pcsample_test(page_test SOURCES page_test.cpp views_test.cpp LIBRARIES pcsample_report pcsample_store)
target_compile_definitions(page_test PRIVATE PCSAMPLE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")

# The browser tests, and the benchmark that starts Chromium as they do, are compiled to beside
# their own copy of Playwright.
pcsample_fetch_node_modules("the browser tests' libraries")
set(browser_tests navigation_test numbers_test odd_profiles_test)
set(programs ${browser_tests} page_bench)
list(TRANSFORM programs APPEND .js)
list(TRANSFORM browser_tests REPLACE ".+" ${CMAKE_CURRENT_SOURCE_DIR}/\\0.ts OUTPUT_VARIABLE entries)
list(APPEND entries ${PROJECT_SOURCE_DIR}/bench/page/page_bench.ts)
add_custom_command(OUTPUT ${programs}
  COMMAND node_modules/.bin/esbuild ${entries} --bundle --packages=external --platform=node
    --format=esm --entry-names=[name] --outdir=. --sourcemap --log-level=warning
  DEPENDS ${entries} chromium.ts harness.ts
    ${CMAKE_CURRENT_BINARY_DIR}/node_modules/.package-lock.json
  COMMENT "Compiling the browser tests"
  VERBATIM)
add_custom_target(browser_tests ALL DEPENDS ${programs})
add_dependencies(browser_tests pcsample)

foreach(name IN LISTS browser_tests)
  add_test(NAME Browser.${name} COMMAND ${NODE} --enable-source-maps ${name}.js)
  set_tests_properties(Browser.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "PCSAMPLE=$<TARGET_FILE:pcsample>;FIXTURES=${PROJECT_SOURCE_DIR}/tests/fixtures")
endforeach()
