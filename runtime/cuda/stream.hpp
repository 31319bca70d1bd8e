#pragma once

#include "runtime/cuda/device.hpp"

namespace percuda::cuda {

class Event final : public devices::Event {
 public:
  explicit Event(const Device& device);
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() override;

  const Device& device() const override { return device_; }
  void record(Stream stream) override;
  void wait() const override;
  bool has_passed() const override;
  double seconds_since(const devices::Event& earlier) const override;

 private:
  const Device& device_;
  api::Event handle_{};
};

}  // namespace percuda::cuda
