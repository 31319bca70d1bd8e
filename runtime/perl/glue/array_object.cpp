#include "runtime/perl/glue/array_object.hpp"

#include "runtime/perl/glue/attached.hpp"
#include "runtime/perl/glue/from_perl.hpp"
#include "runtime/perl/glue/scalars.hpp"
#include "runtime/perl/glue/to_perl.hpp"

namespace percuda::perl {
namespace {

percuda_type type_named(const char* letter) {
  const percuda_type type = percuda_type_from_letter(letter);
  if (type != PERCUDA_NO_TYPE) return type;
  fail(std::string("unknown type '") + letter + "'", "the types are c C s S i I l L q Q f d f16");
}

percuda_type type_if_named(const char* letter) {
  return *letter == '\0' ? PERCUDA_NO_TYPE : type_named(letter);
}

// After an assignment of an empty list, perl calls set magic only if this is asked for, as it is for @ISA.
int ask_for_set_magic(pTHX_ SV* /*array*/, MAGIC* /*magic*/) {
  if (PL_delaymagic != 0) PL_delaymagic |= DM_ARRAY_ISA;
  return 0;
}

int after_assignment(pTHX_ SV* array, MAGIC* /*magic*/) {
  const MAGIC* const tie = mg_find(array, PERL_MAGIC_tied);
  if (!tie) return 0;
  dSP;
  PUSHSTACKi(PERLSI_MAGIC);
  PUSHMARK(SP);
  XPUSHs(tie->mg_obj);
  PUTBACK;
  call_method("after_assignment", G_VOID | G_DISCARD);
  POPSTACK;
  return 0;
}

void keep_warning(void* warnings, const char* message) {
  dTHX;
  av_push(static_cast<AV*>(warnings), newSVpv(message, 0));
}

std::vector<std::int64_t> extents_in(pTHX_ AV* shape) {
  std::vector<std::int64_t> extents;
  for (SV* extent : elements_of(shape)) extents.push_back(SvIV_nomg(extent));
  return extents;
}

std::size_t size_in_bytes(const percuda_array* array) {
  return percuda_array_size(array) * percuda_type_size(percuda_array_type(array));
}

void check_length(const percuda_array* array, std::size_t length) {
  if (length == size_in_bytes(array)) return;
  fail("the packed string has " + std::to_string(length) + " bytes, but its type and shape need " +
       std::to_string(size_in_bytes(array)));
}

void fill_with_bytes(percuda_array* array, const char* bytes) {
  std::copy_n(bytes, size_in_bytes(array), host_elements<char>(array, PERCUDA_OVERWRITE));
}

std::span<char> element_at(pTHX_ percuda_array* array, AV* subscripts, percuda_access access) {
  const Shape shape = shape_of(array);
  const std::span<SV*> given = elements_of(subscripts);
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const IV index = given.size() == shape.size() ? SvIV_nomg(given[axis]) : -1;
    if (index < 0 || index >= shape[axis]) fail("a subscript is out of range for the typed array");
    offset = offset * shape[axis] + index;
  }
  const std::size_t size = percuda_type_size(percuda_array_type(array));
  return {host_elements<char>(array, access) + offset * size, size};
}

ArrayHandle typed_copy(pTHX_ SV* data, percuda_type type) {
  AV* array = array_behind(data);
  if (!array) fail("the data is " + describe(aTHX_ data) + ", not an array or a packed string");
  return read_typed(aTHX_ array, type);
}

}  // namespace

SV* new_array_object(pTHX_ ArrayHandle array) {
  SV* reference = sv_2mortal(newRV_noinc(newSV_type(SVt_PVMG)));
  Attached<ArrayHandle>::attach(aTHX_ SvRV(reference), std::make_unique<ArrayHandle>(std::move(array)));
  return sv_bless(reference, gv_stashpvs("PerCUDA::Array", GV_ADD));
}

Loan* loan_of(SV* body) { return Attached<Loan>::find(body); }

percuda_array* array_in_object(SV* sv) {
  const ArrayHandle* handle = SvROK(sv) ? Attached<ArrayHandle>::find(SvRV(sv)) : nullptr;
  return handle ? handle->get() : nullptr;
}

percuda_array* required_array(pTHX_ SV* sv) {
  if (percuda_array* array = array_in_object(sv)) return array;
  fail(describe(aTHX_ sv) + " is not a live PerCUDA::Array",
       "use `copy` or `to_packed` to clone or to store one");
}

SV* array_from_nested(pTHX_ SV* data, const char* letter) {
  return new_array_object(aTHX_ typed_copy(aTHX_ data, type_named(letter)));
}

SV* array_from_packed(pTHX_ SV* packed, const char* letter, AV* shape) {
  ArrayHandle array = zeros(type_named(letter), extents_in(aTHX_ shape));
  const std::string_view bytes = text_of(aTHX_ packed);
  check_length(array.get(), bytes.size());
  fill_with_bytes(array.get(), bytes.data());
  return new_array_object(aTHX_ std::move(array));
}

SV* array_over_string(pTHX_ SV* string, const char* letter, AV* shape, bool written, SV* lender) {
  // Perl may have lent the same bytes to other strings.
  if (written && SvIsCOW(string)) sv_force_normal_flags(string, 0);
  const std::vector<std::int64_t> extents = extents_in(aTHX_ shape);
  const percuda_buffer buffer{.struct_size = sizeof(percuda_buffer),
                              .data = SvPOK(string) ? SvPVX(string) : nullptr,
                              .type = type_named(letter),
                              .rank = extents.size(),
                              .shape = extents.data(),
                              .read_only = !written,
                              .release = [](void* context) { release_sv(static_cast<SV*>(context)); },
                              .context = string};
  percuda_array* borrowed = nullptr;
  check(percuda_array_borrow, &buffer, &borrowed);
  SvREFCNT_inc_simple_void_NN(string);
  ArrayHandle array(borrowed);
  check_length(borrowed, SvPOK(string) ? SvCUR(string) : 0);
  SV* object = new_array_object(aTHX_ std::move(array));
  Attached<Loan>::attach(aTHX_ SvRV(object), std::make_unique<Loan>(Loan{hold(SvRV(lender))}));
  return object;
}

