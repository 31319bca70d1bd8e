/* PerCUDA's C interface: compiles numeric Perl and runs it on a GPU or on the host.
 *
 * Errors   A function that can fail returns a status. If that is not PERCUDA_OK and `error` is not null,
 *          `*error` receives an error to free, and the other outputs are left as they were.
 * Handles  Free each handle that a function gives you, once and in any order; freeing null does nothing.
 *          A function that returns no status needs a valid handle, and what it returns lasts as long as that.
 * Structs  Zero a struct that has `struct_size`, then set that to its `sizeof`. Zero is each field's
 *          default, and later versions add fields only at the end.
 * Threads  Threads may share any handle, except an array, a list or a hash while it is being written.
 * Process  The library never exits, prints or sets a signal handler. It starts CUDA on first need, in the
 *          device's primary context, which the CUDA runtime shares. */
#ifndef PERCUDA_H
#define PERCUDA_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PERCUDA_API __attribute__((visibility("default")))

#ifdef __cplusplus
/* As in C, an enumeration may hold a value that a later version adds. */
#define PERCUDA_ENUM(name) enum name : int
extern "C" {
#else
#define PERCUDA_ENUM(name) enum name
#endif

/* "MAJOR.MINOR.PATCH" of the library that is loaded. */
PERCUDA_API const char* percuda_version(void);

/* Under PERCUDA_MPI, waits for the other ranks of the job; otherwise it does nothing. Only a program that
 * loads the library with dlopen need call it, and does so next. */
PERCUDA_API void percuda_join_ranks(void);

/* ---- Errors ---- */

/* clang-format off */
typedef PERCUDA_ENUM(percuda_status) {
  PERCUDA_OK = 0,
  PERCUDA_ERROR_SYNTAX = 1,
  PERCUDA_ERROR_UNKNOWN_NAME = 2,
  PERCUDA_ERROR_NOT_SUPPORTED = 3,  /* Perl outside the subset. */
  PERCUDA_ERROR_TYPE = 4,           /* A number where an array belongs, or a wrong rank. */
  PERCUDA_ERROR_OPTION = 5,
  PERCUDA_ERROR_ARGUMENT = 6,       /* Of a kernel, or of one of these functions. */
  PERCUDA_ERROR_DATA = 7,
  PERCUDA_ERROR_RACE = 8,
  PERCUDA_ERROR_ALIAS = 9,
  PERCUDA_ERROR_ARITHMETIC = 10,    /* What kills perl, such as a division by zero. */
  PERCUDA_ERROR_OVERFLOW = 11,
  PERCUDA_ERROR_DOES_NOT_FIT = 12,
  PERCUDA_ERROR_OUT_OF_RANGE = 13,
  PERCUDA_ERROR_UNINITIALIZED = 14,
  PERCUDA_ERROR_DIED = 15,          /* The kernel called `die`. */
  PERCUDA_ERROR_MEMORY = 16,
  PERCUDA_ERROR_INTERRUPTED = 17,   /* By a timeout or a cancellation. */
  PERCUDA_ERROR_UNAVAILABLE = 18,   /* The engine cannot run here. */
  PERCUDA_ERROR_FORK = 19,          /* The GPU was used before this process was forked. */
  PERCUDA_ERROR_DEVICE = 20,
  PERCUDA_ERROR_INTERNAL = 21,      /* A fault in PerCUDA. */
  PERCUDA_ERROR_HOST = 22           /* A percuda_host could not answer. */
} percuda_status;
/* clang-format on */

typedef struct percuda_error percuda_error;

PERCUDA_API percuda_status percuda_error_status(const percuda_error* error);
/* The message alone. */
PERCUDA_API const char* percuda_error_message(const percuda_error* error);
/* "FILE:LINE:COLUMN: error: ...", the line, a caret and any advice. It ends in a newline. */
PERCUDA_API const char* percuda_error_text(const percuda_error* error);
/* The place in the Perl text. Without one, the file is null and the numbers are 0. */
PERCUDA_API const char* percuda_error_file(const percuda_error* error);
PERCUDA_API int percuda_error_line(const percuda_error* error);
PERCUDA_API int percuda_error_column(const percuda_error* error);
PERCUDA_API void percuda_error_free(percuda_error* error);

/* ---- Typed arrays ---- */

/* clang-format off */
typedef PERCUDA_ENUM(percuda_type) {
  PERCUDA_NO_TYPE = 0,
  PERCUDA_INT8 = 1,      /* c */
  PERCUDA_UINT8 = 2,     /* C */
  PERCUDA_INT16 = 3,     /* s */
  PERCUDA_UINT16 = 4,    /* S */
  PERCUDA_INT32 = 5,     /* i or l */
  PERCUDA_UINT32 = 6,    /* I or L */
  PERCUDA_INT64 = 7,     /* q */
  PERCUDA_UINT64 = 8,    /* Q */
  PERCUDA_INT128 = 9,    /* Only for a list's values; each is from INT64_MIN to UINT64_MAX. */
  PERCUDA_FLOAT16 = 10,  /* f16 */
  PERCUDA_FLOAT32 = 11,  /* f */
  PERCUDA_FLOAT64 = 12   /* d */
} percuda_type;

typedef PERCUDA_ENUM(percuda_access) {
  PERCUDA_READ = 0,
  PERCUDA_READ_WRITE = 1,
  PERCUDA_OVERWRITE = 2  /* You will set every element, so the old contents need not move. */
} percuda_access;
/* clang-format on */

/* PERCUDA_NO_TYPE, null and 0 are the answers for what is no type. */
PERCUDA_API percuda_type percuda_type_from_letter(const char* letter);
PERCUDA_API const char* percuda_type_letter(percuda_type type);
PERCUDA_API size_t percuda_type_size(percuda_type type);

/* An array of one type and a fixed shape, whose last subscript varies fastest. It lives where it was last
 * used, and moves only when it is needed elsewhere. */
typedef struct percuda_array percuda_array;

/* `shape` has `rank` extents, and the rank is at least 1. Zeros take no memory until they are used. */
PERCUDA_API percuda_status percuda_array_zeros(percuda_type type, size_t rank, const int64_t* shape,
                                               percuda_array** array, percuda_error** error);
/* 0, 1, 2, ... in storage order. */
PERCUDA_API percuda_status percuda_array_iota(percuda_type type, size_t rank, const int64_t* shape,
                                              percuda_array** array, percuda_error** error);
/* Uniform over [0, 1), or over an integer type's range. A seed always gives the same numbers. */
PERCUDA_API percuda_status percuda_array_random(percuda_type type, size_t rank, const int64_t* shape,
                                                uint64_t seed, percuda_array** array, percuda_error** error);
/* A dense copy that owns its memory. A type other than PERCUDA_NO_TYPE converts it, as a store would. */
PERCUDA_API percuda_status percuda_array_copy(percuda_array* array, percuda_type type, percuda_array** copy,
                                              percuda_error** error);
PERCUDA_API void percuda_array_free(percuda_array* array);

/* Hears of a reading or a saving that is likely right, but would lose data if it were not. */
typedef void (*percuda_warn)(void* context, const char* message);

/* These read and write the data files of percudac, by the extension of `path`. Without a type, a loaded array
 * has the file's own; a table or JSON gives PERCUDA_FLOAT64. `warn` may be null. An older file stays as it
 * was unless the new one is written whole. */
PERCUDA_API percuda_status percuda_array_load(const char* path, percuda_type type, percuda_warn warn,
                                              void* context, percuda_array** array, percuda_error** error);
PERCUDA_API percuda_status percuda_array_save(percuda_array* array, const char* path, percuda_warn warn,
                                              void* context, percuda_error** error);

/* Memory that stays yours. Each call reads what it holds then, and has written it by the time it returns. */
typedef struct percuda_buffer {
  size_t struct_size;
  void* data; /* The element whose subscripts are all 0. */
  percuda_type type;
  size_t rank;
  const int64_t* shape;
  /* In elements, of any sign; null for a dense buffer. A dense buffer is used in place. Any other is
   * gathered and scattered by the host at each call. */
  const int64_t* strides;
  bool read_only;
  bool on_device; /* `data` is CUDA memory of the GPU numbered `device`. */
  int device;
  /* If set, and if borrowing succeeds, it is called once, when the memory is no longer needed. */
  void (*release)(void* context);
  void* context;
} percuda_buffer;

PERCUDA_API percuda_status percuda_array_borrow(const percuda_buffer* buffer, percuda_array** array,
                                                percuda_error** error);

struct DLManagedTensor;
struct DLManagedTensorVersioned;
/* Borrows a tensor's memory. On success the array owns the tensor, and will call its deleter.
 * Bools are PERCUDA_UINT8, and whatever a kernel stores in one becomes 0 or 1. A tensor of rank 0 is a number
 * to a kernel, or an array of one element if the kernel subscripts it. */
PERCUDA_API percuda_status percuda_array_from_dlpack(struct DLManagedTensor* tensor, percuda_array** array,
                                                     percuda_error** error);
/* A tensor over the array's memory where that now is, which lasts until you call the tensor's deleter. From
 * then on that memory counts as borrowed: the array and the tensor see each other's writes. */
PERCUDA_API percuda_status percuda_array_to_dlpack(percuda_array* array, struct DLManagedTensor** tensor,
                                                   percuda_error** error);
/* The same two for DLPack 1.x, whose tensors can be read-only. */
PERCUDA_API percuda_status percuda_array_from_dlpack_versioned(struct DLManagedTensorVersioned* tensor,
                                                               percuda_array** array, percuda_error** error);
PERCUDA_API percuda_status percuda_array_to_dlpack_versioned(percuda_array* array,
                                                             struct DLManagedTensorVersioned** tensor,
                                                             percuda_error** error);

PERCUDA_API percuda_type percuda_array_type(const percuda_array* array);
PERCUDA_API size_t percuda_array_rank(const percuda_array* array);
/* An empty array that a grid kernel writes takes the grid's shape, which ends the life of this pointer. */
PERCUDA_API const int64_t* percuda_array_shape(const percuda_array* array);
/* The number of elements. */
PERCUDA_API size_t percuda_array_size(const percuda_array* array);

/* These move a dense array to the host or to a GPU, and give its elements there. Ask again once it has been
 * used elsewhere. A borrowed array can be written only on the side where its memory is. */
PERCUDA_API percuda_status percuda_array_host_data(percuda_array* array, percuda_access access, void** data,
                                                   percuda_error** error);
PERCUDA_API percuda_status percuda_array_device_data(percuda_array* array, int device, percuda_access access,
                                                     void** data, percuda_error** error);

/* ---- Values ---- */

/* A Perl array. It holds whatever perl would put in it: [1, 2, 3] halved is [0.5, 1, 1.5]. */
typedef struct percuda_list percuda_list;
/* A Perl hash. */
typedef struct percuda_hash percuda_hash;

/* clang-format off */
typedef PERCUDA_ENUM(percuda_value_kind) {
  PERCUDA_VALUE_UNDEF = 0,
  PERCUDA_VALUE_INTEGER = 1,
  PERCUDA_VALUE_UNSIGNED = 2,
  PERCUDA_VALUE_REAL = 3,
  PERCUDA_VALUE_ARRAY = 4,
  PERCUDA_VALUE_LIST = 5,
  PERCUDA_VALUE_TEXT = 6,
  PERCUDA_VALUE_HASH = 7,
  PERCUDA_VALUE_FALSE = 8 /* Perl's false: 0 as a number, and empty as text. See `keeps_false`. */
} percuda_value_kind;
/* clang-format on */

/* Bytes, with no null at their end. */
typedef struct percuda_text {
  const char* bytes;
  size_t size;
} percuda_text;

/* What a Perl scalar holds. A handle in it acts as a reference: to pass one array twice, pass one handle
 * twice. A function that takes a value copies its text and leaves its handle yours. */
typedef struct percuda_value {
  percuda_value_kind kind;
  union {
    int64_t integer;
    uint64_t unsigned_integer;
    double real;
    percuda_array* array;
    percuda_list* list;
    percuda_text text;
    percuda_hash* hash;
    uint64_t reserved[2];
  } as;
} percuda_value;

/* Frees the value's handle, if it has one, and makes it undef. */
PERCUDA_API void percuda_value_release(percuda_value* value);
/* Equal for all handles of one array, list or hash, as long as that lives. 0 for any other value. */
PERCUDA_API uintptr_t percuda_value_identity(const percuda_value* value);
/* Whether a plain kernel has given this list or hash other items. Each one inside it answers for itself. */
PERCUDA_API bool percuda_value_changed(const percuda_value* value);

/* ---- Lists ---- */

/* A list of any shape, nested at most 1,000 deep. It shares the arrays, lists and hashes among its items,
 * but copies a list from percuda_list_from_arrays, and cannot hold a borrowed array. */
PERCUDA_API percuda_status percuda_list_from_values(const percuda_value* items, size_t count,
                                                    percuda_list** list, percuda_error** error);
/* A list of `count` zeros of type PERCUDA_INT64 or PERCUDA_FLOAT64. Set them through `*numbers` before you
 * use the list. A whole number among the doubles counts as exact. */
PERCUDA_API percuda_status percuda_list_of_numbers(percuda_type type, size_t count, void** numbers,
                                                   percuda_list** list, percuda_error** error);
/* A rectangular list, which a grid kernel takes without a copy. It shares the memory of two arrays that are
 * not borrowed. `values` is of type PERCUDA_INT64, PERCUDA_INT128 or PERCUDA_FLOAT64. `defined` is null, or
 * of type PERCUDA_UINT8 and the same shape: 0 for an undef, whose value must be 0, and 1 elsewhere. */
PERCUDA_API percuda_status percuda_list_from_arrays(percuda_array* values, percuda_array* defined,
                                                    percuda_list** list, percuda_error** error);
PERCUDA_API void percuda_list_free(percuda_list* list);

PERCUDA_API size_t percuda_list_size(const percuda_list* list);
/* Release the item when you are done. Its text lasts until the list is changed or is gone. */
PERCUDA_API percuda_status percuda_list_item(const percuda_list* list, size_t index, percuda_value* item,
                                             percuda_error** error);
/* A short cut for long lists. If all items are held as PERCUDA_INT64, or all as PERCUDA_FLOAT64, this returns
 * that type and points `*numbers` at them until the list is changed. If not, it returns PERCUDA_NO_TYPE. */
PERCUDA_API percuda_type percuda_list_numbers(const percuda_list* list, const void** numbers);
/* What a rectangular list of numbers holds now. `*values` may be of any type, and `*defined` may be null. */
PERCUDA_API percuda_status percuda_list_to_arrays(percuda_list* list, percuda_array** values,
                                                  percuda_array** defined, percuda_error** error);

/* ---- Hashes ---- */

typedef struct percuda_entry {
  percuda_text key;
  percuda_value value;
} percuda_entry;

/* It takes its values as percuda_list_from_values does. Of two entries with one key, the later wins. */
PERCUDA_API percuda_status percuda_hash_from_entries(const percuda_entry* entries, size_t count,
                                                     percuda_hash** hash, percuda_error** error);
PERCUDA_API void percuda_hash_free(percuda_hash* hash);

PERCUDA_API size_t percuda_hash_size(const percuda_hash* hash);
/* In no set order. Release the value when you are done. Text lasts until the hash is changed or is gone. */
PERCUDA_API percuda_status percuda_hash_entry(const percuda_hash* hash, size_t index, percuda_entry* entry,
                                              percuda_error** error);

/* ---- Engines ---- */

/* clang-format off */
typedef PERCUDA_ENUM(percuda_engine) {
  PERCUDA_ENGINE_DEFAULT = 0,  /* No choice is made here. */
  PERCUDA_ENGINE_AUTO = 1,
  PERCUDA_ENGINE_GPU = 2,
  PERCUDA_ENGINE_CPU = 3,
  PERCUDA_ENGINE_INTERP = 4,
  PERCUDA_ENGINE_PERL = 5,     /* Only a host that is perl can carry it out. */
  PERCUDA_ENGINE_OPENCL = 6
} percuda_engine;
/* clang-format on */

/* "auto", "gpu", ...; null for what is no engine. */
PERCUDA_API const char* percuda_engine_name(percuda_engine engine);
/* Fails, saying what is missing, if the engine cannot run here. Asking about the GPU starts CUDA. */
PERCUDA_API percuda_status percuda_engine_check(percuda_engine engine, percuda_error** error);

/* ---- Kernels ---- */

/* clang-format off */
typedef PERCUDA_ENUM(percuda_precision) {
  PERCUDA_PRECISION_DEFAULT = 0,
  PERCUDA_PRECISION_DOUBLE = 1,
  PERCUDA_PRECISION_SINGLE = 2
} percuda_precision;

typedef PERCUDA_ENUM(percuda_switch) {
  PERCUDA_SWITCH_DEFAULT = 0,
  PERCUDA_SWITCH_OFF = 1,
  PERCUDA_SWITCH_ON = 2
} percuda_switch;
/* clang-format on */

/* Each field that is set overrides the option in the kernel's `:Kernel(...)`. */
typedef struct percuda_kernel_options {
  size_t struct_size;
  percuda_engine engine;
  percuda_precision precision;
  percuda_switch fast;
  percuda_switch parallel;
  double timeout_seconds; /* Covers compiling too, after its first second. */
  bool has_device;
  int device;
  percuda_switch tune; /* Search for the quickest schedules on the GPU, and keep them in the cache. */
  /* The most that one call may take for the arrays and lists that it makes, its results among them. */
  size_t memory_limit_bytes;
  int threads;              /* The most that run one call, the caller's among them. */
  const char* cache_folder; /* In place of PERCUDA_CACHE. With "", nothing is cached on disk. */
} percuda_kernel_options;

/* A kernel, with what has been compiled for it so far. */
typedef struct percuda_kernel percuda_kernel;

/* Perl text, and how to find a kernel in it. Only `text` is needed. */
typedef struct percuda_source {
  size_t struct_size;
  const char* file; /* What errors call the text. */
  percuda_text text;
  /* Of a sub, marked `:Kernel` or not. Without it, the kernel is the text's one marked sub, else the
   * library's, else the text's one sub. */
  const char* name;
  /* If set, the text is an expression or statements, under `use v5.36`. It becomes the body of a sub named
   * `formula` with this signature, such as "$price, $count = 1". */
  const char* parameters;
  /* What would stand in `:Kernel(...)`, such as "size => 'out'", for a sub that is not marked. */
  const char* attribute;
  /* Perl that is read before the text. Each can call the other's subs, and both have its imports. */
  percuda_text library;
  const char* library_file;
} percuda_source;

/* `options` may be null. */
PERCUDA_API percuda_status percuda_kernel_from_source(const percuda_source* source,
                                                      const percuda_kernel_options* options,
                                                      percuda_kernel** kernel, percuda_error** error);
/* A list of texts: the names of the marked subs of a source's text, or of all its subs if none is marked. */
PERCUDA_API percuda_status percuda_source_kernels(const percuda_source* source, percuda_list** names,
                                                  percuda_error** error);
/* Takes a kernel from the text of a Perl file. `file` names it in errors, and may be null. So may `name`, if
 * the text has one kernel, and `options`. */
PERCUDA_API percuda_status percuda_kernel_from_text(const char* file, const char* text, size_t text_size,
                                                    const char* name, const percuda_kernel_options* options,
                                                    percuda_kernel** kernel, percuda_error** error);
PERCUDA_API void percuda_kernel_free(percuda_kernel* kernel);

typedef struct percuda_parameter {
  size_t struct_size;
  const char* name;  /* Without its sigil. */
  percuda_type type; /* As the `argument` option declares it, if it does. */
  size_t rank;       /* How deep the kernel subscripts it. */
  bool written;      /* For a plain kernel, only a call can tell for certain. */
  bool optional;
} percuda_parameter;

PERCUDA_API const char* percuda_kernel_name(const percuda_kernel* kernel);
/* A plain kernel is an ordinary sub: it has no `size`, and returns values. */
PERCUDA_API bool percuda_kernel_is_plain(const percuda_kernel* kernel);
/* If not, a call's seed does not matter. */
PERCUDA_API bool percuda_kernel_uses_rand(const percuda_kernel* kernel);
/* If not, text that looks like a number may be passed as that number. */
PERCUDA_API bool percuda_kernel_reads_strings(const percuda_kernel* kernel);
/* The parameters that have names. A plain kernel may take more arguments than these. */
PERCUDA_API size_t percuda_kernel_parameter_count(const percuda_kernel* kernel);
PERCUDA_API percuda_status percuda_kernel_parameter(const percuda_kernel* kernel, size_t index,
                                                    percuda_parameter* parameter, percuda_error** error);
/* The indices of the parameters that a grid kernel returns to Perl: its `retval`, or those that it writes. */
PERCUDA_API const size_t* percuda_kernel_retval(const percuda_kernel* kernel, size_t* count);
/* The engine that a call asks for by default: that of PERCUDA_ENGINE, else the kernel's, else auto. */
PERCUDA_API percuda_status percuda_kernel_engine(const percuda_kernel* kernel, percuda_engine* engine,
                                                 percuda_error** error);

/* ---- Kernels of a running Perl program ---- */

typedef struct percuda_sub {
  size_t struct_size;
  const char* file;
  int first_line;
  /* Its first token is `sub`, and what follows the sub is ignored. A constant is a sub that returns its
   * values: `sub () { 0.75 }`. */
  const char* text;
  size_t text_size;
  size_t scope;     /* Your own number for the sub, in which its names are looked up. */
  bool use_integer; /* `use integer` is in force where it starts. */
  bool use_locale;  /* So is `use locale`. */
  /* Perl would not warn there of undef, or of text that is no number, so a plain kernel takes it as perl
   * does. */
  bool accepts_undef;
  bool accepts_text;
  bool string_bits; /* The feature `bitwise` is off, so `&` of two strings works on their bytes. */
} percuda_sub;

/* clang-format off */
typedef PERCUDA_ENUM(percuda_name_kind) {
  PERCUDA_NAME_UNKNOWN = 0,
  PERCUDA_NAME_SUB = 1,
  PERCUDA_NAME_VARIABLE = 2,
  PERCUDA_NAME_GRID_AXIS = 3,
  PERCUDA_NAME_FUNCTION = 4
} percuda_name_kind;
/* clang-format on */

/* What an outer name means. Set `kind` and the one field for it. */
typedef struct percuda_name {
  size_t struct_size;
  percuda_name_kind kind;
  const percuda_sub* sub;
  size_t variable;      /* Your own number for an outer scalar, array or hash. */
  int axis;             /* 0, 1 or 2 for the `$x`, `$y` and `$z` of the Perl module. */
  const char* function; /* An imported function's full name: "POSIX::floor". */
} percuda_name;

typedef struct percuda_host {
  size_t struct_size;
  /* `name` has its sigil: "$gain", "@table", "%code", "&clamp". A sub or a variable must always get the same
   * number. `answer` comes zeroed and sized, and what it points to must last until the next look-up.
   * Returning false ends the compilation with PERCUDA_ERROR_HOST. */
  bool (*look_up)(void* context, size_t scope, const char* name, percuda_name* answer);
  void* context;
} percuda_host;

/* The host is asked for names only during this call, and on this thread. */
PERCUDA_API percuda_status percuda_kernel_from_host(const percuda_sub* sub, const percuda_host* host,
                                                    const percuda_kernel_options* options,
                                                    percuda_kernel** kernel, percuda_error** error);
/* The numbers of the host's variables that the kernel reads, in the order in which a call passes them. */
PERCUDA_API const size_t* percuda_kernel_variables(const percuda_kernel* kernel, size_t* count);

/* ---- Calls ---- */

/* While it is set, the calls that name it end with PERCUDA_ERROR_INTERRUPTED. */
typedef struct percuda_cancellation percuda_cancellation;

PERCUDA_API percuda_status percuda_cancellation_create(percuda_cancellation** cancellation,
                                                       percuda_error** error);
/* Safe in a signal handler. */
PERCUDA_API void percuda_cancellation_set(percuda_cancellation* cancellation, bool cancelled);
PERCUDA_API void percuda_cancellation_free(percuda_cancellation* cancellation);

/* clang-format off */
typedef PERCUDA_ENUM(percuda_context) {
  PERCUDA_CONTEXT_LIST = 0,
  PERCUDA_CONTEXT_SCALAR = 1, /* A plain kernel then returns one value. */
  PERCUDA_CONTEXT_VOID = 2    /* The same, but `wantarray` gives undef, and the value means nothing. */
} percuda_context;

typedef PERCUDA_ENUM(percuda_channel) {
  PERCUDA_CHANNEL_SELECTED = 0,  /* No handle is named. */
  PERCUDA_CHANNEL_STDOUT = 1,
  PERCUDA_CHANNEL_STDERR = 2
} percuda_channel;
/* clang-format on */

typedef struct percuda_call {
  size_t struct_size;
  const percuda_value* arguments; /* In parameter order. Optional ones may be left off. */
  size_t argument_count;
  const percuda_value* variables; /* The values of percuda_kernel_variables. */
  size_t variable_count;
  percuda_engine engine; /* Wins over PERCUDA_ENGINE and over the kernel's options. */
  bool has_device;
  int device;
  void* stream; /* A CUstream or cudaStream_t. The kernel starts after the work already queued on it. */
  const percuda_cancellation* cancellation;
  percuda_context context;
  /* For `rand`, until the kernel calls `srand`. One seed always gives the same numbers: in a plain kernel,
   * those that perl gives after `srand(seed)`. */
  uint64_t seed;
  /* Gets what the kernel prints, in perl's order; without it, that is dropped. It is called on the caller's
   * thread but perhaps on another stack, so it must return, and not throw or jump. */
  void (*print)(void* context, percuda_channel channel, percuda_text text);
  void* print_context;
  /* If set, a run or a compile that succeeds puts a flag here for each argument: whether it may be written.
   */
  bool* written;
  /* If set, it takes the place of `seed`. It is the 48-bit state of perl's generator, drand48, and a run
   * leaves it where perl would, even after an error. */
  uint64_t* generator;
  /* If set, a run calls it every so often, as it calls `print`. Returning true ends the run with
   * PERCUDA_ERROR_INTERRUPTED. Other threads may be at work on the arguments meanwhile. */
  bool (*should_stop)(void* context);
  void* should_stop_context;
  /* If set, a run that fails makes it false if it may have written a typed array that it also reads. Unless
   * it does, running the sub again from its start gives what a first run would. */
  bool* is_repeatable;
  /* If set, a plain kernel hands back perl's false as PERCUDA_VALUE_FALSE, and not as the integer 0. */
  bool keeps_false;
} percuda_call;

typedef struct percuda_report {
  size_t struct_size;
  percuda_engine engine;  /* The one that ran. */
  percuda_list* returned; /* What a plain kernel returned, for you to free. Null for a grid kernel. */
  /* Null, or for you to free: the host's scalars that a plain kernel may have assigned, as pairs of a place
   * among the call's variables and the value to store there. */
  percuda_list* assigned;
} percuda_report;

/* Compiles on first need, writes arrays, lists and hashes in place, and returns once the kernel has ended.
 * After an error, the arrays that it writes have unspecified contents, and so have the lists from
 * percuda_list_from_arrays. Other lists, and hashes, are unchanged. `report` may be null. */
PERCUDA_API percuda_status percuda_kernel_run(percuda_kernel* kernel, const percuda_call* call,
                                              percuda_report* report, percuda_error** error);

/* A call that may still be running. Only one thread at a time may use it. */
typedef struct percuda_pending percuda_pending;

/* As percuda_kernel_run, but a grid kernel on a GPU is only queued on the call's stream, and reports its
 * errors to percuda_pending_wait. Until it is done, the GPU memory that you lent it is for that stream alone.
 * A call that needs the host has ended when this returns: one that prints, can be stopped, has special memory
 * or shared updates of fractions, or writes a list, bools, or memory that is strided or on the host. */
PERCUDA_API percuda_status percuda_kernel_start(percuda_kernel* kernel, const percuda_call* call,
                                                percuda_pending** pending, percuda_error** error);
PERCUDA_API bool percuda_pending_is_done(const percuda_pending* pending);
/* `report` may be null. */
PERCUDA_API percuda_status percuda_pending_wait(percuda_pending* pending, percuda_report* report,
                                                percuda_error** error);
/* Waits too, but drops the error. */
PERCUDA_API void percuda_pending_free(percuda_pending* pending);

/* Does the checking and compiling that this call would, and runs nothing. */
PERCUDA_API percuda_status percuda_kernel_compile(percuda_kernel* kernel, const percuda_call* call,
                                                  percuda_error** error);
/* The CUDA C for this call; it needs no GPU. With no arguments, a parameter of undeclared type is a `d`. */
PERCUDA_API percuda_status percuda_kernel_cuda_source(percuda_kernel* kernel, const percuda_call* call,
                                                      char** text, percuda_error** error);
/* For people: each loop with its verdict, parallel or serial, and what this call would copy. It runs nothing.
 */
PERCUDA_API percuda_status percuda_kernel_explain(percuda_kernel* kernel, const percuda_call* call,
                                                  char** text, percuda_error** error);
/* Frees the text of those two. */
PERCUDA_API void percuda_text_free(char* text);

/* ---- Hand-written CUDA ---- */

typedef struct percuda_module percuda_module;

/* `contents` is CUDA C++, PTX or a cubin. `file` names it in errors, places the headers that it includes in
 * quotes, and may be null. C++ is compiled here for that GPU, which starts CUDA; where there is no GPU, its
 * errors and its kernels are still found. */
PERCUDA_API percuda_status percuda_module_create(const char* file, const char* contents, size_t size,
                                                 int device, percuda_module** module, percuda_error** error);
PERCUDA_API void percuda_module_free(percuda_module* module);

/* Null past the last. Below, `kernel` is such a name, or null if there is only one. */
PERCUDA_API const char* percuda_module_kernel_name(const percuda_module* module, size_t index);
PERCUDA_API percuda_status percuda_module_parameter_count(const percuda_module* module, const char* kernel,
                                                          size_t* count, percuda_error** error);
/* What can take an array has a rank of 1, and is `written` unless it points to const. */
PERCUDA_API percuda_status percuda_module_parameter(const percuda_module* module, const char* kernel,
                                                    size_t index, percuda_parameter* parameter,
                                                    percuda_error** error);

typedef struct percuda_launch {
  size_t struct_size;
  /* Along CUDA's x, y and z; an axis that is not used has 1. A grid with a 0 runs nothing. */
  uint64_t grid[3];
  uint64_t block[3];
  uint64_t shared_bytes;
  /* A pointer takes a dense array, a list, an address on the device, or undef for null. A struct takes its
   * bytes as text. */
  const percuda_value* arguments;
  size_t argument_count;
  void* stream;
} percuda_launch;

/* Returns once the kernel has ended. If it faults, the CUDA context is lost for the rest of the process. Two
 * arrays that it may write must not be borrowed from the same memory of the host. */
PERCUDA_API percuda_status percuda_module_launch(percuda_module* module, const char* kernel,
                                                 const percuda_launch* launch, percuda_error** error);

/* ---- GPU memory by hand ---- */

/* clang-format off */
typedef PERCUDA_ENUM(percuda_direction) {
  PERCUDA_TO_DEVICE = 0,
  PERCUDA_TO_HOST = 1,
  PERCUDA_ON_DEVICE = 2
} percuda_direction;
/* clang-format on */

/* No bytes are a null pointer. A second free, a copy past an allocation's end, or one between ranges on the
 * device that partly overlap, is PERCUDA_ERROR_ARGUMENT. */
PERCUDA_API percuda_status percuda_device_allocate(int device, size_t size, void** memory,
                                                   percuda_error** error);
PERCUDA_API percuda_status percuda_device_free(int device, void* memory, percuda_error** error);
PERCUDA_API percuda_status percuda_device_copy(int device, percuda_direction direction, void* target,
                                               const void* source, size_t size, percuda_error** error);
/* Waits for the default stream, and fails if the context is lost. */
PERCUDA_API percuda_status percuda_device_wait(int device, percuda_error** error);

#ifdef __cplusplus
}
#endif
#undef PERCUDA_ENUM
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
