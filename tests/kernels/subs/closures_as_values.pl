# args: n=4 program=[0,1,2,1,0]
use v5.36;
use List::Util qw(sum);
use PerCUDA;

sub negated ($value) { return -$value }

sub counter ($step) {
    my $count = 0;
    return { next => sub { $count += $step }, peek => sub { $count } };
}

sub composed ($outer, $inner) {
    return sub ($value) { $outer->($inner->($value)) };
}

sub closures_as_values :Kernel ($n, $program) {
    my @steps = (sub ($value) { $value + $n }, sub ($value) { $value * 1.5 }, \&negated);
    my $value = 1;
    $value = $steps[$_]->($value) for @$program;

    my ($slow, $fast) = map { counter($_) } 1, 10;
    $slow->{next}->() for 1 .. $n;
    $fast->{next}->();

    my $all = sub ($same) { $same };
    $all = composed($steps[$_], $all) for @$program;

    my @adders;
    for my $amount (@$program) {
        push @adders, sub (@terms) { return $amount + sum(@terms), scalar @terms };
    }
    my $pick = $n > 2 ? \&negated : $steps[0];
    my $fibonacci;
    $fibonacci = sub ($k) { $k < 2 ? $k : $fibonacci->($k - 1) + $fibonacci->($k - 2) };
    $n = 100;
    return $value, $slow->{peek}->(), $fast->{peek}->(), $all->(2), (map { $_->(1, 2) } @adders), $pick->(3),
      ref $pick, $pick == \&negated, $fibonacci->(10), $steps[0]->(1);
}
