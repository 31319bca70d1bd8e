// The heap's side of calling the embedder's functions.

#include "runtime/heap/heap.hpp"
#include "runtime/heap/items.hpp"

namespace percuda::runtime {

pc::i64 Heap::place_of_constant(std::string_view key) {
  return static_cast<pc::i64>(pool_.place_of_constant(std::string(key)).value_or(pc::no_key));
}

Argument Heap::for_embedder(pc::Boxed item) {
  if (pc::is_boolean(item))
    return Text{.is_false = item.bits == pc::false_text, .is_true = item.bits == pc::true_text};
  if (item.tag == pc::Tag::Text) return Text{std::string(pool_.text(item.bits))};
  const pc::List* const list = pc::unbox_list(item);
  if (!list && item.tag != pc::Tag::TypedArray) return unboxed(item);
  const pc::i64 place = place_of_constant(core::opaque_key);
  if (!list || !list->is_hash || place >= list->length || !has_entry_at(*list, place))
    not_supported({}, "giving a reference to a function that perl runs", "pass numbers and strings");
  return std::make_shared<Hash>(Hash{{{std::string(core::opaque_key), unboxed(boxed_item(*list, place))}}});
}

pc::Boxed Heap::from_embedder(const Argument& value) {
  if (const auto* scalar = std::get_if<Scalar>(&value)) return boxed(*scalar);
  if (const auto* text = std::get_if<Text>(&value))
    return pc::box_text(text->is_false ? pc::false_text : editor_.value().added(text->bytes));
  pc::List* const object = make_list(*this, pc::Holds::Boxed, true, constant_keys_);
  if (!object) throw std::bad_alloc();
  for (const auto& [key, field] : std::get<HashPtr>(value)->entries)
    object->at<pc::Boxed>(place_of_constant(key)) = from_embedder(field);
  pc::retain(object);
  return pc::box_list(object);
}

// The request has the first three members of an Embedder::Request, and then the arguments.
bool Heap::call_embedder(pc::List& results, const pc::u8* /*pool*/, const pc::List& request) noexcept {
  constexpr pc::i64 first_argument = 3;
  Heap& self = of(results);
  const bool has_succeeded = self.noting_failure([&] {
    std::vector<Argument> arguments;
    for (pc::i64 at = first_argument; at < request.length; ++at)
      arguments.push_back(self.for_embedder(boxed_item(request, at)));
    const std::vector<Argument> values =
        self.embedder->call({.function = self.pool_.text(boxed_item(request, 0).bits),
                             .wants_list = boxed_item(request, 1).bits != 0,
                             .warns = boxed_item(request, 2).bits != 0,
                             .arguments = arguments});
    if (!pc::reserve(&results, std::ssize(values))) throw std::bad_alloc();
    for (const Argument& value : values) {
      if (!put(results, results.length, self.from_embedder(value))) throw Error(self.problem_.value());
      ++results.length;
    }
  });
  self.texts_end = static_cast<long>(self.pool_.arena()->size());
  return has_succeeded;
}

}  // namespace percuda::runtime
