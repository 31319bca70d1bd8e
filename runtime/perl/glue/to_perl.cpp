#include "runtime/perl/glue/to_perl.hpp"

#include "runtime/perl/glue/stores.hpp"

namespace percuda::perl {
namespace {

AV* row_in(pTHX_ SV*& slot) {
  if (!slot) slot = newRV_noinc(as_sv(newAV()));
  // Only a signal handler can have put something else there.
  if (!array_behind(slot)) sv_setrv_noinc(slot, as_sv(newAV()));
  return array_behind(slot);
}

// `Wide` is the one of IV, NV and Int128 that holds every `Element`.
template <class Element, class Wide>
class NestedWriter {
 public:
  NestedWriter(const std::byte* elements, const std::uint8_t* defined)
      : next_(reinterpret_cast<const Element*>(elements)), defined_(defined) {}

  void write(pTHX_ AV* array, Shape shape) {
    const std::span<SV*> slots = resized(aTHX_ array, shape.front());
    if (shape.size() == 1) return write_row(aTHX_ slots);
    for (SV*& slot : slots) write(aTHX_ row_in(aTHX_ slot), shape.subspan(1));
  }

 private:
  void write_row(pTHX_ std::span<SV*> slots) {
    for (std::size_t index = 0; index < slots.size(); ++index) {
      prefetch_ahead(slots, index);
      SV*& slot = slots[index];
      const Wide value = +*next_++;
      if (defined_ && *defined_++ == 0) {
        if (slot) sv_set_undef(slot);
      } else {
        store(aTHX_ slot, value);
      }
    }
  }

  const Element* next_;
  const std::uint8_t* defined_;
};

}  // namespace

Fetched::Fetched(percuda_array* values, percuda_array* defined)
    : widened_(percuda_array_type(values) == PERCUDA_FLOAT16 ? copy_of(values, PERCUDA_FLOAT32) : nullptr),
      values_(widened_ ? widened_.get() : values),
      elements_(host_elements<std::byte>(values_, PERCUDA_READ)),
      defined_(defined ? host_elements<std::uint8_t>(defined, PERCUDA_READ) : nullptr) {}

void Fetched::write_to(pTHX_ AV* array) const {
  const auto write = [&]<class Element, class Wide>(Element, Wide) {
    NestedWriter<Element, Wide>(elements_, defined_).write(aTHX_ array, shape_of(values_));
  };
  switch (percuda_array_type(values_)) {
    case PERCUDA_INT8: return write(std::int8_t{}, IV{});
    case PERCUDA_UINT8: return write(std::uint8_t{}, IV{});
    case PERCUDA_INT16: return write(std::int16_t{}, IV{});
    case PERCUDA_UINT16: return write(std::uint16_t{}, IV{});
    case PERCUDA_INT32: return write(std::int32_t{}, IV{});
    case PERCUDA_UINT32: return write(std::uint32_t{}, IV{});
    case PERCUDA_INT64: return write(std::int64_t{}, IV{});
    case PERCUDA_UINT64: return write(std::uint64_t{}, Int128{});
    case PERCUDA_INT128: return write(Int128{}, Int128{});
    case PERCUDA_FLOAT32: return write(float{}, NV{});
    default: return write(double{}, NV{});
  }
}

void write_mixed(pTHX_ AV* array, const percuda_list* list) {
  const std::span<SV*> slots = resized(aTHX_ array, static_cast<std::int64_t>(percuda_list_size(list)));
  for (std::size_t index = 0; index < slots.size(); ++index) {
    SV*& slot = slots[index];
    percuda_value item{};
    check(percuda_list_item, list, index, &item);
    switch (item.kind) {
      case PERCUDA_VALUE_LIST: write_mixed(aTHX_ row_in(aTHX_ slot), ListHandle(item.as.list).get()); break;
      case PERCUDA_VALUE_INTEGER: store(aTHX_ slot, IV{item.as.integer}); break;
      case PERCUDA_VALUE_UNSIGNED: store(aTHX_ slot, Int128{item.as.unsigned_integer}); break;
      case PERCUDA_VALUE_REAL:
        // An integer that only rounds to it must not be taken for it.
        if (slot && SvIOK(slot)) sv_set_undef(slot);
        store(aTHX_ slot, NV{item.as.real});
        break;
      default:
        if (slot) sv_set_undef(slot);
    }
  }
}

}  // namespace percuda::perl
