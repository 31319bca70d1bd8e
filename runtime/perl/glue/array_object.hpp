#pragma once

// PerCUDA::Array. Each SV that these return is mortal, and PerCUDA/Array.pm has checked their arguments'
// form.

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// What an array over a string knows of the object whose memory that is.
struct Loan {
  HeldSv lender;
  bool written = false;  // By a call that succeeded.
};

SV* new_array_object(pTHX_ ArrayHandle array);
// For the body of an object. Null if the array has its own memory.
Loan* loan_of(SV* body);

// The array that `sv` is an object for, or null.
percuda_array* array_in_object(SV* sv);
// The same, but it throws.
percuda_array* required_array(pTHX_ SV* sv);

SV* array_from_nested(pTHX_ SV* data, const char* letter);
SV* array_from_packed(pTHX_ SV* packed, const char* letter, AV* shape);
// An array over the string's own bytes. The string must not be changed from Perl while the array lives.
SV* array_over_string(pTHX_ SV* string, const char* letter, AV* shape, bool written, SV* lender);
// `kind` is "zeros", "iota" or "random".
SV* generated_array(pTHX_ std::string_view kind, const char* letter, AV* shape, UV random_seed);
// An empty letter keeps the type.
SV* copied_array(pTHX_ SV* object, const char* letter);
// Gives the array the contents and, if it is empty, the shape of a nested Perl array.
void assign_array(pTHX_ SV* object, SV* data);

// These push the texts of their warnings onto the array. An empty letter keeps the file's type.
SV* loaded_array(pTHX_ const char* path, const char* letter, AV* warnings);
void save_array(pTHX_ SV* object, const char* path, AV* warnings);

// One element, as `pack` would give it.
SV* element_bytes(pTHX_ SV* object, AV* subscripts);
void set_element_bytes(pTHX_ SV* object, AV* subscripts, SV* bytes);
// Has each list assignment to the tied array end by calling its object's method `after_assignment`. Of an
// empty list, perl would tell the object nothing but CLEAR, with which any other assignment starts too.
void watch_assignments(pTHX_ AV* tied);
// A copy of the elements that start at these subscripts, and are `strides` elements apart along each axis.
SV* strided_copy(pTHX_ SV* object, AV* subscripts, AV* shape, AV* strides);

SV* array_shape(pTHX_ SV* object);
SV* array_type(pTHX_ SV* object);
SV* array_to_nested(pTHX_ SV* object);
SV* array_to_packed(pTHX_ SV* object);
SV* array_device_pointer(pTHX_ SV* object, int device);
SV* type_size(pTHX_ const char* letter);

inline bool is_ndarray(pTHX_ SV* sv) {
  return SvROK(sv) && SvOBJECT(SvRV(sv)) && !array_in_object(sv) && sv_derived_from(sv, "PDL");
}

}  // namespace percuda::perl
