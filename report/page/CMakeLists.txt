# The page's libraries are fetched into the build folder, and without the linters.
find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)
set(manifests ${PROJECT_SOURCE_DIR}/package.json ${PROJECT_SOURCE_DIR}/package-lock.json)
add_custom_command(OUTPUT node_modules/.package-lock.json
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  DEPENDS ${manifests}
  COMMENT "Fetching the HTML report's libraries"
  VERBATIM)

file(GLOB web_sources CONFIGURE_DEPENDS web/*)
add_custom_command(OUTPUT assets.cpp
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/web/bundle.js assets.cpp
  DEPENDS ${web_sources} ${PROJECT_SOURCE_DIR}/tsconfig.json
    ${CMAKE_CURRENT_BINARY_DIR}/node_modules/.package-lock.json
  COMMENT "Bundling the HTML report's script and styles"
  VERBATIM)

add_library(pcsample_assets OBJECT ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)

target_sources(pcsample_report PRIVATE
  html.cpp markup.cpp overview.cpp page_data.cpp $<TARGET_OBJECTS:pcsample_assets>)
target_link_libraries(pcsample_report PRIVATE dep::zlib)
