install(FILES pcsample.bash DESTINATION share/bash-completion/completions RENAME pcsample)

# The man page is made from the program as it is installed, so it is never stale, and installing
# needs no other target to have been built.
find_program(AWK awk REQUIRED)
install(CODE "
  set(program [[$<TARGET_FILE:pcsample>]])
  set(awk [[${AWK}]])
  set(help_dir [[${CMAKE_CURRENT_SOURCE_DIR}]])")
install(SCRIPT install_manual.cmake)
