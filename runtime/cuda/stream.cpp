#include "runtime/cuda/stream.hpp"

#include "runtime/cuda/device.hpp"

namespace percuda::cuda {
namespace {

bool is_ready(api::Result result) {
  if (result == api::Result::NotReady) return false;
  check(result, "wait for the GPU");
  return true;
}

}  // namespace

void synchronize(const Device& device, Stream stream) {
  check(ContextScope(device)->stream_wait(stream), "wait for the GPU");
}

bool is_idle(const Device& device, Stream stream) {
  return is_ready(ContextScope(device)->stream_query(stream));
}

Event::Event(const Device& device) : device_(device) {
  check(ContextScope(device)->event_create(&handle_, 0), "make a CUDA event");
}

Event::~Event() {
  release_in_context(device_, [&](const ContextScope& in) { in->event_destroy(handle_); });
}

void Event::record(Stream stream) {
  check(ContextScope(device_)->event_record(handle_, stream), "record a CUDA event");
}

void Event::wait() const { check(ContextScope(device_)->event_wait(handle_), "wait for the GPU"); }

bool Event::has_passed() const { return is_ready(ContextScope(device_)->event_query(handle_)); }

double Event::seconds_since(const Event& earlier) const {
  wait();
  float milliseconds = 0;
  check(ContextScope(device_)->event_elapsed(&milliseconds, earlier.handle_, handle_), "time the GPU");
  return milliseconds / 1000.0;
}

}  // namespace percuda::cuda
