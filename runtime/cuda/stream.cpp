#include "runtime/cuda/stream.hpp"

namespace percuda::cuda {
namespace {

bool is_ready(api::Result result) {
  if (result == api::Result::NotReady) return false;
  check(result, "wait for the GPU");
  return true;
}

}  // namespace

void Device::synchronize(Stream stream) const {
  check(ContextScope(*this)->stream_wait(stream), "wait for the GPU");
}

bool Device::is_idle(Stream stream) const { return is_ready(ContextScope(*this)->stream_query(stream)); }

std::unique_ptr<devices::Event> Device::make_event() const { return std::make_unique<Event>(*this); }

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

double Event::seconds_since(const devices::Event& earlier) const {
  wait();
  float milliseconds = 0;
  check(ContextScope(device_)->event_elapsed(&milliseconds, static_cast<const Event&>(earlier).handle_,
                                             handle_),
        "time the GPU");
  return milliseconds / 1000.0;
}

}  // namespace percuda::cuda
