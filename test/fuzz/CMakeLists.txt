function(jobflow_fuzzer name)
  add_executable(fuzz_${name} ${name}_fuzzer.cpp json_mutator.cpp)
  target_include_directories(fuzz_${name} PRIVATE "${PROJECT_SOURCE_DIR}/test")
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

jobflow_fuzzer(flow jobflow_store)
jobflow_fuzzer(review jobflow_admission)
