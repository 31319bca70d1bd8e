# args: v=[3,1,2] h={"a":1,"b":2.5}
# args: v=[7,null,5] h={}
## no critic (RequireArgUnpacking)
use v5.36;
use PerCUDA;
use List::Util qw(first max);

sub double_all { $_ = 2 * ($_ // 0) for @_; return }

sub count_down {
    $_[0]--;
    return $_[1] ? count_down($_[0], $_[1] - 1) : $_[0];
}

sub aliases_in_lists :Kernel ($v, $h) {
    my ($p, $q, @rows) = (1, 9, undef, [1]);
    double_all(@$v, $p, values %$h);
    $_++ for (sort { $b <=> $a } @$v)[ 0, 1 ];
    $_ += 100 for max($p, $q), first { $_ > 2 } @$v;
    $_->[0] = 5 for grep { !defined } @rows;
    my $other = \$v->[1];
    shift @$v;
    $$other *= 10;
    my @copies = grep { $_ } @$v;
    $_ = 0 for @copies;
    return count_down($v->[0], 3), $p, $q, \@rows, \@copies;
}
