#include "net/tls/certificate_folder.hpp"

#include <stdexcept>
#include <utility>

#include "base/log.hpp"
#include "base/system.hpp"

namespace jobflow::net {

CertificateFolder::CertificateFolder(Loop& loop, std::string folder, std::function<void(const KeyPair&)> use)
    : loop_(loop), folder_(std::move(folder)), use_(std::move(use)) {
  load();
  look_later();
}

void CertificateFolder::load() {
  KeyPair pair{read_file(folder_ + "/tls.crt"), read_file(folder_ + "/tls.key")};
  if (pair == in_use_ && !pair.empty()) return;
  try {
    use_(pair);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(folder_ + ": " + error.what());
  }
  in_use_ = std::move(pair);
  log::info("serving the certificate in {}", folder_);
}

// The kubelet swaps a symbolic link, which a watch on the files would miss.
void CertificateFolder::look_later() {
  next_look_ = loop_.after(std::chrono::seconds(2), [this] {
    try {
      load();
      complaint_.clear();
    } catch (const std::runtime_error& error) {
      if (std::exchange(complaint_, error.what()) != error.what())
        log::warning("keeping the old certificate: {}", complaint_);
    }
    look_later();
  });
}

}  // namespace jobflow::net
