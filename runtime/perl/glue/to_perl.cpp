#include "runtime/perl/glue/to_perl.hpp"

#include "runtime/perl/glue/scalars.hpp"

namespace percuda::perl {
namespace {

// All the flags of a scalar that is nothing but a number, and so has no body.
constexpr U32 plain_integer = U32{SVt_IV} | SVf_IOK | SVp_IOK;
constexpr U32 plain_real = U32{SVt_NV} | SVf_NOK | SVp_NOK;

// With or without a body.
bool is_just(const SV* sv, U32 flags) { return (SvFLAGS(sv) & ~U32{SVTYPEMASK}) == flags; }

SV* new_scalar(pTHX_ IV value) {
  SV* sv = newSV_type(SVt_IV);
  SvIV_set(sv, value);
  SvFLAGS(sv) = plain_integer;
  return sv;
}

SV* new_scalar(pTHX_ NV value) {
  SV* sv = newSV_type(SVt_NV);
  SvNV_set(sv, value);
  SvFLAGS(sv) = plain_real;
  return sv;
}

SV* new_scalar(pTHX_ Int128 value) {
  return value < 0 ? newSViv(static_cast<IV>(value)) : newSVuv(static_cast<UV>(value));
}

bool holds_real(pTHX_ SV* sv, NV value) {
  const percuda_value held = scalar_value(aTHX_ sv).value_or(percuda_value{});
  switch (held.kind) {
    case PERCUDA_VALUE_INTEGER: return static_cast<NV>(held.as.integer) == value;
    case PERCUDA_VALUE_UNSIGNED: return static_cast<NV>(held.as.unsigned_integer) == value;
    case PERCUDA_VALUE_REAL: return held.as.real == value;
    default: return false;
  }
}

void assign(pTHX_ SV* sv, Int128 value) {
  const percuda_value held = scalar_value(aTHX_ sv).value_or(percuda_value{});
  if (held.kind == PERCUDA_VALUE_INTEGER && held.as.integer == value) return;
  if (value < 0) {
    sv_setiv_mg(sv, static_cast<IV>(value));
  } else {
    sv_setuv_mg(sv, static_cast<UV>(value));
  }
}

void assign(pTHX_ SV* sv, IV value) {
  if (is_just(sv, SVf_IOK | SVp_IOK)) {
    SvIV_set(sv, value);
  } else {
    assign(aTHX_ sv, Int128{value});
  }
}

void assign(pTHX_ SV* sv, NV value) {
  if (SvFLAGS(sv) == plain_integer) {
    if (static_cast<NV>(SvIVX(sv)) == value) return;
    // sv_setnv would give it a body, for an integer that it no longer needs.
    SvFLAGS(sv) = SVt_NULL;
    sv_upgrade(sv, SVt_NV);
    SvFLAGS(sv) = plain_real;
  }
  if (is_just(sv, SVf_NOK | SVp_NOK)) {
    SvNV_set(sv, value);
  } else if (!holds_real(aTHX_ sv, value)) {
    sv_setnv_mg(sv, value);
  }
}

// Gives the array this length. New elements are holes.
std::span<SV*> resized(pTHX_ AV* array, std::int64_t length) {
  if (AvFILLp(array) + 1 > length) av_fill(array, length - 1);
  if (AvMAX(array) + 1 < length) av_extend(array, length - 1);
  AvFILLp(array) = length - 1;
  return elements_of(array);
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
    for (SV*& slot : slots) {
      if (!slot) slot = newRV_noinc(as_sv(newAV()));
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
      } else if (slot) {
        assign(aTHX_ slot, value);
      } else {
        slot = new_scalar(aTHX_ value);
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
