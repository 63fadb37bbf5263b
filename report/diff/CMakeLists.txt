file(READ style.css diff_style)
configure_file(style.cpp.in style.cpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS style.css)

target_sources(pcsample_report PRIVATE
  html.cpp json.cpp terminal.cpp words.cpp ${CMAKE_CURRENT_BINARY_DIR}/style.cpp)
