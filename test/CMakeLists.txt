find_package(Catch2 2 REQUIRED)

add_library(test_main STATIC unit/main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2)
target_compile_options(test_main PRIVATE -O0)
target_include_directories(test_main PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(test_main PUBLIC JOBFLOW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One program for each folder of unit/. Test code builds much faster unoptimised, and spends its time in lib/.
function(jobflow_unit_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "unit/${name}/*.cpp")
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_main jobflow_${name} ${ARGN})
  if(name STREQUAL "base")
    target_precompile_headers(test_base PRIVATE ${JOBFLOW_COMMON_HEADERS} <catch2/catch.hpp>)
  else()
    target_precompile_headers(test_${name} REUSE_FROM test_base)
  endif()
  target_compile_options(test_${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

jobflow_unit_test(base)
jobflow_unit_test(json)
jobflow_unit_test(net jobflow_kube)
jobflow_unit_test(kube)
jobflow_unit_test(model)
jobflow_unit_test(plan jobflow_store)
jobflow_unit_test(validate)
jobflow_unit_test(store jobflow_plan)
jobflow_unit_test(jobs)
jobflow_unit_test(admission)
jobflow_unit_test(cli)
add_subdirectory(simulation)

add_executable(benchmark_planner benchmark/planner_benchmark.cpp)
target_link_libraries(benchmark_planner PRIVATE jobflow_plan jobflow_store)

# Only `make fuzz` links these. They are compiled here so that they are linted and keep up with lib/.
add_library(fuzz_sources OBJECT fuzz/flow_fuzzer.cpp fuzz/json_mutator.cpp fuzz/reference_fuzzer.cpp
            fuzz/review_fuzzer.cpp)
target_include_directories(fuzz_sources PRIVATE .)
target_link_libraries(fuzz_sources PRIVATE jobflow_json)
target_compile_options(fuzz_sources PRIVATE -O0)
