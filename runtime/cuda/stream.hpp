#pragma once

#include "runtime/cuda/api.hpp"

namespace percuda::cuda {

// Both throw Code::Device if something on the stream has failed.
void synchronize(const Device& device, Stream stream);
bool is_idle(const Device& device, Stream stream);

// A point in a stream's work.
class Event {
 public:
  explicit Event(const Device& device);
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event();

  const Device& device() const { return device_; }
  void record(Stream stream);
  // Returns at once if it was never recorded.
  void wait() const;
  bool has_passed() const;
  // By the GPU's clock. Waits for this event.
  double seconds_since(const Event& earlier) const;

 private:
  const Device& device_;
  api::Event handle_{};
};

// Times, by the GPU's clock, the work that is put on a stream from now until `stop`.
class Stopwatch {
 public:
  Stopwatch(const Device& device, Stream stream) : stream_(stream), start_(device), end_(device) {
    start_.record(stream);
  }

  void stop() { end_.record(stream_); }
  // Waits for that work.
  double seconds() const { return end_.seconds_since(start_); }

 private:
  Stream stream_;
  Event start_;
  Event end_;
};

}  // namespace percuda::cuda
