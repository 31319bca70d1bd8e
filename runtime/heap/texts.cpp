// The heap's side of building strings.

#include "runtime/heap/heap.hpp"

namespace percuda::runtime {

ArrayPtr Heap::open_texts() {
  ArrayPtr array = pool_.open();
  editor_.emplace(*pool_.arena());
  texts_end = static_cast<long>(pool_.arena()->size());
  return array;
}

pc::i64 Heap::make_text_of(pc::Heap& heap, const pc::u8* /*pool*/, pc::TextEdit how, pc::Boxed first,
                           pc::Boxed second) noexcept {
  auto& self = static_cast<Heap&>(heap);
  pc::u64 text = 0;
  const pc::i64 before = self.texts_end;
  if (!self.noting_failure([&] { text = self.editor_->make(how, first, second); })) return pc::heap_failed;
  self.texts_end = static_cast<long>(self.pool_.arena()->size());
  return self.may_go_through((self.texts_end - before) / pc::i64{sizeof text}) ? static_cast<pc::i64>(text)
                                                                               : pc::heap_failed;
}

// Going through all the lists is repaid only by about as many bytes of strings.
pc::i64 Heap::collect_texts_after(pc::Heap& heap, const pc::u8* /*pool*/, pc::i64 mark) noexcept {
  constexpr pc::i64 least_allowance = 1 << 21;
  auto& self = static_cast<Heap&>(heap);
  TextArena& arena = *self.pool_.arena();
  const auto half_of_rest = [&] { return static_cast<pc::i64>(arena.capacity() - arena.size()) / 2; };
  const auto allowance = [&](pc::i64 kept) {
    return kept +
           std::min(std::max({least_allowance, kept, static_cast<pc::i64>(self.bytes_)}), half_of_rest());
  };
  if (self.texts_end - mark <= allowance(0)) return allowance(0);

  // If there is no memory for this, the strings stay where they are.
  try {
    std::vector<pc::u64*> texts;
    const auto note = [&](pc::u64& text) {
      const pc::u64 end = (text >> 32) + static_cast<pc::u32>(text);
      if (end > static_cast<pc::u64>(mark) && end <= arena.size()) texts.push_back(&text);
    };
    self.for_each_list([&](pc::List& list) {
      if (!list.is_hash) note(list.class_name);
      for (pc::i64 at = 0; list.holds == pc::Holds::Boxed && at < list.length; ++at) {
        if (auto& item = list.at<pc::Boxed>(at); item.tag == pc::Tag::Text) note(item.bits);
      }
    });
    for (pc::Keys* const keys : self.keys_) keys->table.for_each_text(note);
    arena.compact(mark, texts);
    for (pc::Keys* const keys : self.keys_) keys->table.update_entries();
  } catch (const std::bad_alloc&) {
    return allowance(self.texts_end - mark);
  }
  self.texts_end = static_cast<long>(arena.size());
  return allowance(self.texts_end - mark);
}

}  // namespace percuda::runtime
