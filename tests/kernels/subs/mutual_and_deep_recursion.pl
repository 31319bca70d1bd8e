# args: n=20001
# Two subs call each other far deeper than perl's warning, and a result turns from integer to fraction on the way up.
use v5.36;
use PerCUDA;
no warnings 'recursion';

sub is_even ($n) { return $n == 0 ? 1 : is_odd($n - 1) }
sub is_odd  ($n) { return $n == 0 ? 0 : is_even($n - 1) }
sub tower   ($n) { return $n == 0 ? 1 : 1 + 1 / tower($n - 1) }

sub deep :Kernel ($n) {
    return (is_even($n), tower(30));
}
