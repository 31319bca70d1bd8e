package PerCUDA;

# Stands in for the real module while percudac has perl run a kernel. It compiles nothing: it provides
# $x, $y, $z and the :Kernel attribute, and finds the sub.

use strict;
use warnings;

use Carp      qw(croak);
use Sub::Util qw(subname);
use Symbol    qw(qualify_to_ref);

our ($x, $y, $z);    ## no critic (ProhibitPackageVars)
my @subscripts = \($x, $y, $z);
my %kernels;        # By full name.
my $loaded = [];    # Thrown to end the loading early.

# Perl never runs a block-level kernel, but one may share a file with a kernel that it does run. The functions
# that take no arguments may be called as bare words.
sub import {
    my (undef, @tags) = @_;
    my $user = caller;
    *{ qualify_to_ref("${user}::$_") } = \&stop_loading for @tags ? qw(lane sync_threads) : ();
    *{ qualify_to_ref("${user}::" . qw(x y z) [$_]) } = $subscripts[$_] for keys @subscripts;
    *{ qualify_to_ref("${user}::MODIFY_CODE_ATTRIBUTES") } = \&note_kernel;
    return;
}

sub note_kernel {
    my ($package, $code, @attributes) = @_;
    my @unknown = grep { !/\AKernel\b/x } @attributes;
    $kernels{ subname($code) } = $code if @unknown < @attributes;
    return @unknown;
}

# A kernel file may be a whole program. Its statements run, to set the variables that kernels read, up to
# its own first use of a kernel or of the module.
sub stop_loading { return croak $loaded }

sub bind_kernels {
    my ($replacement) = @_;
    local $SIG{__WARN__} = sub { };    # "Subroutine redefined"
    *{ qualify_to_ref($_) } = $replacement // $kernels{$_} for keys %kernels;
    return;
}

# Loads the text of a kernel file under this file name, and returns the kernel's sub.
sub load_kernel {
    my ($file, $text, $name) = @_;
    $text =~ s/\A\xEF\xBB\xBF//x;

    # After a signature, perl 5.36 rejects a variable's attribute.
    $text =~ s/\b my \s* \@\w+ \K (\s* : \s* Shared ( [(] (?: [^()]++ | (?2) )* [)] ))/$1 =~ tr{\n}{}cdr/gex;
    $text = qq{package main; UNITCHECK { PerCUDA::bind_kernels(\\&PerCUDA::stop_loading) }\n#line 1 "$file"\n$text};
    *{ qualify_to_ref("PerCUDA::$_") } = \&stop_loading for qw(new runner array load zeros iota random);

    local @INC = (sub { return $_[1] eq $file ? \$text : () }, @INC);
    do $file;
    die $@ if $@ && $@ ne $loaded;    ## no critic (RequireCarping): the error is passed on as it is
    bind_kernels(undef);

    my ($full_name) = grep { /(?:\A|::)\Q$name\E\z/x } sort keys %kernels;
    return $kernels{ $full_name // q{} } // die "perl found no kernel '$name'; does the file `use PerCUDA`?\n";
}

1;
