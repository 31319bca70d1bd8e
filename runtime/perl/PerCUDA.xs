/* The entry points alone. PerCUDA::Glue is private to the module. */

#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/call.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/handwritten.hpp"
#include "runtime/perl/glue/hook.hpp"
#include "runtime/perl/glue/sv_list.hpp"
#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"

#include <XSUB.h>

extern "C" [[gnu::visibility("default")]] XSPROTO(boot_PerCUDA);

using namespace percuda::perl;

#define GUARDED(expression) guarded(aTHX_ [&] { return expression; })
#define RETURN_SV(expression) SV* result = expression; ST(0) = result; XSRETURN(1)
#define ITEMS_FROM(first) std::span<SV*>(&ST(first), items - (first))

MODULE = PerCUDA  PACKAGE = PerCUDA

PROTOTYPES: DISABLE

BOOT:
  percuda_join_ranks();
  inplace::start(aTHX);

void
CLONE(const char* package)
  CODE:
    if (package == std::string_view("PerCUDA")) inplace::start_in_thread(aTHX);

void
run(SV* runner, ...)
  ALIAS:
    PerCUDA::Glue::compile = 1
    PerCUDA::cuda_source = 2
    PerCUDA::explain = 3
  PPCODE:
    PUTBACK;
    call_runner(aTHX_ holder_behind(aTHX_ runner), static_cast<Action>(ix), ITEMS_FROM(1), GIMME_V);
    return;

const char*
engine(SV* runner)
  CODE:
    RETVAL = percuda_engine_name(state_of(aTHX_ holder_behind(aTHX_ runner)).last_engine);
  OUTPUT:
    RETVAL

MODULE = PerCUDA  PACKAGE = PerCUDA::Array

void
shape(SV* array)
  ALIAS:
    type = 1
    to_perl = 2
    to_packed = 3
  CODE:
    constexpr std::array methods{array_shape, array_type, array_to_nested, array_to_packed};
    SvGETMAGIC(array);
    RETURN_SV(GUARDED(methods[ix](aTHX_ array)));

MODULE = PerCUDA  PACKAGE = PerCUDA::Glue

void
from_nested(SV* data, const char* type)
  CODE:
    RETURN_SV(GUARDED(array_from_nested(aTHX_ data, type)));

void
from_packed(SV* packed, const char* type, AV* shape)
  CODE:
    RETURN_SV(GUARDED(array_from_packed(aTHX_ packed, type, shape)));

void
over_string(SV* string, const char* type, AV* shape, bool written, SV* lender)
  CODE:
    RETURN_SV(GUARDED(array_over_string(aTHX_ string, type, shape, written, lender)));

void
lender(SV* array)
  ALIAS:
    was_written = 1
  CODE:
    const Loan* loan = SvROK(array) ? loan_of(SvRV(array)) : nullptr;
    if (!loan) XSRETURN_UNDEF;
    RETURN_SV(ix == 0 ? mortal_reference(aTHX_ loan->lender.get()) : boolSV(loan->written));

void
generate(const char* kind, const char* type, AV* shape, UV random_seed)
  CODE:
    RETURN_SV(GUARDED(generated_array(aTHX_ kind, type, shape, random_seed)));

void
copy(SV* array, const char* type = "")
  CODE:
    RETURN_SV(GUARDED(copied_array(aTHX_ array, type)));

void
assign(SV* array, SV* data)
  CODE:
    GUARDED(assign_array(aTHX_ array, data));

void
load(const char* path, const char* type, AV* warnings)
  CODE:
    RETURN_SV(GUARDED(loaded_array(aTHX_ path, type, warnings)));

void
save(SV* array, const char* path, AV* warnings)
  CODE:
    GUARDED(save_array(aTHX_ array, path, warnings));

void
element_bytes(SV* array, AV* subscripts)
  CODE:
    RETURN_SV(GUARDED(element_bytes(aTHX_ array, subscripts)));

void
set_element_bytes(SV* array, AV* subscripts, SV* bytes)
  CODE:
    GUARDED(set_element_bytes(aTHX_ array, subscripts, bytes));

