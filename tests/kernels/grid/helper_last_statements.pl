# args: in:i=[3,-1,0,8] out:d=zeros:4x4
# With no `return`, a sub yields its last statement's value; an `if` that is not taken yields its condition.
use v5.36;
use PerCUDA;

sub sign_of ($v) {
    if    ($v > 0) { 1 }
    elsif ($v < 0) { -1 }
    else           { 0 }
}
sub doubled ($v)     { my $result = $v * 2 }
sub if_odd ($v)      { 50 if $v % 2 }
sub unless_zero ($v) { unless ($v) { 0.5 } }

sub yields :Kernel(size => 'in') ($in, $out) {
    my $v = $in->[$x];
    $out->[$x][0] = sign_of($v);
    $out->[$x][1] = doubled $v;
    $out->[$x][2] = if_odd($v);
    $out->[$x][3] = unless_zero($v);
}
