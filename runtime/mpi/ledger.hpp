#pragma once

#include <map>

#include "runtime/mpi/messages.hpp"

namespace percuda::mpi {

// The leader's account of the read-only arrays that servers keep. They go by their contents, since a Perl
// array is packed anew for each launch, and borrowed memory may change unseen.
class Ledger {
 public:
  static constexpr std::size_t default_limit = std::size_t{1} << 30;

  // The limit is on what is kept besides the arrays of the latest order.
  explicit Ledger(std::size_t limit_bytes = default_limit) : limit_bytes_(limit_bytes) {}

  Parcel parcel_for(runtime::Array& array, bool is_written) const;
  // Notes that the order is being given. Fills in what it has servers forget: that which was used least
  // recently.
  void enter(Order& order);

 private:
  struct Entry {
    std::size_t bytes;
    std::uint64_t last_order;
  };

  std::size_t limit_bytes_;
  std::map<Digest, Entry> kept_;
  std::uint64_t orders_ = 0;
};

std::size_t bytes_in(const Parcel& parcel);

}  // namespace percuda::mpi
