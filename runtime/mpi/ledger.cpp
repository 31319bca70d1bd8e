#include "runtime/mpi/ledger.hpp"

#include <algorithm>

#include "runtime/cache/cache.hpp"
#include "runtime/mpi/archive.hpp"

namespace percuda::mpi {
namespace {

bool are_all_zeros(std::string_view bytes) {
  return bytes.empty() || (bytes[0] == '\0' && bytes.starts_with(bytes.substr(1)));
}

}  // namespace

std::size_t bytes_in(const Parcel& parcel) {
  return runtime::product_of(parcel.shape) * info(parcel.storage).bytes;
}

Parcel Ledger::parcel_for(runtime::Array& array, bool is_written) const {
  const std::string_view bytes = text_of(array.on_host(runtime::Access::Read));
  Parcel parcel{array.storage(), array.shape()};
  if (are_all_zeros(bytes)) return parcel;
  if (!is_written) parcel.digest = cache::Key{Encoder::encode(parcel), bytes}.digest;
  parcel.follows = is_written || !kept_.contains(*parcel.digest);
  return parcel;
}

void Ledger::enter(Order& order) {
  constexpr std::size_t least_bytes = 1 << 20;  // Bounds their number, as each recipe keeps compiled code.
  ++orders_;
  for (std::optional<Parcel>& parcel : order.parcels) {
    if (!parcel || !parcel->digest) continue;
    const Entry entry{std::max(bytes_in(*parcel), least_bytes), orders_};
    parcel->follows = kept_.insert_or_assign(*parcel->digest, entry).second;
  }
  std::vector<std::pair<Digest, Entry>> others(kept_.begin(), kept_.end());
  std::erase_if(others, [&](const auto& other) { return other.second.last_order == orders_; });
  std::ranges::sort(others, std::greater{}, [](const auto& other) { return other.second.last_order; });
  std::size_t bytes = 0;
  for (const auto& [digest, entry] : others) {
    bytes += entry.bytes;
    if (bytes <= limit_bytes_) continue;
    order.to_forget.push_back(digest);
    kept_.erase(digest);
  }
}

}  // namespace percuda::mpi
