#include "runtime/engine/snapshots.hpp"

#include <algorithm>
#include <exception>

#include "src/support/diagnostic.hpp"

namespace percuda::runtime {

Snapshots::Snapshots(std::span<const ArrayPtr> arrays, const std::vector<bool>& is_wanted)
    : originals_(arrays.size()) {
  for (std::size_t at = 0; at < is_wanted.size(); ++at) {
    if (is_wanted[at]) originals_[at].array = arrays[at];
  }
}

const pc::SavedPages* Snapshots::saved_pages() {
  for (Original& original : std::span(originals_).subspan(saved_pages_.size())) {
    pc::SavedPages& pages = saved_pages_.emplace_back();
    if (!original.array || original.copy) continue;
    pages.start = reinterpret_cast<std::uintptr_t>(original.array->host_address());
    pages.bytes = original.array->size_in_bytes();
    original.bits.resize(pages.bytes / pc::SavedPages::page_bytes / 64 + 1);
    pages.bits = original.bits.data();
  }
  return saved_pages_.data();
}

// Each slab is as large as all before it.
std::byte* Snapshots::room_for_page() {
  if (room_.empty()) {
    const std::size_t bytes = std::max<std::size_t>(pages_.size(), 4) * pc::SavedPages::page_bytes;
    room_ = {slabs_.emplace_back(bytes, HostBuffer::Contents::Anything).data(), bytes};
  }
  return std::exchange(room_, room_.subspan(pc::SavedPages::page_bytes)).data();
}

void Snapshots::save_page(std::size_t array, const std::byte* element) noexcept {
  constexpr std::size_t page_bytes = pc::SavedPages::page_bytes;
  const pc::SavedPages& saved = saved_pages_[array];
  const std::size_t place = reinterpret_cast<std::uintptr_t>(element) - saved.start;
  const std::size_t page = place / page_bytes;
  originals_[array].bits[page / 64] |= pc::u64{1} << page % 64;
  const std::size_t offset = page * page_bytes;
  const std::span bytes(element - place % page_bytes,
                        std::min<std::size_t>(page_bytes, saved.bytes - offset));
  try {
    std::byte* const copy = room_for_page();
    std::ranges::copy(bytes, copy);
    pages_.push_back({array, offset, {copy, bytes.size()}});
  } catch (const std::exception&) {
    is_complete_ = false;
  }
}

void Snapshots::save_whole(const Array& array) {
  for (std::size_t at = 0; is_complete_ && at < originals_.size(); ++at) {
    Original& original = originals_[at];
    if (original.array.get() != &array || original.copy) continue;
    try {
      original.copy = original.array->copy();
    } catch (const Error& error) {
      if (error.diagnostic().code != Code::Memory) throw;
      is_complete_ = false;
    }
    if (at < saved_pages_.size()) saved_pages_[at].bytes = 0;
  }
}

void Snapshots::save_all() {
  for (const Original& original : originals_) {
    if (original.array) save_whole(*original.array);
  }
}

// A page that was saved is older than a copy of the whole.
bool Snapshots::restore() {
  if (!is_complete_) return false;
  for (const Original& original : originals_) {
    if (original.copy)
      copy_bytes(original.copy->on_host(Access::Read), original.array->on_host(Access::Overwrite).data());
  }
  for (const Page& page : pages_)
    std::ranges::copy(page.bytes, originals_[page.array].array->on_host(Access::Write).data() + page.offset);
  return true;
}

}  // namespace percuda::runtime
