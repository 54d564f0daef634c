#include "helper/transfer/bucket.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <limits>
#include <map>
#include <set>

#include "helper/system/file.hpp"
#include "helper/system/process.hpp"
#include "helper/transfer/claim.hpp"
#include "helper/transfer/tree.hpp"

namespace jobflow::helper {
namespace {

namespace fs = std::filesystem;

// rclone's exit codes for a folder and for a file that it does not find.
constexpr int folder_not_found = 3;
constexpr int file_not_found = 4;
constexpr int killed_by_signal = 128;

// Each gives way to a variable of the store's Secret.
void set_defaults(const std::string& endpoint) {
  const auto set = [](const char* name, const std::string& value) { setenv(name, value.c_str(), 0); };
  set("RCLONE_CONFIG", "/dev/null");
  for (const char* name :
       {"RCLONE_S3_ENV_AUTH", "RCLONE_GCS_ENV_AUTH", "RCLONE_AZUREBLOB_ENV_AUTH", "RCLONE_S3_NO_CHECK_BUCKET"})
    set(name, "true");
  set("RCLONE_S3_PROVIDER", endpoint.empty() ? "AWS" : "Other");
  if (!endpoint.empty()) set("RCLONE_S3_ENDPOINT", endpoint);
  set("RCLONE_TRANSFERS", "8");
  // Without these, rclone or the server alters some names, and keeps only one of two files whose names look alike.
  set("RCLONE_NO_UNICODE_NORMALIZATION", "true");
  set("RCLONE_LOCAL_ENCODING", "Raw");
  set("RCLONE_S3_ENCODING", "Slash,BackSlash,Del,Ctl,InvalidUtf8,Dot");
}

// s3://bucket/path is :s3:bucket/path to rclone, which then needs no configuration file.
std::string remote(const std::string& url, std::string_view name = {}) {
  const std::size_t end = url.find("://");
  const std::string scheme = url.substr(0, end);
  return ":" + (scheme == "gs" ? "gcs" : scheme) + ":" + url.substr(end + 3) + (name.empty() ? "" : "/") +
         std::string(name);
}

// It is no failure if what it was to read or delete does not exist.
void rclone(std::vector<std::string> words, std::string_view reason, const std::string& task) {
  constexpr std::size_t kept_bytes = 2000;
  words.insert(words.begin(), "rclone");
  std::string complaint;
  const int code = run_process(words, {STDERR_FILENO, [&](std::string_view text) {
                                         write_all(STDERR_FILENO, text);
                                         complaint += text;
                                         complaint.erase(0, complaint.size() - std::min(complaint.size(), kept_bytes));
                                       }});
  if (code == 0) return;
  // A pod that is stopped, or runs out of memory, says nothing about the bucket.
  if (code > killed_by_signal) _exit(code);
  if ((code == folder_not_found || code == file_not_found) && reason != reason::not_writable) return;
  complaint.erase(complaint.find_last_not_of('\n') + 1);
  throw StepProblem(reason, "Cannot " + task + ": " + complaint.substr(complaint.rfind('\n') + 1));
}

// Returns false if the mark is cut short.
bool read_mark(const fs::path& mark, std::vector<Entry>& entries) {
  const std::string list = File(mark, O_RDONLY).read(std::numeric_limits<std::size_t>::max());
  std::string_view rest = list;
  while (std::optional<Entry> entry = take_entry(rest)) {
    if (entry->kind == Entry::Kind::End) return true;
    entries.push_back(std::move(*entry));
  }
  return false;
}

// A pod that was killed while it uploaded has left files, but no mark.
void remove_unlisted(const fs::path& files, const std::vector<Entry>& entries) {
  std::set<std::string_view> listed_files;
  std::set<std::string_view> listed_folders;
  for (const Entry& entry : entries) {
    if (entry.kind != Entry::Kind::Link) (entry.has_content() ? listed_files : listed_folders).insert(entry.path);
  }
  for (const Entry& found : list_tree(files)) {
    if (!(found.has_content() ? listed_files : listed_folders).contains(found.path)) fs::remove_all(files / found.path);
  }
}

// Returns false if a file that is listed is not there.
bool restore_listed(const fs::path& files, const std::vector<Entry>& entries, bool sole_pod) {
  for (const Entry& entry : entries) {
    if (entry.has_content()) {
      std::error_code absent;
      const std::uintmax_t size = fs::file_size(path_inside(files, entry), absent);
      // Where several pods wrote a file of one name, any of them may have been last.
      if (absent || (sole_pod && size != entry.size)) return false;
    }
    restore_entry(files, entry);
  }
  return true;
}

// Checks what was downloaded against its marks, and moves it to where the step finds it.
void accept_input(const Transfer& input, const fs::path& download) {
  fs::create_directories(download / files_name);
  std::vector<Entry> entries;
  bool has_mark = false;
  for (const fs::directory_entry& found : fs::directory_iterator(download)) {
    const std::string name = found.path().filename();
    if (!name.starts_with(mark_name)) continue;
    if (!read_mark(found.path(), entries)) throw lost_input(input);
    has_mark = true;
  }
  if (!has_mark) throw lost_input(input);
  remove_unlisted(download / files_name, entries);
  if (!restore_listed(download / files_name, entries, fs::exists(download / mark_name))) throw lost_input(input);
  fs::remove_all(input.folder);
  fs::create_directories(fs::path(input.folder).parent_path());
  fs::rename(download / files_name, input.folder);
}

// A place is the folder of a flow, then that of an attempt, and then the artifact's name.
std::string flow_folder_of(const std::string& place) {
  return place.substr(0, place.rfind('/', place.rfind('/') - 1));
}

// The inputs lie in one flow's folder. rclone is slow to start, so one run of it fetches them all.
void fetch_inputs(const std::vector<Transfer>& inputs, const fs::path& scratch) {
  const std::string& first = inputs.front().place;
  const std::string source = inputs.size() == 1 ? first : flow_folder_of(first);
  const std::string staging = scratch / "download";
  fs::remove_all(staging);
  std::vector<std::string> words = {"copy", remote(source), staging};
  if (inputs.size() > 1) {
    std::string patterns;
    for (const Transfer& input : inputs) patterns += input.place.substr(source.size()) + "/**\n";
    words.emplace_back("--include-from");
    write_file(words.emplace_back(scratch / "wanted"), patterns);
  }
  // What it does not find has no mark, and so counts as lost.
  rclone(std::move(words), reason::transfer_failed, "download " + source);
  for (const Transfer& input : inputs) accept_input(input, staging + input.place.substr(source.size()));
}

void upload_artifact(const Instructions& instructions, const Transfer& artifact) {
  std::string list;
  for (const Entry& entry : list_tree(artifact.folder)) list += encode_entry(entry);
  const std::string mark = fs::path(instructions.signal_folder) / mark_name;
  write_file(mark, list + encode_entry({}));

  const std::string task = "upload " + artifact.place;
  // `sync` also removes what a pod that this one replaces has uploaded.
  rclone({instructions.sole_pod ? "sync" : "copy", "--skip-links", artifact.folder, remote(artifact.place, files_name)},
         reason::not_writable, task);
  const std::string name = std::string(mark_name) + (instructions.sole_pod ? "" : "-" + random_word());
  rclone({"copyto", mark, remote(artifact.place, name)}, reason::not_writable, task);
}

}  // namespace

void fetch_from_bucket(const Instructions& instructions) {
  set_defaults(instructions.endpoint);
  // With its usual ten, rclone takes minutes to say that a bucket is down. No work is lost yet, unlike in an upload.
  setenv("RCLONE_LOW_LEVEL_RETRIES", "4", 0);
  if (!instructions.artifacts.empty()) {
    const std::string& place = instructions.artifacts.front().place;
    rclone({"touch", remote(place, "started")}, reason::not_writable, "write to " + place);
  }
  // An artifact that the step has at two paths is in two batches.
  std::map<std::string, int> uses;
  std::map<std::pair<std::string, int>, std::vector<Transfer>> batches;
  for (const Transfer& input : instructions.inputs)
    batches[{flow_folder_of(input.place), uses[input.place]++}].push_back(input);
  for (const auto& batch : batches) fetch_inputs(batch.second, instructions.signal_folder);
}

void upload_to_bucket(const Instructions& instructions) {
  set_defaults(instructions.endpoint);
  for (const Transfer& artifact : instructions.artifacts) upload_artifact(instructions, artifact);
}

void delete_from_bucket(const Instructions& instructions, const std::string& url) {
  set_defaults(instructions.endpoint);
  rclone({"purge", remote(url)}, reason::transfer_failed, "delete " + url);
}

}  // namespace jobflow::helper
