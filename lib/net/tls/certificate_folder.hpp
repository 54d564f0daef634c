// Follows tls.crt and tls.key in a folder, such as a mounted Secret that cert-manager renews.
#pragma once

#include <functional>
#include <string>

#include "base/loop.hpp"
#include "net/tls/key_pair.hpp"

namespace jobflow::net {

class CertificateFolder {
 public:
  // Calls `use` at once, and then within two seconds of each change. `use` throws std::runtime_error to refuse a pair,
  // such as one that is half written. Only the first failure to read or use a pair is thrown; later ones are logged.
  CertificateFolder(Loop& loop, std::string folder, std::function<void(const KeyPair&)> use);
  CertificateFolder(const CertificateFolder&) = delete;
  CertificateFolder& operator=(const CertificateFolder&) = delete;

 private:
  void load();
  void look_later();

  Loop& loop_;
  std::string folder_;
  std::function<void(const KeyPair&)> use_;
  KeyPair in_use_;
  std::string complaint_;
  Pending next_look_;
};

}  // namespace jobflow::net
