#include "device/card_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <map>

#include "common/errors.hpp"

namespace warpgauge::detail {

Turn take_turn(const std::string& gpu_uuid, const std::function<void()>& on_wait) {
  thread_local std::map<std::string, Turn::weak_type> turns;
  if (Turn own = turns[gpu_uuid].lock()) return own;

  // Not $TMPDIR: CI jobs on one machine each have their own.
  const char* directory = std::getenv("WARPGAUGE_LOCK_DIR");
  const std::string path =
      fmt::format("{}/warpgauge-{}.lock", directory != nullptr ? directory : "/tmp", gpu_uuid);
  const auto failure = [&] {
    return UsageError(fmt::format("cannot lock {}: {} (WARPGAUGE_LOCK_DIR sets its directory)",
                                  path, std::strerror(errno)));
  };

  // Linux refuses O_CREAT on another user's file in /tmp, so creating and opening are apart.
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW;
  constexpr mode_t kReadableByAll = 0444;
  Descriptor lock(open(path.c_str(), kFlags | O_CREAT | O_EXCL, kReadableByAll));
  if (lock && fchmod(lock.get(), kReadableByAll) != 0) throw failure();
  if (!lock && errno == EEXIST) lock = Descriptor(open(path.c_str(), kFlags));
  if (!lock) throw failure();

  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    on_wait();
    if (flock(lock.get(), LOCK_EX) != 0) throw failure();
  }
  Turn turn = std::make_shared<const Descriptor>(std::move(lock));
  turns[gpu_uuid] = turn;
  return turn;
}

}  // namespace warpgauge::detail
