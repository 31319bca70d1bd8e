package PerCUDA;

# Stands in for the real module while percudac has perl run a kernel. It compiles nothing: it provides
# $x, $y and $z, and accepts the :Kernel attribute.

use strict;
use warnings;

use Symbol qw(qualify_to_ref);

our ($x, $y, $z, $kernel);    ## no critic (ProhibitPackageVars)
my @subscripts = \($x, $y, $z);

sub import {
    my $user = caller;
    *{ qualify_to_ref("${user}::" . qw(x y z) [$_]) } = $subscripts[$_] for keys @subscripts;
    return;
}

# Loads the declarations that percudac has picked from the kernel's files, and returns the kernel's sub.
sub load_kernel {
    my ($file, $text) = @_;
    *{ qualify_to_ref('UNIVERSAL::MODIFY_CODE_ATTRIBUTES') } = sub { return };
    local @INC = (sub { return $_[1] eq $file ? \$text : () }, @INC);
    do $file;
    die $@ if $@;    ## no critic (RequireCarping): the error is passed on as it is
    return $kernel;
}

1;
