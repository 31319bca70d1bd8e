#include "src/support/deadline.hpp"

#include <algorithm>

namespace percuda {

double Deadline::seconds_used() {
  if (!current || !current->timeout_seconds_) return 0;
  return std::max(0.0,
                  std::chrono::duration<double>(Clock::now() - current->start_).count() - seconds_of_grace);
}

bool Deadline::has_passed() const {
  return (cancelled_ && cancelled_->load()) || (timeout_seconds_ && seconds_used() >= *timeout_seconds_);
}

Deadline::Pause::~Pause() {
  if (current) current->start_ += Clock::now() - began_;
}

}  // namespace percuda
