# One static library for each folder. The arguments after the name are what it may use.
function(jobflow_library name)
  file(GLOB sources CONFIGURE_DEPENDS "${name}/*.cpp")
  add_library(jobflow_${name} STATIC ${sources})
  target_include_directories(jobflow_${name} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(jobflow_${name} PUBLIC ${ARGN})
endfunction()

jobflow_library(json fmt::fmt OpenSSL::Crypto yaml-cpp date::date)
target_compile_definitions(jobflow_json PUBLIC RAPIDJSON_HAS_STDSTRING=1)
jobflow_library(kube jobflow_json Boost::url OpenSSL::SSL prometheus-cpp::core spdlog::spdlog)

# Sockets stand apart, so that simulations link none.
file(GLOB net_sources CONFIGURE_DEPENDS "kube/net/*.cpp")
add_library(jobflow_net STATIC ${net_sources})
target_link_libraries(jobflow_net PUBLIC jobflow_kube Threads::Threads)

jobflow_library(api jobflow_json)
jobflow_library(jobs jobflow_api)
jobflow_library(plan jobflow_api)
jobflow_library(controller jobflow_kube jobflow_plan jobflow_jobs)
jobflow_library(admission jobflow_plan)
jobflow_library(cli jobflow_net jobflow_plan jobflow_jobs CLI11::CLI11)
target_compile_definitions(jobflow_cli PRIVATE JOBFLOW_VERSION="${PROJECT_VERSION}")
