#pragma once

// PerCUDA::CUDA and PerCUDA::Minimal. Their Perl code has checked the form of the arguments, and none has
// magic. Each SV that these return is mortal.

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// Hangs the compiled code on the object's body.
void attach_module(pTHX_ SV* object, const char* file, SV* contents, int device);
// A reference to an array of names.
SV* kernels_of_module(pTHX_ SV* object);
// As describe_binding.
SV* describe_launch(pTHX_ SV* object, const char* kernel);
// `shape` has the grid's three extents, the block's three, and the shared bytes.
void launch_kernel(pTHX_ SV* object, const char* kernel, AV* shape, AV* arguments);

// These work on GPU 0.
SV* allocate_on_device(pTHX_ UV size);
void free_on_device(UV address);
// Each side is an address on the device, or a string of bytes that has room from `offset` on.
void transfer(pTHX_ SV* source, SV* target, UV size, UV offset);
// Waits for the GPU. Undef, or the message of its error.
SV* device_trouble(pTHX);

}  // namespace percuda::perl
