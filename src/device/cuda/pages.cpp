#include "device/pages.hpp"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "device/cuda/driver.hpp"

#define CHECK_DRIVER(name, ...) check_driver(WARPGAUGE_DRIVER(name)(__VA_ARGS__), #name)

namespace warpgauge::detail {
namespace {

CUmemAllocationProp memory_of(int device) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  return properties;
}

const std::vector<int>& peers_of(int device) {
  static std::map<int, std::vector<int>> known;
  const auto [entry, is_new] = known.try_emplace(device);
  int count = 0;
  if (is_new) CHECK_DRIVER(cuDeviceGetCount, &count);
  for (int other = 0; other < count; ++other) {
    int can_reach = 0;
    if (other != device) CHECK_DRIVER(cuDeviceCanAccessPeer, &can_reach, other, device);
    if (can_reach != 0) entry->second.push_back(other);
  }
  return entry->second;
}

bool is_in_use(int device) {
  unsigned flags = 0;
  int active = 0;
  CHECK_DRIVER(cuDevicePrimaryCtxGetState, device, &flags, &active);
  return active != 0;
}

class ReservedRange : public AddressRange {
 public:
  ReservedRange(int device, std::size_t bytes) : device_(device), bytes_(bytes) {
    CHECK_DRIVER(cuMemAddressReserve, &start_, bytes, 0, 0, 0);
  }
  ReservedRange(const ReservedRange&) = delete;
  ReservedRange& operator=(const ReservedRange&) = delete;
  ~ReservedRange() override {
    // Unlike cudaFree, unmapping does not wait for the work that uses the memory.
    WARPGAUGE_DRIVER(cuCtxSynchronize)();
    if (mapped_) WARPGAUGE_DRIVER(cuMemUnmap)(start_, bytes_);
    WARPGAUGE_DRIVER(cuMemAddressFree)(start_, bytes_);
  }

  [[nodiscard]] void* start() const override {
    return reinterpret_cast<void*>(start_);  // NOLINT(performance-no-int-to-ptr)
  }

  void map(const Pages& pages) override {
    if (std::exchange(mapped_, false)) CHECK_DRIVER(cuMemUnmap, start_, bytes_);
    CHECK_DRIVER(cuMemMap, start_, bytes_, 0, pages.handle(), 0);
    mapped_ = true;
    check_driver(grant_access(device_), "cuMemSetAccess");
  }

  // A card may refuse, as one does that has too many peers. That matters only to work on that card.
  void open_to(Peers peers) override {
    for (const int peer : peers_of(device_)) {
      const bool used = is_in_use(peer);
      if (!used && peers == Peers::in_use) continue;
      const CUresult result = grant_access(peer);
      if (used) check_driver(result, "opening a buffer to another GPU; try --plain-buffers");
    }
  }

 private:
  [[nodiscard]] CUresult grant_access(int device) const {
    const CUmemAccessDesc access{memory_of(device).location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return WARPGAUGE_DRIVER(cuMemSetAccess)(start_, bytes_, &access, 1);
  }

  int device_;
  std::size_t bytes_;
  CUdeviceptr start_ = 0;
  bool mapped_ = false;
};

}  // namespace

std::size_t page_bytes(int device) {
  int supported = 0;
  CHECK_DRIVER(cuDeviceGetAttribute, &supported,
               CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, device);
  if (supported == 0) return 0;
  const CUmemAllocationProp properties = memory_of(device);
  std::size_t bytes = 0;
  CHECK_DRIVER(cuMemGetAllocationGranularity, &bytes, &properties,
               CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
  return bytes;
}

bool can_move_pages() {
  return true;
}

Pages::Pages(int device, std::size_t bytes) : bytes_(bytes) {
  if (bytes == 0) return;
  const CUmemAllocationProp properties = memory_of(device);
  CUmemGenericAllocationHandle handle = 0;
  const CUresult result = WARPGAUGE_DRIVER(cuMemCreate)(&handle, bytes, &properties, 0);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return;
  check_driver(result, "cuMemCreate");
  handle_.reset(new std::uint64_t(handle));
}

// Releasing fails only once the context is lost, and the fault that lost it is reported already.
void Pages::Release::operator()(const std::uint64_t* handle) const {
  WARPGAUGE_DRIVER(cuMemRelease)(*handle);
  delete handle;
}

std::shared_ptr<void> take_room_of_globals(std::size_t bytes) {
  const std::string ptx =
      ".version 7.0\n.target sm_50\n.address_size 64\n.visible .global .b8 room[" +
      std::to_string(bytes) + "];\n";
  CUmodule module = nullptr;
  // A machine may have switched the compiler of PTX off.
  if (WARPGAUGE_DRIVER(cuModuleLoadData)(&module, ptx.c_str()) != CUDA_SUCCESS) return nullptr;
  std::shared_ptr<void> owner(module, WARPGAUGE_DRIVER(cuModuleUnload));
  CUdeviceptr address = 0;
  CHECK_DRIVER(cuModuleGetGlobal_v2, &address, nullptr, module, "room");
  return owner;
}

std::unique_ptr<AddressRange> reserve_addresses(int device, std::size_t bytes) {
  return std::make_unique<ReservedRange>(device, bytes);
}

}  // namespace warpgauge::detail
