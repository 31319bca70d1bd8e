// The benchmark's kernels as a newcomer to OpenCL would write them, with Perl's arithmetic. Each has its Perl
// sub's name and parameters. Two extents follow an array, and `result` takes what the sub returns.

#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define ARRAY(type, name) __global type* name, int name##_rows, int name##_columns

__kernel void mandelbrot(ARRAY(int, out), double limit, __global double* result) {
  const int x = get_global_id(1), y = get_global_id(0), most = limit;
  const double cr = -2 + 3.0 * y / out_columns;
  const double ci = -1.5 + 3.0 * x / out_rows;
  double zr = 0, zi = 0;
  int i = 0;
  for (; i < most && zr * zr + zi * zi <= 4; ++i) {
    const double next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
  }
  out[x * out_columns + y] = i;
}

__kernel void matmul(ARRAY(float, left), ARRAY(float, right), ARRAY(float, out), double n, __global double* result) {
  const int x = get_global_id(1), y = get_global_id(0), length = n;
  double sum = 0;
  for (int k = 0; k < length; ++k) sum += (double)right[k * right_columns + y] * left[x * left_columns + k];
  out[x * out_columns + y] = sum;
}

__kernel void saxpy(double scale, ARRAY(float, u), ARRAY(float, v), __global double* result) {
  const size_t x = get_global_id(0);
  v[x] = scale * u[x] + v[x];
}

__kernel void stencil(ARRAY(float, in), ARRAY(float, out), __global double* result) {
  const int x = get_global_id(1), y = get_global_id(0), n = in_columns, at = x * n + y;
  if (x == 0 || y == 0 || x == in_rows - 1 || y == n - 1) return;
  out[at] = ((double)in[at - n] + in[at + n] + in[at - 1] + in[at + 1]) / 4;
}

__kernel void transpose(ARRAY(float, in), ARRAY(float, out), __global double* result) {
  const int x = get_global_id(1), y = get_global_id(0);
  out[x * out_columns + y] = in[y * in_columns + x];
}

// The first pass weighs the colours, and the second applies the threshold.
__kernel void binarise(ARRAY(uchar, rgb), ARRAY(uchar, out), double threshold, __global double* result, int pass) {
  const int at = get_global_id(1) * out_columns + get_global_id(0);
  if (pass == 0) {
    out[at] = 0.299 * rgb[3 * at] + 0.587 * rgb[3 * at + 1] + 0.114 * rgb[3 * at + 2];
  } else {
    out[at] = out[at] > threshold ? 255 : 0;
  }
}

__kernel void histogram(ARRAY(uchar, bytes), __global int* counts) { atomic_inc(counts + bytes[get_global_id(0)]); }

__kernel void accelerations(ARRAY(double, position), ARRAY(double, mass), __global double* result) {
  const int i = get_global_id(0);
  double ax = 0, ay = 0, az = 0;
  for (int j = 0; j < position_rows; ++j) {
    const double dx = position[3 * j] - position[3 * i];
    const double dy = position[3 * j + 1] - position[3 * i + 1];
    const double dz = position[3 * j + 2] - position[3 * i + 2];
    const double r2 = dx * dx + dy * dy + dz * dz + 0.01;
    const double strength = mass[j] / (r2 * sqrt(r2));
    ax += dx * strength;
    ay += dy * strength;
    az += dz * strength;
  }
  vstore3((double3)(ax, ay, az), i, result);
}

// One round. The bits of positive doubles are in their order.
__kernel void relax(ARRAY(double, u), ARRAY(double, v), double limit, double enough, __global long* change, int round) {
  const int i = get_global_id(1), j = get_global_id(0), n = u_columns, at = i * n + j;
  if (i == 0 || j == 0 || i == u_rows - 1 || j == n - 1) return;
  __global const double* const from = round % 2 == 0 ? u : v;
  __global double* const to = round % 2 == 0 ? v : u;
  to[at] = (from[at - n] + from[at + n] + from[at - 1] + from[at + 1]) / 4 + 0.001;
  const long own = as_long(fabs(to[at] - from[at]));
  if (own > change[round]) atom_max(change + round, own);
}

__kernel void steps(ARRAY(double, v), double count, __global double* result, int step) {
  const size_t i = get_global_id(0);
  v[i] = i < 5 ? v[i] * 2 : v[i];
}

// Each work-item adds a stretch, and the host adds those. So it does not keep perl's order.
__kernel void total(ARRAY(float, v), __global double* result) {
  const long part = get_global_id(0), parts = get_global_size(0);
  double sum = 0;
  for (long at = v_rows * part / parts; at < v_rows * (part + 1) / parts; ++at) sum += v[at];
  result[part] = sum;
}
