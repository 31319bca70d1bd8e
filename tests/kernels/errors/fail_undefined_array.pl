# args: rows=[[1],null]
# error: undefined|uninitialized
use v5.36;
use PerCUDA;

sub copy_row :Kernel ($rows) {
    my @copy = @{ $rows->[1] };    # <- error
    return \@copy;
}
