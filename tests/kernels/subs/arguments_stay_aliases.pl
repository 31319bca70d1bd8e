# args: v=[10,20,30,40,50]
## no critic (RequireArgUnpacking)
use v5.36;
use PerCUDA;

my @outer = (1);

sub seen_meanwhile {
    return seen_meanwhile($_[0], $_[1] - 1) if $_[1];
    $outer[0] = 5;
    my $seen = $_[0];
    $outer[0] = 1;
    return $seen;
}

sub count_down {
    return if $_[1] == 0;
    $_[0] += $_[1];
    count_down($_[0], $_[1] - 1);
    return;
}

sub after_shift { shift @{ $_[1] }; $_[0]++; return $_[0] }
sub after_splice { splice @{ $_[1] }, 0, 1, 7, 8, 9; push @{ $_[1] }, 0; $_[0] *= 2; return $_[0] }
sub after_removal { my $kept = \@{ $_[1] }; my @taken = splice @$kept, 0, 1, 3; return $_[0] + @taken }

sub lengthened {
    my $count = 0;
    $count++ for @_[ 0 .. 3 ];
    return scalar @_;
}

sub arguments_stay_aliases :Kernel ($v) {
    my ($total, %entry) = (0, sum => 1);
    count_down($total,       4);
    count_down($v->[-1],     3);
    count_down($entry{sum}, 2);
    return $total, $entry{sum}, seen_meanwhile($outer[0], 2), after_shift($v->[1], $v), after_splice($v->[-2], $v),
      after_removal($v->[0], $v), lengthened(1);
}
