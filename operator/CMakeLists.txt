add_executable(operator flags.cpp main.cpp monitoring.cpp replica.cpp webhook_server.cpp)
target_link_libraries(operator PRIVATE jobflow_admission jobflow_controller)
target_compile_definitions(operator PRIVATE JOBFLOW_VERSION="${PROJECT_VERSION}")
install(TARGETS operator)

add_executable(kubectl-jobflow kubectl_jobflow.cpp)
target_link_libraries(kubectl-jobflow PRIVATE jobflow_cli)
install(TARGETS kubectl-jobflow)
