# args: p=[1,5,8,4,7,6,5,3,1]
# args: p=[3,2,1]
use strict;
use PerCUDA;

sub next_perm :Kernel {
    my $p = shift;
    my $i = $#$p;
    $i-- while $i > 0 and $p->[$i-1] >= $p->[$i];
    $i or return;
    my $j = $#$p;
    --$j until $p->[$j] > $p->[$i-1];
    @$p[$i-1, $j] = @$p[$j, $i-1];
    push @$p, reverse splice @$p, $i;
    1;
}
