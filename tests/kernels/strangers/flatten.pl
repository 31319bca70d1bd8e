# args: [1,[2,[3,4.5]],[],[[[5]]]] 6
use strict;
use PerCUDA;

sub flatten :Kernel {
    map { ref $_ ? flatten(@$_) : $_ } @_;
}
