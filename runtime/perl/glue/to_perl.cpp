#include "runtime/perl/glue/to_perl.hpp"

#include "runtime/perl/glue/stores.hpp"

namespace percuda::perl {
namespace {

// `Wide` is the one of IV, NV and Int128 that holds every `Element`.
template <class Element, class Wide>
class NestedWriter {
 public:
  NestedWriter(const std::byte* elements, const std::uint8_t* defined)
      : next_(reinterpret_cast<const Element*>(elements)), defined_(defined) {}

  void write(pTHX_ AV* array, Shape shape) {
    const std::span<SV*> slots = resized(aTHX_ array, shape.front());
    if (shape.size() == 1) return write_row(aTHX_ slots);
    for (SV*& slot : slots) {
      if (!slot) slot = newRV_noinc(as_sv(newAV()));
      // Only a signal handler can have put something else there.
      if (!array_behind(slot)) sv_setrv_noinc(slot, as_sv(newAV()));
      write(aTHX_ array_behind(slot), shape.subspan(1));
    }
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

}  // namespace percuda::perl
