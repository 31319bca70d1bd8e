# args: n=3
## no critic (ProhibitPackageVars, RequireArgUnpacking)
use v5.36;
use PerCUDA;

our $level = 1;

sub current () { return $level }

sub descend {
    local $level = $level + 1;
    return $level < 4 ? descend($level) + $_[0] : $_[0];
}

sub local_beside_aliases :Kernel ($n) {
    my @seen;
    my %options = (size => 1);
    my @row     = (1, 2);
    my ($outer, $size, $cell) = (\$level, \$options{size}, \$row[1]);
    {
        local $level         = $n;
        local $options{size} = $n;
        local $row[1]        = $n;
        $$_ += 10 for $outer, $size, $cell;
        push @seen, current(), $options{size}, $row[1];
    }
    for my $alias ($level) {
        local $level = 0;
        $alias++;
        push @seen, current();
    }
    return @seen, $level, \%options, \@row, descend($level);
}
