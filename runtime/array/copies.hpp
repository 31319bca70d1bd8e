#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/array/array.hpp"
#include "runtime/array/host_buffer.hpp"
#include "runtime/devices/buffer.hpp"

namespace percuda::runtime {

// The places where an array's bytes are, and which of them are valid. If none is, the bytes are zeros.
// A failed move changes nothing. The array serialises the calls.
class Copies {
 public:
  explicit Copies(std::size_t bytes) : bytes_(bytes) {}

  void borrow(std::byte* elements);
  void borrow(devices::Device& device, devices::DevicePointer elements);

  void serve_as_workspace() { purpose_ = devices::Purpose::Workspace; }
  std::byte* host_address();
  void make_host_pages() { host_buffer_.make_pages(); }
  std::span<std::byte> on_host(Access access);
  devices::DevicePointer on_device(devices::Device& device, Access access);
  // Leaves the borrowed memory, if there is any, as the only valid copy.
  void bring_home();
  // Drops what was written on a device, since the bytes were zeros or valid on the host.
  void revert_to_host();
  // Copies the bytes into a new array's, on the side where they are.
  void duplicate_into(Copies& target);

  devices::Device* resident_device() const;
  bool is_lent_by_device() const { return home_ == Home::FirstDevice; }
  bool is_valid_on_host() const { return host_valid_ || all_zeros_; }
  bool has_memory_on(const devices::Device& device) const;
  bool share_memory_with(const Copies& other) const;
  std::uint64_t host_changes() const { return host_changes_; }

 private:
  enum class Home { None, Host, FirstDevice };

  struct OnDevice {
    devices::Device* device = nullptr;
    devices::DevicePointer pointer{};
    devices::DeviceBuffer buffer;  // Empty if the memory is borrowed.
    bool valid = false;
  };

  OnDevice& place_on(devices::Device& device);
  const OnDevice* valid_on_a_device() const;
  void wait_for_sharers() const;
  void invalidate_all();

  std::size_t bytes_;
  devices::Purpose purpose_ = devices::Purpose::Data;
  Home home_ = Home::None;
  bool all_zeros_ = true;  // Never written, so a device can make its copy by itself.
  std::byte* host_ = nullptr;
  HostBuffer host_buffer_;
  bool host_valid_ = false;
  std::uint64_t host_changes_ = 0;
  std::vector<OnDevice> devices_;
};

}  // namespace percuda::runtime
