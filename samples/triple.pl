#!/usr/bin/env perl
# Triples each element with the hand-written kernel in triple.cu, and moves the memory by hand too.
# It needs a GPU.
use v5.36;
use FindBin;
use POSIX qw(ceil);
use PerCUDA::CUDA;
use PerCUDA::Minimal;

my $cuda  = PerCUDA::CUDA->new(file => "$FindBin::Bin/triple.cu");
my $count = 10;
my $data  = pack 'f*', 1 .. $count;

my $on_gpu = MallocFrom($data);
$cuda->launch('triple', { grid => ceil($count / 256), block => 256 }, $on_gpu, $count);
Transfer($on_gpu => $data);
Free($on_gpu);

say join q{ }, unpack 'f*', $data;
