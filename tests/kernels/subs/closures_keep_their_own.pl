# args: n=3
# Each closure has the variables of its own trip or call, which outlive their block; two from one call share them.
use v5.36;
use PerCUDA;

sub counter ($step) {
    my $count = 0;
    return (sub { $count += $step }, sub { $count });
}

sub closures :Kernel ($n) {
    my @results;
    for my $i (1 .. $n) {
        my @seen;
        my $add = sub ($value) { push @seen, $value; $i * 100 + @seen };
        push @results, map { $add->($_) } 1 .. $i;
    }
    my ($up,   $peek) = counter(2);
    my ($down, undef) = counter(-0.5);
    $up->() for 1 .. $n;
    my $twice = sub ($f) { $f->(); $f->() };
    return (\@results, $peek->(), $twice->($down));
}
