cmake_minimum_required(VERSION 3.22)
project(jobflow VERSION 0.3.0 DESCRIPTION "A JobFlow operator that re-plans when the spec changes" LANGUAGES CXX)

option(JOBFLOW_TESTS "Build the tests and benchmarks" ON)
option(JOBFLOW_UI "Build the web view into the plugin, which takes Node and npm" ON)
option(JOBFLOW_FUZZ "Build the libFuzzer targets, with Clang" OFF)
option(JOBFLOW_WERROR "Treat compiler warnings as errors" OFF)
set(JOBFLOW_SANITIZERS "" CACHE STRING "Value for -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env CCACHE_SLOPPINESS=pch_defines,time_macros "${CCACHE}")
endif()

# Designated initializers leave out the fields that keep their defaults.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these inside std::string and std::optional (GCC bugs 105329 and 80635).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
# Code that nothing calls would still be paged in with its neighbours.
add_compile_options(-ffunction-sections)
add_link_options(-Wl,--gc-sections)
# Optimised as a whole, the operator has a third less code to keep in memory. The other programs link quicker without.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release")
  add_compile_options(-flto -ffat-lto-objects)
  add_link_options("$<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,operator>,-flto=auto,-fno-lto>")
endif()
if(JOBFLOW_WERROR)
  add_compile_options(-Werror)
endif()
if(JOBFLOW_SANITIZERS)
  add_compile_options(-fsanitize=${JOBFLOW_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/test/ubsan-ignorelist.txt>")
  add_link_options(-fsanitize=${JOBFLOW_SANITIZERS})
endif()
if(JOBFLOW_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS url)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(RapidJSON REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

# Nearly all of a shared library is resident, however little of it is called. So those of which we call little are
# linked statically, or used as headers. OpenSSL is not, since it must follow the system's security updates.
function(jobflow_static_archives target)
  add_library(${target} INTERFACE)
  foreach(name IN LISTS ARGN)
    find_library(${name}_ARCHIVE lib${name}.a REQUIRED)
    target_link_libraries(${target} INTERFACE "${${name}_ARCHIVE}")
  endforeach()
endfunction()
jobflow_static_archives(static_yaml yaml-cpp)
jobflow_static_archives(static_time_zones absl_time absl_time_zone absl_strings absl_int128 absl_raw_logging_internal)

# The same for every target, so that all can share one precompiled header.
add_compile_definitions(RAPIDJSON_HAS_STDSTRING=1 JOBFLOW_VERSION="${PROJECT_VERSION}")
link_libraries(fmt::fmt prometheus-cpp::core spdlog::spdlog_header_only)

# Most of a file's compile time goes into these headers.
set(JOBFLOW_COMMON_HEADERS
    <algorithm> <array> <chrono> <functional> <list> <map> <memory> <optional> <set> <span> <string> <unordered_map>
    <unordered_set> <variant> <vector> <boost/smart_ptr/intrusive_ptr.hpp>
    <boost/smart_ptr/intrusive_ref_counter.hpp> <boost/unordered/unordered_flat_map.hpp> <ranges>
    <fmt/format.h> <rapidjson/document.h>)
function(jobflow_precompile target)
  if(target STREQUAL "jobflow_base")
    target_precompile_headers(${target} PRIVATE ${JOBFLOW_COMMON_HEADERS})
  else()
    target_precompile_headers(${target} REUSE_FROM jobflow_base)
  endif()
endfunction()

# With CMAKE_UNITY_BUILD, the files of a folder are compiled as one, which takes a third of the time. So no two of
# them may define the same name, even in an unnamed namespace.
function(jobflow_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(files ${target} SOURCES)
  foreach(file IN LISTS files)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(REPLACE / _ group "${folder}")
    set_source_files_properties("${file}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

include(GNUInstallDirs)
add_subdirectory(lib)
add_subdirectory(operator)
if(JOBFLOW_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

install(DIRECTORY manifests DESTINATION "${CMAKE_INSTALL_DATADIR}/jobflow")
install(FILES LICENSE TYPE DOC)

# The programs hold code of these libraries, so whatever ships them takes this folder along.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/licences")
foreach(library IN ITEMS libabsl libcli11 libfmt libspdlog libssl libutfcpp libyaml-cpp prometheus-cpp rapidjson)
  if(EXISTS /usr/share/doc/${library}-dev/copyright)
    configure_file(/usr/share/doc/${library}-dev/copyright licences/${library} COPYONLY)
  endif()
endforeach()
install(DIRECTORY "${PROJECT_BINARY_DIR}/licences" TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The jobflow authors")
set(CPACK_PACKAGE_DESCRIPTION "The operator, the kubectl plugin, and the manifests that install the operator.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
if(JOBFLOW_FUZZ)
  add_subdirectory(test/fuzz)
endif()
