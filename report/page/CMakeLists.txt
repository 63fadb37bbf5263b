find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)

# Makes node_modules in the current build folder. Further arguments are npm's.
function(pcsample_fetch_node_modules what)
  set(manifests ${PROJECT_SOURCE_DIR}/package.json ${PROJECT_SOURCE_DIR}/package-lock.json)
  add_custom_command(OUTPUT node_modules/.package-lock.json
    COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
    COMMAND ${NPM} ci ${ARGN} --ignore-scripts --no-audit --no-fund --loglevel=error
    DEPENDS ${manifests}
    COMMENT "Fetching ${what}"
    VERBATIM)
endfunction()

pcsample_fetch_node_modules("the HTML report's libraries" --omit=dev)

file(GLOB web_sources CONFIGURE_DEPENDS web/*)
add_custom_command(OUTPUT assets.cpp
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/web/bundle.js assets.cpp
  DEPENDS ${web_sources} ${PROJECT_SOURCE_DIR}/tsconfig.json
    ${CMAKE_CURRENT_BINARY_DIR}/node_modules/.package-lock.json
  COMMENT "Bundling the HTML report's script and styles"
  VERBATIM)

add_library(pcsample_assets OBJECT ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)

# Numbers that only the page shows.
set(views ${PROJECT_SOURCE_DIR}/analysis/views)
target_sources(pcsample_analysis PRIVATE
  ${views}/diagnosis.cpp ${views}/icicle.cpp ${views}/stream_lanes.cpp ${views}/timeline.cpp)

target_sources(pcsample_report PRIVATE
  axis.cpp code_packer.cpp figures.cpp html.cpp kernel_block.cpp markup.cpp overview.cpp packed.cpp
  page_data.cpp ranking_cards.cpp run_cards.cpp trace_cards.cpp $<TARGET_OBJECTS:pcsample_assets>)
target_link_libraries(pcsample_report PRIVATE Threads::Threads)
