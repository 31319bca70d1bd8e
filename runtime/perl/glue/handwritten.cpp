#include "runtime/perl/glue/handwritten.hpp"

#include "runtime/perl/glue/arguments.hpp"
#include "runtime/perl/glue/attached.hpp"

namespace percuda::perl {
namespace {

using ModuleHandle = std::unique_ptr<percuda_module, Releaser<percuda_module_free>>;

percuda_module* module_behind(SV* object) {
  const ModuleHandle* handle = SvROK(object) ? Attached<ModuleHandle>::find(SvRV(object)) : nullptr;
  if (!handle) fail("this method needs an object from PerCUDA::CUDA->new, made in the same thread");
  return handle->get();
}

// Arguments are converted as a grid kernel's are. With no rank, a string gets through to the library's check.
Binding binding_for(const percuda_module* module, const char* kernel) {
  std::size_t count = 0;
  check(percuda_module_parameter_count, module, kernel, &count);
  Binding binding;
  for (std::size_t index = 0; index < count; ++index) {
    percuda_parameter parameter{.struct_size = sizeof(percuda_parameter)};
    check(percuda_module_parameter, module, kernel, index, &parameter);
    binding.parameters.push_back({std::string("$") + parameter.name, parameter.type, 0, parameter.written});
  }
  return binding;
}

void* address_in(pTHX_ SV* side, UV offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): to Perl, a device pointer is a number.
  return SvPOK(side) ? SvPVX(side) + offset : INT2PTR(void*, SvUV_nomg(side));
}

}  // namespace

void attach_module(pTHX_ SV* object, const char* file, SV* contents, int device) {
  const std::string_view bytes = text_of(aTHX_ contents);
  auto handle = std::make_unique<ModuleHandle>();
  percuda_module* module = nullptr;
  check(percuda_module_create, file, bytes.data(), bytes.size(), device, &module);
  handle->reset(module);
  Attached<ModuleHandle>::attach(aTHX_ SvRV(object), std::move(handle));
}

SV* kernels_of_module(pTHX_ SV* object) {
  const percuda_module* module = module_behind(object);
  AV* names = newAV();
  while (const char* name = percuda_module_kernel_name(module, av_count(names)))
    av_push(names, newSVpv(name, 0));
  return sv_2mortal(newRV_noinc(as_sv(names)));
}

SV* describe_launch(pTHX_ SV* object, const char* kernel) {
  return describe_binding(aTHX_ binding_for(module_behind(object), kernel));
}

void launch_kernel(pTHX_ SV* object, const char* kernel, AV* shape, AV* arguments) {
  percuda_module* module = module_behind(object);
  const Binding binding = binding_for(module, kernel);
  const Arguments converted(aTHX_ binding, {elements_of(arguments), av_count(arguments)});
  const percuda_call call = converted.call(PERCUDA_ENGINE_GPU);
  const auto number = [&](std::size_t index) { return SvUV_nomg(elements_of(shape)[index]); };
  const percuda_launch launch{.struct_size = sizeof(percuda_launch),
                              .grid = {number(0), number(1), number(2)},
                              .block = {number(3), number(4), number(5)},
                              .shared_bytes = number(6),
                              .arguments = call.arguments,
                              .argument_count = call.argument_count};
  converted.checked(percuda_module_launch, module, kernel, &launch);
  converted.finish_grid(aTHX);
}

SV* allocate_on_device(pTHX_ UV size) {
  void* memory = nullptr;
  check(percuda_device_allocate, 0, size, &memory);
  return sv_2mortal(newSVuv(PTR2UV(memory)));
}

// NOLINTNEXTLINE(performance-no-int-to-ptr)
void free_on_device(UV address) { check(percuda_device_free, 0, INT2PTR(void*, address)); }

void transfer(pTHX_ SV* source, SV* target, UV size, UV offset) {
  for (const SV* side : {source, target}) {
    if (SvPOK(side) && offset + size > SvCUR(side))
      fail("the packed string changed its length during the transfer");
  }
  percuda_direction direction = SvPOK(source) ? PERCUDA_TO_DEVICE : PERCUDA_ON_DEVICE;
  if (SvPOK(target)) direction = PERCUDA_TO_HOST;
  check(percuda_device_copy, 0, direction, address_in(aTHX_ target, offset), address_in(aTHX_ source, offset),
        size);
}

SV* device_trouble(pTHX) {
  percuda_error* error = nullptr;
  if (percuda_device_wait(0, &error) == PERCUDA_OK) return &PL_sv_undef;
  SV* message = mortal_text(aTHX_ percuda_error_message(error));
  percuda_error_free(error);
  return message;
}

}  // namespace percuda::perl
