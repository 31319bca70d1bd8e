#pragma once

// A forked child has only the thread that forked. What another thread had locked would stay locked for ever,
// and what it was changing would stay half changed. So a fork waits until no thread is in such a section.

#include <mutex>

namespace percuda::threads {

// Makes a fork in another thread wait for as long as it lives. It may be nested. Do not keep one while the
// user's code runs, be that a kernel or a callback.
class ForkDelay {
 public:
  ForkDelay() { begin(); }
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
  ~ForkDelay() { end(); }

 private:
  friend class ForkSafeMutex;

  static void begin() noexcept;
  static void end() noexcept;
};

// A mutex that a forked child always finds unlocked. What only GPU work locks needs none, since a child is
// refused the GPU before it gets there.
class ForkSafeMutex {
 public:
  void lock() {
    ForkDelay::begin();
    mutex_.lock();
  }
  bool try_lock() {
    ForkDelay::begin();
    if (mutex_.try_lock()) return true;
    ForkDelay::end();
    return false;
  }
  void unlock() {
    mutex_.unlock();
    ForkDelay::end();
  }

 private:
  std::mutex mutex_;
};

}  // namespace percuda::threads