SV* generated_array(pTHX_ std::string_view kind, const char* letter, AV* shape, UV random_seed) {
  const percuda_type type = type_named(letter);
  const std::vector<std::int64_t> extents = extents_in(aTHX_ shape);
  percuda_array* array = nullptr;
  if (kind == "random") {
    check(percuda_array_random, type, extents.size(), extents.data(), random_seed, &array);
  } else {
    check(kind == "iota" ? percuda_array_iota : percuda_array_zeros, type, extents.size(), extents.data(),
          &array);
  }
  return new_array_object(aTHX_ ArrayHandle(array));
}

SV* copied_array(pTHX_ SV* object, const char* letter) {
  return new_array_object(aTHX_ copy_of(required_array(aTHX_ object), type_if_named(letter)));
}

void assign_array(pTHX_ SV* object, SV* data) {
  percuda_array* array = required_array(aTHX_ object);
  ArrayHandle contents = typed_copy(aTHX_ data, percuda_array_type(array));
  if (percuda_array_size(contents.get()) == 0) return;
  if (Loan* loan = loan_of(SvRV(object))) loan->written = true;
  if (percuda_array_size(array) == 0) {
    *Attached<ArrayHandle>::find(SvRV(object)) = std::move(contents);
    return;
  }
  check_length(array, size_in_bytes(contents.get()));
  fill_with_bytes(array, host_elements<char>(contents.get(), PERCUDA_READ));
}

SV* loaded_array(pTHX_ const char* path, const char* letter, AV* warnings) {
  percuda_array* array = nullptr;
  check(percuda_array_load, path, type_if_named(letter), keep_warning, warnings, &array);
  return new_array_object(aTHX_ ArrayHandle(array));
}

void save_array(pTHX_ SV* object, const char* path, AV* warnings) {
  check(percuda_array_save, required_array(aTHX_ object), path, keep_warning, warnings);
}

SV* element_bytes(pTHX_ SV* object, AV* subscripts) {
  const std::span<char> element = element_at(aTHX_ required_array(aTHX_ object), subscripts, PERCUDA_READ);
  return mortal_text(aTHX_ std::string_view(element.data(), element.size()));
}

void set_element_bytes(pTHX_ SV* object, AV* subscripts, SV* bytes) {
  const std::span<char> element =
      element_at(aTHX_ required_array(aTHX_ object), subscripts, PERCUDA_READ_WRITE);
  text_of(aTHX_ bytes).copy(element.data(), element.size());
}

SV* strided_copy(pTHX_ SV* object, AV* subscripts, AV* shape, AV* strides) {
  percuda_array* const array = required_array(aTHX_ object);
  const std::vector<std::int64_t> extents = extents_in(aTHX_ shape);
  const std::vector<std::int64_t> steps = extents_in(aTHX_ strides);
  const percuda_buffer buffer{.struct_size = sizeof(percuda_buffer),
                              .data = element_at(aTHX_ array, subscripts, PERCUDA_READ).data(),
                              .type = percuda_array_type(array),
                              .rank = extents.size(),
                              .shape = extents.data(),
                              .strides = steps.data(),
                              .read_only = true};
  percuda_array* borrowed = nullptr;
  check(percuda_array_borrow, &buffer, &borrowed);
  const ArrayHandle view(borrowed);
  return new_array_object(aTHX_ copy_of(borrowed, PERCUDA_NO_TYPE));
}

SV* array_shape(pTHX_ SV* object) {
  const Shape shape = shape_of(required_array(aTHX_ object));
  AV* extents = newAV();
  for (const std::int64_t extent : shape) av_push(extents, newSViv(extent));
  return sv_2mortal(newRV_noinc(as_sv(extents)));
}

void watch_assignments(pTHX_ AV* tied) {
  static constexpr MGVTBL table{.svt_set = after_assignment, .svt_clear = ask_for_set_magic};
  sv_magicext(as_sv(tied), nullptr, PERL_MAGIC_ext, &table, nullptr, 0);
}

SV* array_type(pTHX_ SV* object) {
  return mortal_text(aTHX_ percuda_type_letter(percuda_array_type(required_array(aTHX_ object))));
}

SV* array_to_nested(pTHX_ SV* object) {
  const Fetched elements(required_array(aTHX_ object), nullptr);
  SV* nested = sv_2mortal(newRV_noinc(as_sv(newAV())));
  elements.write_to(aTHX_ array_behind(nested));
  return nested;
}

SV* array_to_packed(pTHX_ SV* object) {
  percuda_array* array = required_array(aTHX_ object);
  if (size_in_bytes(array) == 0) return mortal_text(aTHX_ "");
  return mortal_text(aTHX_ std::string_view(host_elements<char>(array, PERCUDA_READ), size_in_bytes(array)));
}

SV* array_device_pointer(pTHX_ SV* object, int device) {
  void* address = nullptr;
  check(percuda_array_device_data, required_array(aTHX_ object), device, PERCUDA_READ_WRITE, &address);
  return sv_2mortal(newSVuv(reinterpret_cast<std::uintptr_t>(address)));
}

SV* type_size(pTHX_ const char* letter) { return sv_2mortal(newSVuv(percuda_type_size(type_named(letter)))); }

}  // namespace percuda::perl
