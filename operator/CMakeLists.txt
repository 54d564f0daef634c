add_executable(operator flags.cpp main.cpp monitoring.cpp replica.cpp webhook_server.cpp)
target_link_libraries(operator PRIVATE jobflow_admission jobflow_controller)
target_compile_definitions(operator PRIVATE JOBFLOW_VERSION="${PROJECT_VERSION}")
install(TARGETS operator)

add_executable(kubectl-jobflow kubectl_jobflow.cpp)
target_link_libraries(kubectl-jobflow PRIVATE jobflow_cli)
install(TARGETS kubectl-jobflow)
set(completer "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kubectl_complete-jobflow")
add_custom_command(TARGET kubectl-jobflow POST_BUILD COMMAND "${CMAKE_COMMAND}" -E create_symlink kubectl-jobflow "${completer}")
install(FILES "${completer}" TYPE BIN)
# The plugin's archive has its libraries beside it. Unlike a RUNPATH, an RPATH also finds those that they load.
target_link_options(kubectl-jobflow PRIVATE -Wl,--disable-new-dtags)
set_target_properties(kubectl-jobflow PROPERTIES BUILD_RPATH "$ORIGIN/lib")
