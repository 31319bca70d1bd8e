package PerCUDA::Reference;

# What a call of a kernel means, in Perl: the heart of the perl engine. percudac carries this file too, so it
# needs neither the XS nor a recent perl.

use strict;
use warnings;

use PerCUDA::TypedRow ();

sub shape_of {
    my ($value) = @_;
    return ref $value ? (scalar @$value, shape_of($value->[0])) : ();
}

sub zeros {
    my ($length, @inner) = @_;
    return @inner ? [ map { zeros(@inner) } 1 .. $length ] : [ (0) x $length ];
}

# The extents of a grid kernel's call, or undef for a plain kernel. It gives each written `[]` among the values
# that shape, and adds an `N` that was left out.
#
# $kernel has the options `size`, as a list, and `dim`; `parameters`, each with `name` and `written`; and
# `implies_extent`, if the last of those may be left to the grid.
sub lay_out_grid {
    my ($kernel, $values) = @_;
    return undef if !@{ $kernel->{size} };    ## no critic (ProhibitExplicitReturnUndef)
    my $parameters = $kernel->{parameters};
    my %given      = map { $parameters->[$_]{name} => $values->[$_] } keys @$values;
    my @grid       = map { ref $given{$_} ? shape_of($given{$_}) : int($given{$_} // $_) } @{ $kernel->{size} };
    @grid = map { $_ // 0 } @grid[ 0 .. $kernel->{dim} - 1 ] if $kernel->{dim};

    for my $array (map { $values->[$_] } grep { $parameters->[$_]{written} } keys @$values) {
        @$array = @{ zeros(@grid) } if ref $array && !@$array;
    }
    push @$values, $grid[0] if $kernel->{implies_extent} && @$values == $#$parameters;
    return \@grid;
}

# Makes a rectangular array keep its shape and, with a type, the store rule. It takes over the rows.
sub fixed {
    my ($array, $type, $rule_mattered) = @_;
    if (ref $array->[0]) {
        $_ = fixed($_, $type, $rule_mattered) for @$array;
    } elsif ($type) {
        tie my @row, 'PerCUDA::TypedRow', $type, $array, $rule_mattered;
        return \@row;
    }
    Internals::SvREADONLY(@$array, 1);    # Its length, not its elements.
    return $array;
}

# The elements of an array or of a typed row, to be read.
sub contents_of {
    my ($array) = @_;
    my $row = tied @$array;
    return ref $row eq 'PerCUDA::TypedRow' ? $row->contents : $array;
}

# The last subscript has a loop to itself, so that perl pays for no more than a hand-written loop would.
sub run_cells {
    my ($code, $grid, @values) = @_;
    my @subscripts = do { no warnings 'once'; \($PerCUDA::x, $PerCUDA::y, $PerCUDA::z) };
    my ($outer, $middle, $inner)  = ((map { \my $unused } @$grid .. 2), @subscripts[ keys @$grid ]);
    my ($planes, $rows, $columns) = ((1) x (3 - @$grid), @$grid);
    $$_ = 0 for @subscripts;
    for my $plane (0 .. $planes - 1) {
        for my $row (0 .. $rows - 1) {
            ($$outer, $$middle) = ($plane, $row);
            for my $column (0 .. $columns - 1) {
                $$inner = $column;
                $code->(@values);
            }
        }
    }
    return;
}

# Calls the sub for each cell of the grid or, without one, once. Returns a reference to what that returns.
sub call {
    my ($code, $grid, $wants_list, @values) = @_;

    ## no critic (RequireCarping): errors and warnings keep perl's own words, and the kernel's line
    local $^W = 1;    # For a file that turns no warnings on; `no warnings` still holds.
    local $SIG{__WARN__} = sub { $_[0] =~ /uninitialized[ ]value|isn't[ ]numeric/x ? die $_[0] : warn $_[0] };
    local $@ = q{};
    my $returned = eval {
        [ $grid ? run_cells($code, $grid, @values) : $wants_list ? $code->(@values) : scalar $code->(@values) ];
    };
    return $returned if $returned;
    die $@           if ref $@;

    my $error = $@;
    $error =~ s/\A Modification[ ]of[ ]a[ ]read-only[ ]value[ ]attempted/out of range: a write past the end of an array/x;
    $error =~ s/\A Modification[ ]of[ ]non-creatable[ ].*?subscript[ ](\S+)/index $1 is out of range/x;
    die $error;
}

1;
