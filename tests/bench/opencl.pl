#!/usr/bin/env perl

=head1 NAME

opencl.pl - hold the opencl engine against the gpu engine, or against naive OpenCL C

=head1 SYNOPSIS

    tests/bench/opencl.pl [--against gpu|naive] [--kernels mandelbrot,matmul,...] build

Prints a Markdown table for OpenCL's device 0. Against C<gpu> the kernels have their C<# bench:> arguments, and the
geometric mean of the ratios must be at most 1.3. Against C<naive>, which is meant for a processor, they have
smaller ones, and it must be under 1. The exit status is 1 if it is not.

=cut

use v5.36;

use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(any product);
use Pod::Usage   qw(pod2usage);

use lib "$RealBin/lib";
use Bench qw(arguments_in bench_report exit_status milliseconds output_of print_table verdict);

my %SMALLER = (
    binarise   => 'rgb:C=random:4096x4096x3 out:C=zeros:4096x4096 threshold=128',
    histogram  => 'bytes:C=random:16777216',
    mandelbrot => 'out:i=zeros:512x512 limit=4096',
    matmul     => 'left:f=random:768x768 right:f=random:768x768 out:f=zeros:768x768 n=768',
    nbody      => 'position:d=random:8192x3 mass:d=random:8192',
    relax      => 'u:d=random:512x512 v:d=zeros:512x512 limit=200 enough=0',
    saxpy      => 'scale=0.5 u:f=random:33554432 v:f=random:33554432',
    stencil    => 'in:f=random:4096x4096 out:f=zeros:4096x4096',
    steps      => 'v:d=iota:10000 steps=1000',
    sum        => 'v:f=random:33554432',
    transpose  => 'in:f=random:4096x4096 out:f=zeros:4096x4096',
);
my %MOST = (gpu => 1.3, naive => 1);

my %option = (against => 'gpu', kernels => join q{,}, sort keys %SMALLER);
pod2usage(2) if !GetOptions(\%option, qw(against=s kernels=s)) || @ARGV != 1 || !$MOST{ $option{against} };
my @kernels = split /,/x, $option{kernels};
pod2usage(2) if any { !$SMALLER{$_} } @kernels;
my $build = shift;

# The seconds on opencl, and those of its peer.
sub times_of ($kernel) {
    my ($file) = grep { -e } map { "$RealBin/$_/$kernel.pl" } qw(kernels loops);
    if ($option{against} eq 'naive') {
        return split q{ }, output_of("$build/tests/naive_opencl", 'run', $file, split q{ }, $SMALLER{$kernel});
    }
    my $report = bench_report("$build/percudac", $file, 'opencl,gpu', arguments_in($file, 'bench'));
    return map { $report->{$_}{run_seconds} } qw(opencl gpu);
}

my (@rows, @ratios);
for my $kernel (@kernels) {
    my ($ours, $theirs) = times_of($kernel);
    push @ratios, $ours / $theirs;
    push @rows,   [ $kernel, milliseconds($ours), milliseconds($theirs), sprintf '%.2f', $ratios[-1] ];
}
my $mean = product(@ratios)**(1 / @ratios);
my $most = $MOST{ $option{against} };
push @rows, [ 'geometric mean', q{}, q{}, sprintf '%.2f; %s', $mean, verdict("at most $most", $mean <= $most) ];
print_table("opencl against $option{against}", [ 'kernel', 'opencl', $option{against}, 'ratio' ], @rows);
exit exit_status();
