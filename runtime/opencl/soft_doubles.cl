// ---- Doubles as their bits, for a device that has none ----
// Code of integers and floats still passes through them: to divide, to draw, to convert and to report.

#define PC_MAGNITUDE(bits) ((ulong)(bits) << 1 >> 1)
#define PC_INFINITY 0x7FF0000000000000UL

typedef struct {
  ulong digits;
  int exponent;  // Of the last digit.
} pc_Unpacked;

// With its leading digit at bit 62.
PC_INLINE pc_Unpacked pc_unpack(ulong magnitude, int fraction_bits, int bias) {
  const int biased = magnitude >> fraction_bits;
  const ulong digits = magnitude - ((ulong)max(biased - 1, 0) << fraction_bits);
  const int shift = clz(digits) - 1;
  return (pc_Unpacked){digits << shift, max(biased, 1) - bias - fraction_bits - shift};
}
#define pc_unpack_double(bits) pc_unpack(PC_MAGNITUDE(bits), 52, 1023)

// Rounds to nearest, with ties to even.
PC_INLINE ulong pc_pack(ulong digits, int exponent, int fraction_bits, int bias) {
  if (digits == 0) return 0;
  const int biased = exponent + 63 - (int)clz(digits) + bias;
  if (biased > 2 * bias) return (ulong)(2 * bias + 1) << fraction_bits;
  digits <<= clz(digits);
  const int dropped = 63 - fraction_bits + max(1 - biased, 0);
  if (dropped > 64) return 0;
  const ulong kept = digits >> 1 >> (dropped - 1);
  const ulong rest = digits << (64 - dropped);
  return ((ulong)max(biased - 1, 0) << fraction_bits) + kept + (rest > (1UL << 63) - (kept & 1));
}
#define pc_pack_double(sign, digits, exponent) \
  ((long)pc_pack(digits, exponent, 52, 1023) | ((sign) & LONG_MIN))

PC_INLINE long pc_soft_fpext(float value) {
  const long sign = as_int(value);
  const uint magnitude = as_uint(value) << 1 >> 1;
  if (magnitude >= 0x7F800000) return (sign & LONG_MIN) | PC_INFINITY | (ulong)magnitude << 29;
  const pc_Unpacked a = pc_unpack(magnitude, 23, 127);
  return pc_pack_double(sign, a.digits, a.exponent);
}

PC_INLINE float pc_soft_fptrunc(long value) {
  const pc_Unpacked a = pc_unpack_double(value);
  const uint magnitude =
      PC_MAGNITUDE(value) > PC_INFINITY ? 0x7FC00000 : pc_pack(a.digits, a.exponent, 23, 127);
  return as_float(magnitude | (value < 0 ? 1u << 31 : 0));
}

PC_INLINE long pc_soft_uitofp(ulong value) { return pc_pack_double(0, value, 0); }
PC_INLINE long pc_soft_sitofp(long value) { return pc_pack_double(value, abs(value), 0); }

PC_INLINE ulong pc_soft_fptoui(long value) {
  const pc_Unpacked a = pc_unpack_double(value);
  return a.exponent <= -64 ? 0 : a.exponent < 0 ? a.digits >> -a.exponent : a.digits << a.exponent;
}
PC_INLINE long pc_soft_fptosi(long value) {
  return value < 0 ? 0 - pc_soft_fptoui(value) : pc_soft_fptoui(value);
}

PC_INLINE long pc_soft_fabs(long value) { return PC_MAGNITUDE(value); }
PC_INLINE long pc_soft_trunc(long value) {
  const int places = (int)(PC_MAGNITUDE(value) >> 52) - 1023;
  return places >= 52 ? value : places < 0 ? value & LONG_MIN : value & -(1L << (52 - places));
}

// Equal, greater, less or unordered, as a bit.
PC_INLINE int pc_soft_fcmp(long left, long right) {
  if (max(PC_MAGNITUDE(left), PC_MAGNITUDE(right)) > PC_INFINITY) return 8;
  const long a = left < 0 ? LONG_MIN - left : left;
  const long b = right < 0 ? LONG_MIN - right : right;
  return a == b ? 1 : a > b ? 2 : 4;
}

// Where an operand is zero, infinite or NaN, floats of the same kinds and signs give the answer.
PC_INLINE bool pc_is_special(long value) { return PC_MAGNITUDE(value) - 1 >= PC_INFINITY - 1; }
PC_INLINE float pc_stand_in(long value) {
  return pc_is_special(value) ? pc_soft_fptrunc(value) : value < 0 ? -1 : 1;
}

__attribute__((noinline)) long pc_soft_fadd(long left, long right) {
  const long larger = PC_MAGNITUDE(left) >= PC_MAGNITUDE(right) ? left : right;
  const long smaller = left ^ right ^ larger;
  if (pc_is_special(larger)) return pc_soft_fpext(pc_stand_in(left) + pc_stand_in(right));
  if (pc_is_special(smaller)) return larger;
  const pc_Unpacked a = pc_unpack_double(larger);
  const pc_Unpacked b = pc_unpack_double(smaller);
  const int apart = min(a.exponent - b.exponent, 63);
  const ulong aligned = b.digits >> apart | (b.digits >> apart << apart != b.digits);
  const ulong digits = (left ^ right) < 0 ? a.digits - aligned : a.digits + aligned;
  return digits == 0 ? 0 : pc_pack_double(larger, digits, a.exponent);
}
PC_INLINE long pc_soft_fsub(long left, long right) { return pc_soft_fadd(left, right ^ LONG_MIN); }

__attribute__((noinline)) long pc_soft_fmul(long left, long right) {
  if (pc_is_special(left) || pc_is_special(right)) return pc_soft_fpext(pc_stand_in(left) * pc_stand_in(right));
  const pc_Unpacked a = pc_unpack_double(left);
  const pc_Unpacked b = pc_unpack_double(right);
  return pc_pack_double(left ^ right, mul_hi(a.digits, b.digits) | (a.digits * b.digits != 0),
                        a.exponent + b.exponent + 64);
}

__attribute__((noinline)) long pc_soft_fdiv(long left, long right) {
  if (pc_is_special(left) || pc_is_special(right)) return pc_soft_fpext(pc_stand_in(left) / pc_stand_in(right));
  const pc_Unpacked a = pc_unpack_double(left);
  const pc_Unpacked b = pc_unpack_double(right);
  ulong rest = a.digits;
  ulong digits = 0;
  for (int place = 0; place < 60; ++place) {
    digits = digits << 1 | (rest >= b.digits);
    rest = (rest >= b.digits ? rest - b.digits : rest) << 1;
  }
  return pc_pack_double(left ^ right, digits | (rest != 0), a.exponent - b.exponent - 59);
}

// It is reached only for a result that becomes a float.
PC_INLINE long pc_soft_pow(long base, long exponent) {
  return pc_soft_fpext(pow(pc_soft_fptrunc(base), pc_soft_fptrunc(exponent)));
}

