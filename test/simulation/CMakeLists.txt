file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*.cpp")
add_executable(simulate ${sources})
target_include_directories(simulate PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(simulate PRIVATE jobflow_controller)
jobflow_precompile(simulate)
if(JOBFLOW_SANITIZERS)
  # Unoptimised and instrumented, a history takes far longer.
  add_test(NAME simulation COMMAND simulate --histories 300)
else()
  add_test(NAME simulation COMMAND simulate)
endif()
# It takes longest, so ctest starts it first.
set_tests_properties(simulation PROPERTIES COST 1000)
