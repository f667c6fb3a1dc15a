#include "launch/support/sha1.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>
#include <stdexcept>

namespace warpgauge::detail {

std::string sha1(std::string_view bytes) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  if (SHA1(data, bytes.size(), digest.data()) == nullptr) {
    throw std::runtime_error("OpenSSL cannot compute SHA-1 as it is configured on this machine");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace warpgauge::detail
