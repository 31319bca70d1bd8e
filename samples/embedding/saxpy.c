/* Runs a Perl kernel on two C arrays, in place.
 *
 *   cc saxpy.c $(pkg-config --cflags --libs percuda) -Wl,-rpath,$(pkg-config --variable=libdir percuda) */
#include <percuda.h>
#include <stdio.h>
#include <string.h>

static const char perl[] =
    "use v5.36;\n"
    "use PerCUDA;\n"
    "sub saxpy :Kernel(size => 'out') ($gain, $in, $out) {\n"
    "    $out->[$x] += $gain * $in->[$x];\n"
    "}\n";

static percuda_status borrow(float* values, int64_t count, percuda_array** array, percuda_error** error) {
  percuda_buffer buffer = {.struct_size = sizeof buffer, .type = PERCUDA_FLOAT32, .rank = 1, .shape = &count};
  buffer.data = values;
  return percuda_array_borrow(&buffer, array, error);
}

int main(void) {
  float in[] = {1, 2, 3, 4};
  float out[] = {10, 20, 30, 40};
  percuda_value arguments[] = {{.kind = PERCUDA_VALUE_REAL, .as.real = 2},
                               {.kind = PERCUDA_VALUE_ARRAY, .as.array = NULL},
                               {.kind = PERCUDA_VALUE_ARRAY, .as.array = NULL}};
  const percuda_call call = {.struct_size = sizeof call, .arguments = arguments, .argument_count = 3};
  percuda_report report = {.struct_size = sizeof report};
  percuda_kernel* kernel = NULL;
  percuda_error* error = NULL;

  percuda_status status =
      percuda_kernel_from_text("saxpy.pl", perl, strlen(perl), NULL, NULL, &kernel, &error);
  if (status == PERCUDA_OK) status = borrow(in, 4, &arguments[1].as.array, &error);
  if (status == PERCUDA_OK) status = borrow(out, 4, &arguments[2].as.array, &error);
  if (status == PERCUDA_OK) status = percuda_kernel_run(kernel, &call, &report, &error);

  if (status == PERCUDA_OK) {
    printf("%g %g %g %g, from the %s engine\n", out[0], out[1], out[2], out[3],
           percuda_engine_name(report.engine));
  } else {
    fputs(percuda_error_text(error), stderr);
  }

  percuda_error_free(error);
  percuda_array_free(arguments[1].as.array);
  percuda_array_free(arguments[2].as.array);
  percuda_kernel_free(kernel);
  return status == PERCUDA_OK ? 0 : 1;
}