void
watch_assignments(AV* tied)
  CODE:
    watch_assignments(aTHX_ tied);

void
strided_copy(SV* array, AV* subscripts, AV* shape, AV* strides)
  CODE:
    RETURN_SV(GUARDED(strided_copy(aTHX_ array, subscripts, shape, strides)));

void
device_pointer(SV* array, int device)
  CODE:
    RETURN_SV(GUARDED(array_device_pointer(aTHX_ array, device)));

void
type_size(const char* type)
  CODE:
    RETURN_SV(GUARDED(type_size(aTHX_ type)));

void
define(SV* holder, HV* definition)
  CODE:
    if (SvTYPE(SvRV(holder)) == SVt_PVCV) hook_sub(aTHX_ reinterpret_cast<CV*>(SvRV(holder)));
    define_kernel(aTHX_ SvRV(holder), as_sv(definition));

void
definition(SV* holder)
  CODE:
    RETURN_SV(definition_of(aTHX_ SvROK(holder) ? SvRV(holder) : holder));

void
name_of(CV* code)
  CODE:
    RETURN_SV(CvANON(code) ? &PL_sv_undef : cv_name(code, nullptr, CV_NAME_NOTQUAL));

void
check_text(SV* holder)
  CODE:
    check_text(aTHX_ SvRV(holder));

void
run_signal_handlers()
  CODE:
    PERL_ASYNC_CHECK();
    XSRETURN_YES;

void
binding(SV* runner)
  CODE:
    SV* holder = holder_behind(aTHX_ runner);
    KernelState& state = state_of(aTHX_ holder);
    ensure_bound(aTHX_ holder, state);
    RETURN_SV(describe_binding(aTHX_ state.binding));

void
perform(SV* holder, int action, UV argument_count, ...)
  CODE:
    SvList values(aTHX_ ITEMS_FROM(3));
    KernelState& state = state_of(aTHX_ SvRV(holder));
    RETURN_SV(perform(aTHX_ SvRV(holder), state, static_cast<Action>(action), {values.view(), argument_count}));

void
with_own_bodies(SV* holder, CV* code, SV* work)
  CODE:
    with_own_bodies(aTHX_ SvRV(holder), code, work);

void
hook_everything()
  CODE:
    inplace::hook_everything(aTHX);

void
profile()
  CODE:
    inplace::Compiler* const compiler = inplace::compiler_of(aTHX);
    RETURN_SV(compiler && compiler->profile() ? compiler->profile()->entries(aTHX) : &PL_sv_undef);

void
allow_variable_attributes()
  CODE:
    allow_variable_attributes(aTHX);

void
attach_module(SV* object, const char* file, SV* contents, int device)
  CODE:
    GUARDED(attach_module(aTHX_ object, file, contents, device));

void
kernels_of_module(SV* object)
  CODE:
    RETURN_SV(GUARDED(kernels_of_module(aTHX_ object)));

void
describe_launch(SV* object, const char* kernel)
  CODE:
    RETURN_SV(GUARDED(describe_launch(aTHX_ object, kernel)));

void
launch_kernel(SV* object, const char* kernel, AV* shape, AV* arguments)
  CODE:
    GUARDED(launch_kernel(aTHX_ object, kernel, shape, arguments));

void
allocate_on_device(UV size)
  CODE:
    RETURN_SV(GUARDED(allocate_on_device(aTHX_ size)));

void
free_on_device(UV address)
  CODE:
    GUARDED(free_on_device(address));

void
transfer(SV* source, SV* target, UV size, UV offset)
  CODE:
    if (SvPOK(target)) SvPV_force_nomg_nolen(target);
    GUARDED(transfer(aTHX_ source, target, size, offset));
    if (SvPOK(target)) SvSETMAGIC(target);

void
device_trouble()
  CODE:
    RETURN_SV(device_trouble(aTHX));

void
raise(SV* text)
  CODE:
    die_with(aTHX_ sv_mortalcopy(text));

const char*
library_version()
  CODE:
    RETVAL = percuda_version();
  OUTPUT:
    RETVAL
