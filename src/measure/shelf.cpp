// An item is its label, its name and its bytes. A label of zeros, or none, ends the shelf.

#include "measure/shelf.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace warpgauge::detail {

std::string own_shelf() {
  static const Descriptor file(memfd_create("warpgauge-shelf", MFD_CLOEXEC));
  return fmt::format("/proc/{}/fd/{}", getpid(), file.get());
}

Shelf::Shelf(const std::string& path) : file_(open(path.c_str(), O_RDWR | O_CLOEXEC)) {}

std::optional<Shelf::Pieces> Shelf::find(const std::string& name, std::size_t bytes) const {
  const Place place = look_for(name, bytes);
  if (!place.holds_item) return std::nullopt;
  const std::size_t start = place.offset + sizeof(Label) + name.size();
  return [this, start](void* piece, std::size_t offset, std::size_t count) {
    if (!read(piece, count, start + offset))
      throw std::runtime_error("cannot read what an earlier process left");
  };
}

void Shelf::add(const std::string& name, std::size_t bytes, const Pieces& item) const {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 20;
  const Place place = look_for(name, bytes);
  const std::size_t start = place.offset + sizeof(Label) + name.size();
  if (place.holds_item || start + bytes > kMostBytes) return;
  // A process that was killed here may have left a part of an item, and no label.
  if (ftruncate(file_.get(), static_cast<off_t>(place.offset)) != 0) return;
  std::vector<char> piece(kPieceBytes);
  for (std::size_t done = 0; done < bytes; done += kPieceBytes) {
    const std::size_t count = std::min(kPieceBytes, bytes - done);
    item(piece.data(), done, count);
    if (!write(piece.data(), count, start + done)) return;
  }
  const Label label{name.size(), bytes};
  if (write(name.data(), name.size(), place.offset + sizeof(Label)))
    static_cast<void>(write(&label, sizeof(label), place.offset));
}

Shelf::Place Shelf::look_for(const std::string& name, std::size_t bytes) const {
  std::size_t offset = 0;
  std::string found(name.size(), '\0');
  for (Label label{}; read(&label, sizeof(label), offset) && label.name_bytes != 0;
       offset += sizeof(label) + label.name_bytes + label.item_bytes) {
    if (label.name_bytes == name.size() && label.item_bytes == bytes &&
        read(found.data(), found.size(), offset + sizeof(label)) && found == name) {
      return {offset, true};
    }
  }
  return {offset, false};
}

bool Shelf::read(void* to, std::size_t bytes, std::size_t offset) const {
  return pread(file_.get(), to, bytes, static_cast<off_t>(offset)) == static_cast<ssize_t>(bytes);
}

bool Shelf::write(const void* from, std::size_t bytes, std::size_t offset) const {
  return pwrite(file_.get(), from, bytes, static_cast<off_t>(offset)) ==
         static_cast<ssize_t>(bytes);
}

}  // namespace warpgauge::detail
