# args: in:q=[0,1,-1,81985529216486895] out:q=zeros:4x2
# `use integer` at the top of the file, for the 64-bit hashes that need products to wrap.
use v5.36;
use PerCUDA;
use integer;
no warnings 'portable';

sub mixed ($v) {
    $v = ($v ^ $v >> 30 & 0x3_FFFF_FFFF) * -4658895280553007687;
    $v = ($v ^ $v >> 27 & 0x1F_FFFF_FFFF) * 0x94D049BB * 0x133111EB;
    return $v ^ $v >> 31;
}

sub hashes :Kernel(size => 'in') ($in, $out) {
    my $fnv = 14695981039346656037;
    $fnv = ($fnv ^ $in->[$x] >> 8 * $_ & 255) * 1099511628211 for 0 .. 7;
    $out->[$x][0] = $fnv;
    $out->[$x][1] = mixed($in->[$x] + 9223372036854775807);
}
