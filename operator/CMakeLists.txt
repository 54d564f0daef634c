add_executable(kubectl-jobflow kubectl_jobflow.cpp)
target_link_libraries(kubectl-jobflow PRIVATE jobflow_cli)
install(TARGETS kubectl-jobflow)
