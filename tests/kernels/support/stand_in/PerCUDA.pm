package PerCUDA;

# Takes the module's place so that perl itself runs a kernel: the reference for every engine.
# It shares no code with the product, so that one fault cannot be on both sides of a comparison.
use v5.26;
use warnings;

use Symbol qw(qualify_to_ref);

use PerCUDA::StoredRow;

my %subscript = (x => 0, y => 0, z => 0);
my %options_of;

sub import {
    my $package = caller;
    *{ qualify_to_ref("${package}::$_") } = \$subscript{$_} for keys %subscript;
    *{ qualify_to_ref("${package}::MODIFY_CODE_ATTRIBUTES") } = \&keep_options;
    return;
}

sub keep_options {
    my (undef, $code, @attributes) = @_;
    for my $options (map { /\A Kernel (.*) \z/sx } @attributes) {
        $options_of{$code} = { eval "($options)" };    ## no critic (ProhibitStringyEval)
    }
    return grep { !/\A Kernel \b/x } @attributes;
}

sub array {
    my ($data, %option) = @_;
    return [ map { array($_, %option) } $data->@* ] if ref $data->[0];
    tie my @row, 'PerCUDA::StoredRow', $option{type}, $data;    ## no critic (ProhibitTies)
    return \@row;
}

sub extents_of {
    my ($data) = @_;
    return ref $data ? (scalar $data->@*, extents_of($data->[0])) : ();
}

sub zeros_in {
    my ($extent, @inner) = @_;
    return map { @inner ? [ zeros_in(@inner) ] : 0 } 1 .. $extent;
}

sub grid_of {
    my ($options, %value_of) = @_;
    my $size    = $options->{size} // die "not a grid kernel\n";
    $size = [$size] if $size =~ /\A \d+ \z/x;
    my @extents = ref $size ? map { $value_of{$_} // $_ } $size->@* : extents_of($value_of{$size});
    return $options->{dim} ? @extents[ 0 .. $options->{dim} - 1 ] : @extents;
}

# Each argument is { name, value }. Every cell gets its own copies of the scalars.
sub run_cells_in_perl {
    my ($kernel, @arguments) = @_;
    my @values  = map { $_->{value} } @arguments;
    my @extents = grid_of($options_of{$kernel}, map { $_->@{qw(name value)} } @arguments);
    $_->@* = zeros_in(@extents) for grep { ref eq 'ARRAY' && !$_->@* } @values;

    my ($rows, $columns, $layers) = (@extents, 1, 1);
    for my $cell (0 .. $rows * $columns * $layers - 1) {
        @subscript{qw(x y z)} = (int($cell / $layers / $columns), int($cell / $layers) % $columns, $cell % $layers);
        my @copies = @values;
        $kernel->(@copies);
    }
    return;
}

1;
