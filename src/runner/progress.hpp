#pragma once

#include <string>

#include "common/stopwatch.hpp"

namespace warpgauge::detail {

/// On standard error. A terminal gets one line that changes; a log gets a line every few seconds.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// `milestone` lines always reach a log.
  void show(const std::string& status, bool milestone);
  /// A line that stays.
  void note(const std::string& text);

 private:
  void erase() const;

  bool terminal_;
  Stopwatch since_line_;
};

}  // namespace warpgauge::detail
