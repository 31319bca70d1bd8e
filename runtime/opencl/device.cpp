#include "runtime/opencl/device.hpp"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <functional>
#include <thread>

#include "src/support/deadline.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::opencl {
namespace {

constexpr std::string_view waiting = "wait for the OpenCL device";

bool has_ended(cl_event event) {
  if (!event) return true;
  const auto status =
      answer_to<cl_int>(std::bind_front(cl().event_info, event, CL_EVENT_COMMAND_EXECUTION_STATUS));
  check(std::min(status, CL_SUCCESS), waiting);
  return status == CL_COMPLETE;
}

// Callers spin, and must leave a processor's cores to its kernels.
bool unless_busy(const Device& device, bool is_done) {
  if (!is_done && device.properties().is_processor)
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  return is_done;
}

class Marker final : public devices::Event {
 public:
  explicit Marker(const Device& device) : device_(device) {}

  const Device& device() const override { return device_; }

  void record(Stream /*stream*/) override {
    cl_event event = nullptr;
    check(cl().mark(device_.queue(), 0, nullptr, &event), waiting);
    event_.reset(event);
    check(cl().flush(device_.queue()), waiting);
  }

  void wait() const override {
    if (cl_event event = event_.get()) check(cl().wait(1, &event), waiting);
  }

  bool has_passed() const override { return unless_busy(device_, has_ended(event_.get())); }

  double seconds_since(const devices::Event& earlier) const override {
    wait();
    return static_cast<double>(nanoseconds() - static_cast<const Marker&>(earlier).nanoseconds()) * 1e-9;
  }

 private:
  cl_long nanoseconds() const {
    return answer_to<cl_long>(std::bind_front(cl().event_time, event_.get(), CL_PROFILING_COMMAND_END));
  }

  const Device& device_;
  Owned<cl_event, &Library::release_event> event_;
};

}  // namespace

devices::Device& open_device(int ordinal) {
  const std::span<const Listed> listed = listed_devices();
  if (ordinal < 0 || ordinal >= std::ssize(listed)) {
    fail(Code::Unavailable,
         fmt::format("there is no OpenCL device {}: this machine has {}, numbered from 0", ordinal,
                     listed.size()),
         "`percudac devices` lists them");
  }
  static std::mutex opening;
  static auto& open = *new std::map<int, Device>;
  const std::scoped_lock lock(opening);
  return open.try_emplace(ordinal, ordinal, listed[ordinal]).first->second;
}

Device::Device(int ordinal, const Listed& listed)
    : devices::Device(ordinal, listed.description.properties), listed_(listed) {
  const Deadline::Pause pause;
  const SignalsKept signals;
  const std::array<cl_context_properties, 3> on_platform{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(listed.platform), 0};
  cl_int status = CL_SUCCESS;
  context_ = cl().create_context(on_platform.data(), 1, &listed.id, nullptr, nullptr, &status);
  check(status, "make an OpenCL context");
  queue_ = cl().create_queue(context_, listed.id, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "make an OpenCL queue");
}

void Device::note_launch(cl_event end) const {
  check(cl().flush(queue_), "launch the kernel");
  const std::scoped_lock lock(mutex_);
  last_launch_.reset(end);
}

void Device::synchronize(Stream /*stream*/) const { check(cl().finish(queue_), waiting); }

bool Device::is_idle(Stream /*stream*/) const {
  refuse_after_fork();
  std::unique_lock lock(mutex_);
  const bool is_done = has_ended(last_launch_.get());
  lock.unlock();
  return unless_busy(*this, is_done);
}

std::unique_ptr<devices::Event> Device::make_event() const { return std::make_unique<Marker>(*this); }

}  // namespace percuda::opencl
