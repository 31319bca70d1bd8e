# args: n=3 grid=[0,0,0]
## no critic (ProhibitPackageVars, RequireInitializationForLocalVars)
use v5.36;
use PerCUDA;

our $depth = 0;
our $scale = 2;

sub scaled ($value) { return $value * $scale }

sub deepest ($k) {
    local $depth = $depth + 1;
    return $depth if $k == 0;
    return deepest($k - 1) + $depth;
}

sub paths ($seen, $at) {
    return 1 if $at >= @$seen;
    return 0 if $seen->[$at];
    local $seen->[$at] = 1;
    return paths($seen, $at + 1) + paths($seen, $at + 2) + paths($seen, $at - ($at > 0));
}

sub topic_doubled { return $_ * 2 }

sub local_and_our :Kernel ($n, $grid) {
    our $extra = 7;
    my @seen = (scaled(1));
    for my $factor (1 .. $n) {
        local ($scale, $extra) = ($factor * 10);
        next if $factor == 2;
        push @seen, scaled(1), $extra;
    }
    my %options = (size => 1);
    {
        local $options{size}  = 5;
        local $options{color} = 6;
        local $grid->[5]      = 9;
        local $_              = 21;
        push @seen, $options{size} + $options{color}, scalar @$grid, topic_doubled();
    }
    return @seen, scaled(1), $extra, deepest($n), $depth, \%options, paths($grid, 0);
}
