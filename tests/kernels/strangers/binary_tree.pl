# args: 50 30 70 20 40 60 80 35 30
use strict;
use warnings;
use PerCUDA;

sub insert {
    my ($tree, $value) = @_;
    return { value => $value, left => undef, right => undef } unless $tree;
    if    ($value < $tree->{value}) { $tree->{left}  = insert($tree->{left},  $value) }
    elsif ($value > $tree->{value}) { $tree->{right} = insert($tree->{right}, $value) }
    return $tree;
}

sub in_order { my $t = shift or return (); (in_order($t->{left}), $t->{value}, in_order($t->{right})) }

sub tree_sort :Kernel {
    my $root;
    $root = insert($root, $_) for @_;
    in_order($root);
}
