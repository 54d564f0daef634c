add_executable(operator flags.cpp main.cpp monitoring.cpp replica.cpp webhook_server.cpp)
target_link_libraries(operator PRIVATE jobflow_admission jobflow_controller)
# Both shrink the tables that the loader reads, and that then stay resident. The first would hide a sanitizer's malloc.
if(NOT JOBFLOW_SANITIZERS)
  target_link_options(operator PRIVATE -Wl,--exclude-libs,ALL -Wl,-z,pack-relative-relocs)
endif()
jobflow_unite_folders(operator)
install(TARGETS operator)

# The helper runs in users' images, so it is static and takes nothing from the other libraries. No sanitizer works in a
# static program: the unit tests run the same sources under them.
get_target_property(helper_sources jobflow_helper SOURCES)
add_executable(jobflow-helper jobflow_helper.cpp ${helper_sources})
set_target_properties(jobflow-helper PROPERTIES LINK_LIBRARIES "")
jobflow_unite_folders(jobflow-helper)
target_include_directories(jobflow-helper PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_compile_options(jobflow-helper PRIVATE -Os -fno-lto -fno-sanitize=all)
target_link_options(jobflow-helper PRIVATE -static -s -fno-sanitize=all)

add_executable(kubectl-jobflow kubectl_jobflow.cpp)
target_link_libraries(kubectl-jobflow PRIVATE jobflow_cli)
install(TARGETS kubectl-jobflow)
set(completer "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kubectl_complete-jobflow")
add_custom_command(TARGET kubectl-jobflow POST_BUILD COMMAND "${CMAKE_COMMAND}" -E create_symlink kubectl-jobflow "${completer}")
install(FILES "${completer}" TYPE BIN)
# The plugin's archive has its libraries beside it. Unlike a RUNPATH, an RPATH also finds those that they load.
target_link_options(kubectl-jobflow PRIVATE -Wl,--disable-new-dtags)
set_target_properties(kubectl-jobflow PROPERTIES BUILD_RPATH "$ORIGIN/lib")
