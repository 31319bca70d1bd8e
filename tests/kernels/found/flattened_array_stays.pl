# args: v=[1,2] out=[0,0]
# args: v:i=[1,2] out:i=[0,0]
# A helper may write another array than the flattened one, or that one once it has done with @_.
## no critic (RequireArgUnpacking)
use v5.36;
use PerCUDA;

sub double_into {
    my $out = shift;
    $out->[$_] = 2 * $_[$_] for 0 .. $#_;
    return;
}

sub reverse_into {
    my ($out, @values) = @_;
    $out->[$_] = $values[ -1 - $_ ] for 0 .. $#values;
    return;
}

sub change :Kernel ($v, $out) {
    double_into($out, @$v);
    reverse_into($v, @$v);
    return;
}
