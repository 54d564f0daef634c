# Bundles the page, for cli/ui/page.cpp to take in. Only the plugin depends on it.
set(page_source "${CMAKE_CURRENT_LIST_DIR}")
set(page_folder "${CMAKE_CURRENT_BINARY_DIR}/page")
set(page_files "${page_folder}/index.html" "${page_folder}/app.js" "${page_folder}/app.css")
set(packages "${page_source}/node_modules/.package-lock.json")
set(page_licences "${PROJECT_BINARY_DIR}/licences/web-view")
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS "${page_source}/src/*")

add_custom_command(
  OUTPUT "${packages}"
  COMMAND npm ci --loglevel=error
  DEPENDS "${page_source}/package-lock.json"
  WORKING_DIRECTORY "${page_source}"
  COMMENT "Installing the page's packages (-DJOBFLOW_UI=OFF builds without them)")
add_custom_command(
  OUTPUT ${page_files}
  COMMAND npm run --silent build -- "--outdir=${page_folder}"
  DEPENDS "${packages}" "${page_source}/package.json" ${page_sources}
  WORKING_DIRECTORY "${page_source}"
  COMMENT "Bundling the page"
  VERBATIM)
add_custom_command(
  OUTPUT "${page_licences}"
  COMMAND "${page_source}/print-licences.sh" > "${page_licences}"
  DEPENDS "${packages}" "${page_source}/print-licences.sh"
  COMMENT "Collecting the licences of the page's packages"
  VERBATIM)
set_source_files_properties(cli/ui/page.cpp PROPERTIES OBJECT_DEPENDS "${page_files};${page_licences}"
                            COMPILE_DEFINITIONS JOBFLOW_PAGE_FOLDER="${page_folder}")
